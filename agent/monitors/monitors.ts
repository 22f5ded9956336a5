import type { Frame } from '../../drivers/frame.ts';
import { feedOf } from '../polling/point-catalog.ts';
import type { DeviceConfig } from '../polling/section.ts';
import { Monitor, type MonitorParts } from './monitor.ts';
import type { MonitorConfig } from './section.ts';
import { watchBlindness, watchSilence } from './silence.ts';
import type { Watcher } from './watcher.ts';

export interface MonitorHealth {
  readonly name: string;
  readonly kind: string;
  readonly state: 'watching' | 'in alarm';
  readonly score?: number;
  readonly threshold: number;
}

export interface Monitors {
  see(frame: Frame): void;
  health(): MonitorHealth[];
  stop(): void;
}

/** The configured monitors, and those that every device gets by default. */
export function startMonitors(
  configs: readonly MonitorConfig[],
  parts: MonitorParts & { readonly devices: readonly DeviceConfig[] },
): Monitors {
  const { alarms, clock, devices } = parts;
  const start = clock.steady();
  const monitors = configs.map((config) => new Monitor(config, parts));
  // A gated monitor's inputs may well be missing while its machine rests.
  const alwaysWatched = monitors.filter((_, index) => !configs[index].when).flatMap(({ inputs }) => inputs);
  const watchedPoints = [...new Map(alwaysWatched.map((point) => [point.name, point])).values()];

  const watchers: Watcher[] = [...monitors];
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
    watchers.map(({ name }) => name),
    clock.wall(start),
  );

  const feeds = new Set(watchers.flatMap((watcher) => watcher.feeds));
  const byFeed = new Map([...feeds].map((feed) => [feed, watchers.filter((each) => each.feeds.includes(feed))]));
  return {
    see(frame) {
      for (const watcher of byFeed.get(feedOf(frame)) ?? []) watcher.see(frame);
    },
    health: () =>
      monitors.map((monitor) => ({
        name: monitor.name,
        state: alarms.stands(monitor.name) ? 'in alarm' : 'watching',
        ...monitor.health(),
      })),
    stop() {
      for (const watcher of watchers) watcher.stop?.();
    },
  };
}
