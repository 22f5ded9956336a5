import type { Frame } from '../../drivers/frame.ts';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { Model } from '../../models/model.ts';
import type { Learner, LearningHealth } from '../learning/learner.ts';
import { createTrainer, type Trainer } from '../learning/trainer.ts';
import { feedOf, type PointAddress, type PointCatalog } from '../polling/point-catalog.ts';
import type { DeviceConfig } from '../polling/section.ts';
import { Roster, type Wanted } from '../reloading/roster.ts';
import type { WellConfig } from '../wet-well/section.ts';
import { WellMonitor, type WellParts } from '../wet-well/well-monitor.ts';
import { Monitor, type MonitorParts } from './monitor.ts';
import { type ScoreRecord, savedScores } from './score-recorder.ts';
import type { MonitorConfig } from './section.ts';
import { Sight } from './sight.ts';
import { watchBlindness, watchSilence } from './silence.ts';
import type { Watcher } from './watcher.ts';

export interface MonitorHealth extends LearningHealth {
  readonly name: string;
  readonly kind: string;
  /** A monitor is `learning` while it has no model to watch with. */
  readonly state: 'learning' | 'watching' | 'in alarm';
  readonly score?: number;
  readonly threshold?: number;
  /** It lacks the readings to judge by, whatever its `state`. Never while its machine is known to rest. */
  readonly blind?: true;
  readonly canRelearn?: true;
  /** Its alarm stands, but was marked as normal. */
  readonly markedNormal?: true;
}

/** What a reload may change. */
export interface MonitorSite {
  readonly monitors: readonly MonitorConfig[];
  readonly wells: readonly WellConfig[];
  readonly devices: readonly DeviceConfig[];
  readonly catalog: PointCatalog;
}

export interface Monitors {
  see(frame: Frame): void;
  health(): MonitorHealth[];
  /** The model that `monitor` watches with, unless it was trained on this gateway after that time. */
  modelAt(monitor: string, time: number): Model | undefined;
  /** The scores around the alarm that `monitor` raised at that time, if they are still kept. */
  scoresAround(monitor: string, raised: number): ScoreRecord | undefined;
  /** Starts a new baseline from now. This and the next two return a sentence for the operator, or throw an InputError. */
  relearn(monitor: string): string;
  /** Goes back to the previous model. */
  restore(monitor: string): string;
  /** Trains again soon, with the stretches that are marked as normal. */
  acceptAsNormal(monitor: string): string;
  /** Call before `reload`. The monitors that it will replace stop learning, and watch on while their models reach the disk. */
  prepareFor(site: MonitorSite): Promise<void>;
  /** Unchanged monitors go on untouched. Returns the names of the wells among them, which are devices too. */
  reload(site: MonitorSite): string[];
  /** Saves states at once, and resolves when learnt models are on disk. */
  stop(): Promise<void>;
}

/** For devices that fall silent, and for watched points that stay missing. */
function builtInWatchers(
  devices: readonly DeviceConfig[],
  watched: readonly PointAddress[],
  alarms: MonitorParts['alarms'],
  now: number,
): Wanted<Watcher>[] {
  const points = [...new Map(watched.map((point) => [point.name, point])).values()];
  const blindness = (point: PointAddress, after: number): Wanted<Watcher> => ({
    name: point.name,
    settings: [point, after],
    start: () => watchBlindness(point, after, alarms, now),
  });
  // A device that falls silent gets its own alarm first, which speaks for what is derived from it.
  const patienceFor = ({ every, origins }: PointAddress): number =>
    Math.max(3 * every, ...devices.map(({ name, silentAfter }) => (origins?.includes(name) && silentAfter) || 0));
  const mayBeOff = ({ origins }: PointAddress): boolean =>
    devices.some(({ name, silentAfter }) => silentAfter === false && origins?.includes(name));
  const derived = points.filter((point) => point.device !== point.feed && !mayBeOff(point));
  return [
    ...devices.flatMap(({ name, silentAfter }) =>
      silentAfter === false
        ? []
        : [
            { name, settings: silentAfter, start: () => watchSilence(name, silentAfter, alarms, now) },
            ...points.filter(({ device }) => device === name).map((point) => blindness(point, silentAfter)),
          ],
    ),
    ...derived.map((point) => blindness(point, patienceFor(point))),
  ];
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
  const { wells: wellParts } = parts;
  const rosters = { wells: new Roster<WellMonitor>(), monitors: new Roster<Monitor>(), builtIn: new Roster<Watcher>() };
  let wells: WellMonitor[] = [];
  let monitors: Monitor[] = [];
  let watchers: Watcher[] = [];
  let byFeed = new Map<string, Watcher[]>();
  /** A well can tell nothing without its level. */
  let levelSights = new Map<WellMonitor, Sight>();
  const isWeather: MonitorParts['isWeather'] = (...finding) => wells.some((well) => well.excuses(...finding));

  const wantedMonitors = ({ monitors, catalog }: MonitorSite): Wanted<Monitor>[] =>
    monitors.map((config) => ({
      name: config.name,
      settings: [config, [...config.inputs, config.when].map((point) => point && catalog.get(point))],
      start: () => new Monitor(config, { ...parts, catalog, trainer, isWeather }),
    }));
  const wantedWells = ({ wells, catalog }: MonitorSite): Wanted<WellMonitor>[] =>
    wellParts
      ? wells.map((config) => ({
          name: config.name,
          settings: [config, config.inputs.map((point) => catalog.get(point))],
          start: () => new WellMonitor(config, { ...parts, ...wellParts, catalog }),
        }))
      : [];

  function reload(site: MonitorSite): string[] {
    const now = clock.steady();
    const wellsBefore = wells;
    rosters.wells.update(wantedWells(site), (well) => well.stop());
    wells = rosters.wells.parts;
    levelSights = new Map(wells.map((well) => [well, levelSights.get(well) ?? new Sight([well.inputs[0]])]));
    rosters.monitors.update(wantedMonitors(site), (monitor) => monitor.stop());
    monitors = rosters.monitors.parts;
    // A gated monitor's inputs may well be missing while its machine rests.
    const ungated = [...wells, ...monitors.filter((_, index) => !site.monitors[index].when)];
    const watchedPoints = ungated.flatMap(({ inputs }) => inputs);
    rosters.builtIn.update(builtInWatchers(site.devices, watchedPoints, alarms, now));

    watchers = [...wells, ...monitors, ...rosters.builtIn.parts];
    const feeds = new Set(watchers.flatMap((watcher) => watcher.feeds));
    byFeed = new Map([...feeds].map((feed) => [feed, watchers.filter((each) => each.feeds.includes(feed))]));
    alarms.closeAllBut(
      [...watchers.map(({ name }) => name), ...wells.flatMap(({ alarmNames }) => alarmNames)],
      clock.wall(now),
    );
    return wells.filter((well) => wellsBefore.includes(well)).map(({ name }) => name);
  }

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

  reload({ monitors: configs, wells: wellParts?.configs ?? [], devices, catalog: parts.catalog });
  return {
    async prepareFor(site) {
      await Promise.all(rosters.monitors.outdated(wantedMonitors(site)).map(({ learner }) => learner?.stop()));
    },
    reload,
    see(frame) {
      for (const sight of levelSights.values()) sight.see(frame);
      for (const watcher of byFeed.get(feedOf(frame)) ?? []) watcher.see(frame);
    },
    health: () => [
      ...monitors.map((monitor) => ({
        name: monitor.name,
        state: stateOf(monitor),
        ...monitor.health(),
        ...monitor.learner?.health(),
      })),
      ...wells.map(
        (well): MonitorHealth => ({
          ...well.health(),
          blind: levelSights.get(well)?.isBlind(true) || undefined,
          canRelearn: true,
        }),
      ),
    ],
    modelAt(name, time) {
      const monitor = monitors.find((candidate) => candidate.name === name);
      const trained = monitor?.learner?.health().trained;
      return trained && Date.parse(trained) > time ? undefined : monitor?.model;
    },
    scoresAround: (name, raised) =>
      monitors.find((monitor) => monitor.name === name)?.scores?.running(raised) ??
      savedScores(parts.states, name, raised),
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
