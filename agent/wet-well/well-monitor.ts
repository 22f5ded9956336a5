import { type Frame, Quality } from '../../drivers/frame.ts';
import { DAY, MINUTE } from '../../foundation/duration.ts';
import type { Fault } from '../../models/pipeline/contract.ts';
import { BASELINE_CYCLES } from '../../models/wet-well/pump.ts';
import { conditionsOf, pointsOf } from '../../models/wet-well/station.ts';
import { shiftMemory, Well, type WellMemory } from '../../models/wet-well/well.ts';
import type { EventDraft } from '../alarms/event.ts';
import type { Clock } from '../clock.ts';
import type { MonitorParts } from '../monitors/monitor.ts';
import type { MonitorHealth } from '../monitors/monitors.ts';
import { RecentReadings } from '../monitors/recent-readings.ts';
import type { Watcher } from '../monitors/watcher.ts';
import { feedOf, type PointAddress } from '../polling/point-catalog.ts';
import { WET_WELL, type WellConfig } from './section.ts';

const SAVE_INTERVAL = 5 * MINUTE;
/** A longer time since the last save is taken for a wrong clock, then or now. */
const LONGEST_ABSENCE = 365 * DAY;
const RULES = ['overflow', 'spill', 'float'];

export interface WellParts {
  readonly configs: readonly WellConfig[];
  /** Gets the frames of the wells' own points. */
  onFrame(frame: Frame): void;
  append(draft: EventDraft): void;
}

interface Saved extends WellMemory {
  readonly savedAt?: { readonly steady: number; readonly wall: number };
}

/** Each run's steady clock starts at the wall time, right or wrong, so a spill's times must move onto this run's. */
function recall({ savedAt, ...memory }: Saved, clock: Clock): WellMemory {
  if (!savedAt) return memory;
  const now = clock.steady();
  const sinceSave = clock.wall(now) - savedAt.wall;
  const absence = sinceSave > 0 && sinceSave < LONGEST_ABSENCE ? sinceSave : 0;
  return shiftMemory(memory, now - absence - savedAt.steady);
}

/** Feeds a well from frames. It is a virtual device too, with a frame for each poll of the level. */
export class WellMonitor implements Watcher {
  readonly name: string;
  readonly feeds: readonly string[];
  readonly inputs: readonly PointAddress[];
  /** The `monitor` of each of its alarms. */
  readonly alarmNames: readonly string[];
  readonly #config: WellConfig;
  readonly #parts: MonitorParts & WellParts;
  readonly #well: Well;
  readonly #points: Frame['points'];
  readonly #recent = new RecentReadings();
  readonly #stateName: string;
  #time = 0;
  #saveDue = 0;

  constructor(config: WellConfig, parts: MonitorParts & WellParts) {
    const { name, station, asset } = config;
    const { alarms, catalog, clock, states } = parts;
    this.name = name;
    this.#config = config;
    this.#parts = parts;
    this.inputs = config.inputs.map((point) => catalog.get(point));
    this.feeds = [...new Set(this.inputs.map(({ feed }) => feed))];
    this.alarmNames = conditionsOf(station).map((condition) => `${name}:${condition}`);
    this.#points = pointsOf(station.pumps);
    // Flows measured with another geometry are no baseline.
    this.#stateName = `well ${JSON.stringify([name, station.areas, station.unit.metres])}`;
    const machines = [asset, ...this.inputs.map(({ device }) => device)];
    const saved = states.load(this.#stateName) as Saved | undefined;
    this.#well = new Well(
      station,
      {
        stands: (condition) => alarms.stands(`${name}:${condition}`),
        raise: (condition, message) => this.#raise(condition, message),
        clear: (condition, message) => alarms.clear(`${name}:${condition}`, this.#time, message),
        record: (type, time, message) => {
          parts.append({ time: new Date(clock.wall(time)).toISOString(), type, monitor: name, asset, message });
          this.#saveDue = 0;
        },
        isInMaintenance: () => machines.some((machine) => alarms.isInMaintenance(machine)),
      },
      saved && recall(saved, clock),
    );
  }

  see(frame: Frame): void {
    const { time, steadyTime } = frame;
    this.#time = time;
    for (let input = 0; input < this.inputs.length; input++) {
      const { feed, index } = this.inputs[input];
      if (feed !== feedOf(frame)) continue;
      if (input === 0 && !Number.isNaN(frame.values[index])) this.#recent.add(time, frame.values[index]);
      this.#well.see(steadyTime, input, frame.values[index]);
    }
    if (steadyTime >= this.#saveDue) this.stop();
    if (this.inputs[0].feed !== feedOf(frame)) return;
    const values = Float64Array.from(this.#well.read(steadyTime));
    const quality = Uint8Array.from(values, (value) => (Number.isNaN(value) ? Quality.stale : Quality.good));
    this.#parts.onFrame({ device: this.name, points: this.#points, time, steadyTime, values, quality });
  }

  /** Whether a storm, now or lately, explains unusual readings of these points. */
  excuses(points: readonly string[], fault?: Fault, blamed: readonly string[] = []): boolean {
    const isOwn = (point: string): boolean => this.#config.inputs.includes(point) || point.startsWith(`${this.name}.`);
    // It can vouch for no sensor but its level meter.
    if (fault?.origin === 'sensor' && blamed.some((point) => point !== this.#config.inputs[0])) return false;
    return this.#well.excuses(this.#parts.clock.steady(), fault) && points.some(isOwn);
  }

  health(): MonitorHealth {
    const state = this.alarmNames.some((alarm) => this.#parts.alarms.stands(alarm)) ? 'in alarm' : 'watching';
    return { name: this.name, kind: WET_WELL, state, detail: this.#detail() };
  }

  relearn(): string {
    for (const pump of this.#well.pumps) {
      pump.relearn();
      const time = this.#parts.clock.wall(this.#parts.clock.steady());
      this.#parts.alarms.clear(`${this.name}:capacity:${pump.name}`, time, `The baseline of ${pump.name} was reset`);
    }
    this.stop();
    return `${this.name} takes each pump's baseline from its next ${BASELINE_CYCLES} dry-weather cycles.`;
  }

  /** Saves what it has learnt. */
  stop(): void {
    const { clock, states } = this.#parts;
    const steady = clock.steady();
    states.save(this.#stateName, {
      ...this.#well.memory,
      savedAt: { steady, wall: clock.wall(steady) },
    } satisfies Saved);
    this.#saveDue = steady + SAVE_INTERVAL;
  }

  #detail(): string | undefined {
    if (this.#config.station.isVariableSpeed) return 'at variable speed, pump flow and capacity cannot be told';
    const learning = this.#well.pumps.filter(({ baseline }) => Number.isNaN(baseline));
    const counts = learning.map(({ name, memory }) => `${name} ${memory.baseline.length} of ${BASELINE_CYCLES}`);
    return counts.length > 0 ? `cycles towards a baseline: ${counts.join(', ')}` : undefined;
  }

  #raise(condition: string, message: string): void {
    const monitor = `${this.name}:${condition}`;
    if (this.#parts.alarms.stands(monitor)) return;
    const { asset, shadow, station, inputs } = this.#config;
    const isRule = RULES.includes(condition);
    const pump = this.inputs[1 + station.pumps.indexOf(condition.split(':')[1])];
    const priority = isRule && this.#config.priority !== 'critical' ? 'high' : this.#config.priority;
    const evidence = { blame: [pump.name], readings: { [inputs[0]]: this.#recent.list() } };
    // Work on one pump holds that pump's alarms.
    const owner = !isRule && this.#parts.alarms.isInMaintenance(pump.device) ? pump.device : asset;
    this.#parts.alarms.raise(monitor, this.#time, { priority, message, evidence, asset: owner, shadow, isRule });
  }
}
