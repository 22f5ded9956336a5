import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultName } from '../../../drivers/simulator/modbus/faults.ts';
import type { StationFault } from '../../../drivers/simulator/pump-station/faults.ts';
import { DAY, HOUR, MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import type { Random } from '../../../foundation/random.ts';
import type { Gateway } from './gateway.ts';
import type { Office } from './office.ts';
import type { Station } from './station.ts';
import { POLL_EVERY, START, type TrueTime } from './true-time.ts';
import type { Visitor } from './visitor.ts';

/** Between these shares of the run, the agent is not restarted. */
export const UNBROKEN = { from: 0.25, to: 0.85 };

export interface World {
  readonly station: Station;
  readonly office: Office;
  readonly gateway: Gateway;
  readonly visitor: Visitor;
  readonly time: TrueTime;
  readonly random: Random;
  editConfig(): void;
}

export interface Happening {
  readonly time: number;
  /** Absent where it only ends something. */
  readonly name?: string;
  act(): unknown;
}

interface Kind {
  readonly name: string;
  readonly lasts?: Milliseconds;
  begin(): unknown;
  end?(): unknown;
}

/** Kinds that take turns, and so never overlap. Different strands do. */
interface Strand {
  readonly every: Milliseconds;
  readonly restarts?: boolean;
  readonly kinds: readonly Kind[];
}

function strandsOf({ station, office, gateway, visitor, time, random, editConfig }: World): Strand[] {
  const plantFault = (name: StationFault, lasts: Milliseconds): Kind => ({
    name,
    lasts,
    begin: () => station.plant.faults.add(name),
    end: () => station.plant.faults.delete(name),
  });
  const toggle = (name: string, lasts: Milliseconds, set: (isOn: boolean) => unknown): Kind => ({
    name,
    lasts,
    begin: () => set(true),
    end: () => set(false),
  });
  /** A driver rests a failing device for some real seconds, which at full speed would be days. */
  async function awaitAnswers(): Promise<void> {
    for (let poll = 0; poll < 8; poll++) {
      await gateway.runUntil(time.get() + POLL_EVERY);
      const { devices } = await gateway.status();
      if (devices.every(({ name, problem }) => !problem || (name === 'radar' && station.isRadarDead))) return;
      await sleep(100 * 2 ** poll);
    }
  }
  const busFault = (name: FaultName, lasts: Milliseconds): Kind =>
    toggle('bus fault', lasts, (isOn) => {
      station.bus.dice.faults = isOn ? [{ name, rate: 0.2 }] : [];
      return isOn || awaitAnswers();
    });
  const outage = (lasts: Milliseconds): Kind => toggle('link outage', lasts, (isOn) => office.setLink(!isOn));
  const step = (lasts: Milliseconds, skew: () => Milliseconds): Kind =>
    toggle('clock step', lasts, (isOn) => gateway.setSkew(isOn ? skew() : 0));
  const to1970 = (): Milliseconds => HOUR - time.get();

  async function startAfter(downtime: Milliseconds): Promise<void> {
    time.set(time.get() + downtime);
    await gateway.start();
  }
  async function killAtWork(): Promise<void> {
    const running = gateway.runUntil(time.get() + 30 * POLL_EVERY).catch(() => {});
    await sleep(random.below(15));
    await gateway.kill();
    await running;
  }
  const bootIn1970 = toggle('boot in 1970', 6 * HOUR, async (isOn) => {
    if (!isOn) return gateway.setSkew(0);
    await killAtWork();
    gateway.machine = { ...gateway.machine, booted: time.get(), skew: to1970() };
    await startAfter(5 * POLL_EVERY);
  });
  const reload = (): Promise<void> => {
    editConfig();
    return gateway.reload();
  };

  return [
    {
      every: 3 * DAY,
      kinds: [
        plantFault('pump1-tripped', 4 * HOUR),
        plantFault('flood', 6 * HOUR),
        toggle('dead radar', 5 * HOUR, (isOn) => {
          station.isRadarDead = isOn;
          return isOn || awaitAnswers();
        }),
        plantFault('pump1-blocked', 12 * HOUR),
        plantFault('radar-frozen', 8 * HOUR),
        plantFault('storm', 8 * HOUR),
        plantFault('radar-no-echo', 3 * HOUR),
        toggle('rough bearing', DAY, (isOn) => (station.roughness = isOn ? 3 : 0)),
      ],
    },
    {
      every: 6 * DAY,
      kinds: [
        busFault('dropped-connection', 10 * MINUTE),
        busFault('duplicated-reply', HOUR),
        busFault('dropped-reply', 6 * MINUTE),
        busFault('split-frames', 30 * MINUTE),
        busFault('truncated-reply', 6 * MINUTE),
        busFault('sentinel', HOUR),
        busFault('merged-frames', 10 * MINUTE),
      ],
    },
    { every: 5 * DAY, kinds: [outage(5 * MINUTE), outage(6 * HOUR), outage(2 * DAY)] },
    { every: 90 * DAY, kinds: [outage(21 * DAY)] },
    { every: 14 * DAY, kinds: [{ name: 'broker restart', begin: office.restartBroker }] },
    {
      every: 12 * DAY,
      kinds: [
        step(2 * DAY, () => 400 * DAY),
        step(HOUR, () => -2 * HOUR),
        step(DAY, to1970),
        step(DAY, () => -30 * DAY),
      ],
    },
    {
      every: 8 * DAY,
      restarts: true,
      kinds: [
        { name: 'restart', begin: () => gateway.stop().then(() => startAfter(POLL_EVERY)) },
        { name: 'kill -9', begin: () => killAtWork().then(() => startAfter(POLL_EVERY)) },
        bootIn1970,
      ],
    },
    { every: 14 * DAY, kinds: [{ name: 'reload', begin: reload }] },
    { every: 2 * DAY, kinds: visitor.actions.map((begin) => ({ name: 'operator action', begin })) },
    { every: DAY, kinds: [{ name: 'look at the page', begin: () => visitor.glance() }] },
    { every: 15 * DAY, kinds: [{ name: 'look at history', begin: () => visitor.study() }] },
  ];
}

/** What happens when, in order. However short the run, each kind happens once, for no more than half its turn. */
export function calendarOf(world: World, length: Milliseconds): Happening[] {
  const onPoll = (time: number): number => START + Math.ceil(time / POLL_EVERY) * POLL_EVERY;
  const unbroken = (UNBROKEN.to - UNBROKEN.from) * length;
  return strandsOf(world)
    .flatMap(({ every, restarts, kinds }) => {
      const span = restarts ? length - unbroken : length;
      const turns = Math.max(kinds.length, Math.round(span / every));
      const turn = span / turns;
      return Array.from({ length: turns }, (_, index): Happening[] => {
        const { name, lasts = 0, begin, end } = kinds[index % kinds.length];
        const offset = (index + 0.1 + 0.3 * world.random.uniform()) * turn;
        const from = restarts && offset > UNBROKEN.from * length ? offset + unbroken : offset;
        const beginning = { time: onPoll(from), name, act: begin };
        return end ? [beginning, { time: onPoll(from + Math.min(lasts, turn / 2)), act: end }] : [beginning];
      }).flat();
    })
    .sort((a, b) => a.time - b.time);
}
