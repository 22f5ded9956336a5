import type { Detector, DetectorContext } from '../detector.ts';
import type { PerInputState } from '../per-input.ts';
import { type CycleState, newCycleState } from '../pump-cycle/watch.ts';
import type { CheckerState } from '../sensor-check/checker.ts';
import { checkSensors } from '../sensor-check/sensor-check.ts';
import { type BandState, newBandState } from './band.ts';
import type { Choice } from './choice.ts';
import { jointShiftCheck } from './joint-shift.ts';
import { levelCheck } from './levels.ts';
import type { Member } from './member.ts';
import { pumpingCheck } from './pumping.ts';
import { relationCheck } from './relations.ts';
import { runawayCheck, type Trail } from './runaway.ts';

/** For this many rows after its level was out of the band, an input's moves are its way back, not a sensor's fault. */
const RETURN_ROWS = 30;

export interface CommitteeState {
  readonly sensors: PerInputState<CheckerState>;
  readonly levels: (BandState | null)[];
  readonly relations: (BandState | null)[];
  readonly centres: Float64Array;
  readonly trails: Trail[];
  readonly cycles?: CycleState[];
  readonly returnRows: Float64Array;
}

/** Runs the chosen checks. An input's share is its highest from any of them, and a failed sensor check speaks first. */
export function committee(choice: Choice, context: DetectorContext<CommitteeState>): Detector<CommitteeState> {
  const { threshold, interval, suspicious } = context;
  const inputCount = choice.sensors.length;
  const sensors = checkSensors(choice.sensors, { ...context, state: context.state?.sensors });
  const state: CommitteeState = context.state ?? {
    sensors: sensors.state,
    levels: choice.levels.map((band) => band && newBandState(band, suspicious)),
    relations: choice.relations.map((relation) => relation && newBandState(relation.band, suspicious)),
    centres: Float64Array.from(choice.cloud?.axes ?? [], (axis) => axis.mean),
    trails: choice.regulations.map((regulation) => ({ median: regulation?.median ?? 0, values: [], heading: 0 })),
    cycles: choice.pumpings?.map(() => newCycleState(suspicious)),
    returnRows: new Float64Array(inputCount),
  };
  const levels = levelCheck(choice.levels, state.levels, threshold);
  const relations = relationCheck(choice.relations, state.relations, threshold);
  const members = [levels, runawayCheck(choice.regulations, state.trails, interval, threshold), relations];
  const pumping = pumpingCheck(choice.pumpings ?? [], state.cycles ?? [], threshold);
  members.unshift(pumping);
  if (choice.cloud) members.push(jointShiftCheck(choice.cloud, state.centres, inputCount, threshold));
  const shares = new Float64Array(inputCount).fill(NaN);

  function isReturning(input: number, value: number): boolean {
    if (!(state.returnRows[input] > 0)) return false;
    const { worstTest } = state.sensors.scorers[input];
    const isMove = worstTest === 'spike or step' || worstTest === 'rate of change' || worstTest === 'widened spread';
    return isMove && !Number.isNaN(value);
  }

  /** An input that some check cannot judge now is not known to be well, and so cannot clear its alarm. */
  function isUnjudged(input: number): boolean {
    const isCold = (state.levels[input]?.coldRows ?? 0) + (state.relations[input]?.coldRows ?? 0) > 0;
    const relation = state.relations[input];
    const isRelationBroken = relation?.faultSize !== undefined || Math.abs(relation?.offset ?? 0) > threshold;
    const awaitsCycles = Boolean(choice.pumpings?.[input]) && Number.isNaN(pumping.shares[input]);
    return (
      Number.isNaN(sensors.shares[input]) ||
      awaitsCycles ||
      isCold ||
      (isRelationBroken && Number.isNaN(relations.shares[input]))
    );
  }

  /** Nothing if the sensor checks speak. */
  function speakerFor(input: number): Member | undefined {
    if (sensors.shares[input] > threshold) return undefined;
    return members.find((member) => member.shares[input] === shares[input]);
  }

  return {
    shares,
    state,
    score(row) {
      const { values, steps } = row;
      sensors.score(row);
      for (let input = 0; input < inputCount; input++) {
        shares[input] = isReturning(input, values[input]) ? 0 : sensors.shares[input] || 0;
      }
      for (const member of members) {
        member.score(values, steps, shares);
        for (let input = 0; input < inputCount; input++) {
          if (member.shares[input] > shares[input]) shares[input] = member.shares[input];
        }
      }
      let worst = NaN;
      for (let input = 0; input < inputCount; input++) {
        state.returnRows[input] = levels.shares[input] > threshold ? RETURN_ROWS : state.returnRows[input] - 1;
        if (shares[input] <= threshold && isUnjudged(input)) shares[input] = NaN;
        if (shares[input] > worst || Number.isNaN(worst)) worst = shares[input];
      }
      return worst;
    },
    describe: (input, label) => (speakerFor(input) ?? sensors).describe(input, label),
    diagnose(input) {
      const own = sensors.diagnose(input);
      const isDead = own.name === 'dropout' || own.name === 'frozen';
      return isDead ? own : (speakerFor(input)?.diagnose?.(input) ?? own);
    },
  };
}
