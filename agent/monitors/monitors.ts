import type { Frame } from '../../drivers/frame.ts';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { Learner, LearningHealth } from '../learning/learner.ts';
import { createTrainer, type Trainer } from '../learning/trainer.ts';
import { feedOf } from '../polling/point-catalog.ts';
import type { DeviceConfig } from '../polling/section.ts';
import { WellMonitor, type WellParts } from '../wet-well/well-monitor.ts';
import { Monitor, type MonitorParts } from './monitor.ts';
import type { MonitorConfig } from './section.ts';
import { watchBlindness, watchSilence } from './silence.ts';
import type { Watcher } from './watcher.ts';

export interface MonitorHealth extends LearningHealth {
  readonly name: string;
  readonly kind: string;
  /** A monitor is `learning` while it has no model to watch with. */
  readonly state: 'learning' | 'watching' | 'in alarm';
  readonly score?: number;
  readonly threshold?: number;
}

export interface Monitors {
  see(frame: Frame): void;
  health(): MonitorHealth[];
  /** Starts a new baseline from now. This and the next two return a sentence for the operator, or throw an InputError. */
  relearn(monitor: string): string;
  /** Goes back to the previous model. */
  restore(monitor: string): string;
  /** Trains again soon, with the stretches that are marked as normal. */
  acceptAsNormal(monitor: string): string;
  /** Saves states at once, and resolves when learnt models are on disk. */
  stop(): Promise<void>;
}

/** The configured monitors, and those that every device gets by default. */
export function startMonitors(
  configs: readonly MonitorConfig[],
  parts: MonitorParts & {
    readonly devices: readonly DeviceConfig[];
    readonly trainer?: Trainer;
    readonly wells?: WellParts;
  },
): Monitors {
  const { alarms, clock, devices, trainer = createTrainer() } = parts;
  const start = clock.steady();
  const { wells: wellParts } = parts;
  const wells = wellParts?.configs.map((config) => new WellMonitor(config, { ...parts, ...wellParts })) ?? [];
  const isWeather = (points: readonly string[]): boolean => wells.some((well) => well.excuses(points));
  const monitors = configs.map((config) => new Monitor(config, { ...parts, trainer, isWeather }));
  // A gated monitor's inputs may well be missing while its machine rests.
  const alwaysWatched = [...wells, ...monitors.filter((_, index) => !configs[index].when)].flatMap(
    ({ inputs }) => inputs,
  );
  const watchedPoints = [...new Map(alwaysWatched.map((point) => [point.name, point])).values()];

  const watchers: Watcher[] = [...wells, ...monitors];
  for (const { name, silentAfter } of devices) {
    if (silentAfter === false) continue;
    watchers.push(watchSilence(name, silentAfter, alarms, start));
    for (const point of watchedPoints.filter(({ device }) => device === name)) {
      watchers.push(watchBlindness(point, silentAfter, alarms, start));
    }
  }
  for (const point of watchedPoints.filter(({ device, feed }) => device !== feed)) {
    watchers.push(watchBlindness(point, 3 * point.every, alarms, start));
  }
  alarms.closeAllBut(
    [...watchers.map(({ name }) => name), ...wells.flatMap(({ alarmNames }) => alarmNames)],
    clock.wall(start),
  );

  function learnerOf(name: string): Learner {
    const monitor = monitors.find((candidate) => candidate.name === name);
    if (monitor?.learner) return monitor.learner;
    if (wells.some((well) => well.name === name)) {
      throw new InputError(
        `Monitor "${name}" keeps fixed baselines, and no models. Reset them with "picket relearn ${name}".`,
      );
    }
    if (watchers.some((watcher) => watcher.name === name)) {
      throw new InputError(`Monitor "${name}" follows a rule, and learns nothing. Change it in the config.`);
    }
    const names = monitors.map((other) => other.name);
    throw new InputError(`There is no monitor "${name}". ${suggest(name, names)}`);
  }
  const stateOf = ({ name, learner }: Monitor): MonitorHealth['state'] => {
    if (alarms.stands(name)) return 'in alarm';
    return learner && !learner.model ? 'learning' : 'watching';
  };

  const feeds = new Set(watchers.flatMap((watcher) => watcher.feeds));
  const byFeed = new Map([...feeds].map((feed) => [feed, watchers.filter((each) => each.feeds.includes(feed))]));
  return {
    see(frame) {
      for (const watcher of byFeed.get(feedOf(frame)) ?? []) watcher.see(frame);
    },
    health: () => [
      ...monitors.map((monitor) => ({
        name: monitor.name,
        state: stateOf(monitor),
        ...monitor.health(),
        ...monitor.learner?.health(),
      })),
      ...wells.map((well) => well.health()),
    ],
    relearn: (name) => (wells.find((well) => well.name === name) ?? learnerOf(name)).relearn(),
    restore: (name) => learnerOf(name).restore(),
    acceptAsNormal: (name) => learnerOf(name).acceptAsNormal(),
    async stop() {
      const written = monitors.map(({ learner }) => learner?.stop());
      for (const watcher of watchers) watcher.stop?.();
      await Promise.all(written);
    },
  };
}
