import { isDeepStrictEqual } from 'node:util';
import type { Frame } from '../drivers/frame.ts';
import type { Log } from '../foundation/log.ts';
import type { AlarmDesk } from './alarms/desk.ts';
import type { EventDraft } from './alarms/event.ts';
import type { Clock } from './clock.ts';
import type { Config } from './config/config.ts';
import { type DerivedConfig, startDeriver } from './derived/derived.ts';
import { operandsOf } from './derived/expression.ts';
import { DERIVED } from './derived/section.ts';
import { type MonitorSite, type Monitors, startMonitors } from './monitors/monitors.ts';
import { feedOf } from './polling/point-catalog.ts';
import { type Polling, startPolling } from './polling/polling.ts';
import { LatestReadings } from './status/latest-readings.ts';
import type { PointStatus } from './status/status.ts';
import type { StateKeeper } from './store/saved-states.ts';

export interface FlowParts {
  readonly clock: Clock;
  readonly log: Log;
  readonly states: StateKeeper;
  readonly desk: AlarmDesk;
  /** Gets each frame, polled or computed, before the monitors do. */
  store(frame: Frame): void;
  /** Gets it after them. */
  readonly onFrame?: (frame: Frame) => void;
  append(draft: EventDraft): void;
  lastSeq(): number;
}

export interface FrameFlow {
  readonly polling: Pick<Polling, 'health' | 'failing' | 'isAlive'>;
  readonly monitors: Monitors;
  latest(): PointStatus[];
  /** How many frames there have been. */
  count(): number;
  reload(config: Config): Promise<void>;
  stop(): Promise<void>;
}

const siteOf = ({ monitors, wells, catalog, polling }: Config): MonitorSite => ({
  monitors,
  wells,
  catalog,
  devices: polling.devices,
});

/** All that a deriver is built from. */
function derivationOf({ feeds, catalog }: DerivedConfig): unknown {
  const operands = feeds.flatMap(({ points }) => points).flatMap(({ expression }) => operandsOf(expression));
  return [feeds, operands.map(({ point }) => catalog.get(point))];
}

/** A counter moves its saved times by their `skew` onto a new run's steady clock. A reload keeps that clock. */
function withinOneRun(states: StateKeeper): StateKeeper {
  const saved = new Set<string>();
  return {
    save(name, state) {
      saved.add(name);
      return states.save(name, state);
    },
    load(name) {
      const state = states.load(name);
      return state && saved.has(name) ? { ...state, skew: 0 } : state;
    },
  };
}

/** Instruments give frames; more are derived from them; all go to the store and the monitors. */
export function startFrameFlow(first: Config, parts: FlowParts): FrameFlow {
  const { clock, log, states, desk } = parts;
  let config = first;
  let latest = new LatestReadings();
  /** By feed. */
  const lastFrames = new Map<string, Frame>();
  let isRecalling = false;
  const counterStates = withinOneRun(states);

  function remember(frame: Frame): void {
    latest.see(frame);
    lastFrames.set(feedOf(frame), frame);
  }
  function take(frame: Frame): void {
    remember(frame);
    if (isRecalling) return;
    parts.store(frame);
    monitors.see(frame);
    parts.onFrame?.(frame);
  }
  function takeAndDerive(frame: Frame): void {
    take(frame);
    deriver.see(frame);
  }
  function releaseFromShadow(): void {
    const shadowed = [...config.monitors, ...config.wells].filter(({ shadow }) => shadow);
    desk.alarms.review((monitor) => shadowed.some(({ name }) => name === monitor.split(':')[0]));
  }

  const monitors = startMonitors(config.monitors, {
    gateway: config.gateway,
    catalog: config.catalog,
    devices: config.polling.devices,
    wells: { configs: config.wells, onFrame: takeAndDerive, append: parts.append },
    alarms: desk.alarms,
    lastSeq: parts.lastSeq,
    stretches: (monitor) => desk.stretches.of(monitor),
    report: (type, message) => desk.report({ type, message }),
    states,
    clock,
    log,
  });
  releaseFromShadow();
  let deriver = startDeriver(config.derived, { onFrame: take, states: counterStates });
  const polling = startPolling(config.polling, { clock, log, onFrame: takeAndDerive });

  /** Drops the last frames of all other devices. A new deriver is shown the rest, or it would wait for the slowest device. */
  function recall(keptDevices: ReadonlySet<string>): void {
    const kept = [...lastFrames.values()].filter(({ device }) => keptDevices.has(device));
    const { frames } = latest;
    lastFrames.clear();
    latest = new LatestReadings();
    for (const frame of kept) remember(frame);
    if (!keptDevices.has(DERIVED)) {
      isRecalling = true;
      for (const frame of kept.toSorted((a, b) => a.steadyTime - b.steadyTime)) deriver.see(frame);
      isRecalling = false;
    }
    latest.frames = frames;
  }

  return {
    polling,
    monitors,
    latest: () => latest.list(),
    count: () => latest.frames,
    async reload(next) {
      await monitors.prepareFor(siteOf(next));
      // Nothing below waits, so no frame is read by the point positions of another config.
      const kept = new Set([...polling.reload(next.polling), ...monitors.reload(siteOf(next))]);
      if (isDeepStrictEqual(derivationOf(config.derived), derivationOf(next.derived))) kept.add(DERIVED);
      else {
        deriver.stop();
        deriver = startDeriver(next.derived, { onFrame: take, states: counterStates });
      }
      config = next;
      recall(kept);
      releaseFromShadow();
    },
    async stop() {
      await polling.stop();
      deriver.stop();
      await monitors.stop();
    },
  };
}
