import { UNNAMED } from '../../pipeline/fault-name.ts';
import type { ClearingDetector, Detector, DetectorContext, Row } from '../detector.ts';
import { type Guest, guestKind } from './guests.ts';

interface GuestState {
  readonly detector: unknown;
  /** Whether its latest score was above the threshold. */
  accuses: boolean;
  /** Whether it was among the last to score above the threshold. */
  hasSpoken: boolean;
}

export interface HostState {
  readonly host: unknown;
  readonly guests: readonly GuestState[];
}

interface Seat {
  readonly inputs: readonly number[];
  readonly detector: ClearingDetector;
  readonly state: GuestState;
  /** Turns the guest's scores into the host's. */
  readonly scale: number;
  readonly row: { time: number; steps: number; values: Float64Array };
}

/** A calibrated guest scores 1 at its limit, as the host's checks do. One that sets its own alarms as it would alone. */
function seatOf({ kind: name, inputs, limit, parameters }: Guest, context: DetectorContext, saved?: GuestState): Seat {
  const kind = guestKind(name);
  const scale = (kind.ownThreshold ? context.threshold : 1) / limit;
  const threshold = kind.ownThreshold ? limit : context.threshold * limit;
  const detector = kind.detector(parameters, { ...context, threshold, state: saved?.detector });
  const state = {
    detector: detector.state,
    accuses: saved?.accuses ?? context.suspicious === true,
    hasSpoken: saved?.hasSpoken ?? false,
  };
  return { inputs, detector, state, scale, row: { time: 0, steps: 0, values: new Float64Array(inputs.length) } };
}

/** An input's share is its highest from the host or any guest. A dead sensor is the host's to tell of. */
export function withGuests(
  hostOf: (context: DetectorContext) => Detector,
  guests: readonly Guest[],
  context: DetectorContext<HostState>,
): ClearingDetector<HostState> {
  const { threshold } = context;
  const host = hostOf({ ...context, state: context.state?.host });
  const seats = guests.map((guest, at) => seatOf(guest, context, context.state?.guests[at]));
  const shares = new Float64Array(host.shares.length).fill(NaN);
  const speakers: (Seat | undefined)[] = Array.from(shares, () => undefined);

  function hear(seat: Seat, { time, steps, values }: Row): number {
    const { inputs, detector, row, scale, state } = seat;
    row.time = time;
    row.steps = steps;
    for (let own = 0; own < inputs.length; own++) row.values[own] = values[inputs[own]];
    const score = scale * detector.score(row);
    if (Number.isNaN(score)) return NaN;
    state.accuses = score > threshold;
    let highest = 0;
    for (const share of detector.shares) if (share > highest) highest = share;
    for (let own = 0; own < inputs.length; own++) {
      const input = inputs[own];
      const share = detector.shares[own] === highest ? score : Math.min(score, scale * detector.shares[own]);
      const leads = share > threshold && !(speakers[input] && shares[input] > share);
      if (leads) speakers[input] = seat;
      if (share > shares[input] || (leads && Number.isNaN(shares[input]))) shares[input] = share;
    }
    return score;
  }

  function speakerFor(input: number): { detector: Detector; own: number } {
    const seat = speakers[input];
    const isSensorFault = host.shares[input] > threshold && host.diagnose?.(input).origin === 'sensor';
    return seat && !isSensorFault
      ? { detector: seat.detector, own: seat.inputs.indexOf(input) }
      : { detector: host, own: input };
  }

  return {
    shares,
    state: { host: host.state, guests: seats.map(({ state }) => state) },
    score(row) {
      let worst = host.score(row);
      shares.set(host.shares);
      speakers.fill(undefined);
      for (const seat of seats) {
        const score = hear(seat, row);
        if (score > worst || Number.isNaN(worst)) worst = score;
        if (!Number.isNaN(score) || !seat.state.accuses) continue;
        // A guest that falls silent has not withdrawn its alarm.
        for (const input of seat.inputs) if (shares[input] <= threshold) shares[input] = NaN;
      }
      if (worst > threshold) for (const { state } of seats) state.hasSpoken = state.accuses;
      return worst;
    },
    describe(input, label) {
      const { detector, own } = speakerFor(input);
      return detector.describe(own, label);
    },
    describeClearing(input, label) {
      const spoke = seats.filter(({ inputs, state }) => state.hasSpoken && inputs.includes(input));
      return spoke
        .map(({ detector, inputs }) => detector.describeClearing?.(inputs.indexOf(input), label))
        .find(Boolean);
    },
    diagnose(input) {
      const { detector, own } = speakerFor(input);
      return detector.diagnose?.(own) ?? UNNAMED;
    },
  };
}
