import type { Frame } from '../drivers/frame.ts';
import { Turns } from '../drivers/serial/turns.ts';
import type { Log } from '../foundation/log.ts';
import { openAlarmDesk } from './alarms/desk.ts';
import type { Event, EventDraft } from './alarms/event.ts';
import type { Clock } from './clock.ts';
import type { Config } from './config/config.ts';
import { type ControlHandlers, serveControl } from './control/socket.ts';
import { startFrameFlow } from './frame-flow.ts';
import { operate } from './operators/operate.ts';
import { checkReloadable, describeChanges } from './reloading/changes.ts';
import { RunningUplinks } from './reloading/running-uplinks.ts';
import { ServedPage } from './reloading/served-page.ts';
import { ServedRegisters } from './reloading/served-registers.ts';
import { conditionOf, type Health } from './remote/condition.ts';
import { remoteHandlers } from './remote/handlers.ts';
import type { ReleaseReport } from './remote/report.ts';
import { withDetails } from './status/details.ts';
import type { Status } from './status/status.ts';
import { databaseBytes } from './store/database.ts';
import { openStore } from './store/store.ts';
import type { Host } from './timekeeping/host.ts';
import { startTimekeeper } from './timekeeping/timekeeper.ts';
import type { Presence, Remote, UpdateReceiver } from './uplinks/uplink.ts';
import { VERSION } from './version.ts';
import type { Routes } from './web/route.ts';

export interface AgentParts {
  readonly clock: Clock;
  /** Stands in for what the operating system knows of that clock. */
  readonly host?: Host;
  readonly log: Log;
  readonly onFrame?: (frame: Frame) => void;
  readonly onEvent?: (event: Event) => void;
  /** Further commands for the control socket. */
  readonly commands?: ControlHandlers;
  /** Takes the releases that arrive over uplinks. Absent when updates are off. */
  readonly updates?: UpdateReceiver;
  /** What the office is told of releases. */
  readonly releases?: () => ReleaseReport;
  /** Further routes for the web server. */
  readonly routes?: Routes;
  /** Serves the page on a free port if its own is taken. */
  readonly takesAnyPort?: boolean;
}

export interface Agent {
  status(): Status;
  /** Journals an event. */
  report(type: string, message: string): void;
  /** Restarts only what differs. Rejects with an InputError, having changed nothing, if the agent itself must restart. */
  reload(config: Config): Promise<void>;
  /** True while polls keep ending, well or badly. False once the polling of a bus has hung. */
  isPolling(): boolean;
  stop(): Promise<void>;
}

/** Instruments give frames; frames go to the store and the monitors; alarms go to the journal; uplinks drain it. */
export async function startAgent(
  first: Config,
  { clock, host, log, onFrame, onEvent, commands, updates, releases, routes, takesAnyPort }: AgentParts,
): Promise<Agent> {
  let config = first;
  const { id: gateway, dataDir } = config.gateway;
  const iso = (time: number): string => new Date(time).toISOString();
  const now = (): string => iso(clock.wall(clock.steady()));
  const started = now();

  const store = await openStore(config.gateway, log, clock);
  const { journal, readings, states } = store;
  const append = (draft: EventDraft): void => {
    const event = journal.append(draft);
    onEvent?.(event);
  };
  const lastEventSeq = (): number => journal.mark().seq;
  const lastEventPosition = (): number => journal.mark().position;
  const timekeeper = startTimekeeper({ clock, host, states, log, readings, append, lastEventSeq, lastEventPosition });
  const dated = (draft: EventDraft): EventDraft =>
    timekeeper.isSynchronised() ? draft : { ...draft, clock: 'unsynchronised' };
  const appendDated = (draft: EventDraft): void => append(dated(draft));
  store.dated = dated;
  const desk = openAlarmDesk({
    standing: journal.standing,
    append: appendDated,
    clock,
    states,
    dating: timekeeper.dating,
  });
  const report = (type: string, message: string): void => desk.report({ type, message });
  const flow = startFrameFlow(config, {
    store: (frame) => store.add(timekeeper.isSynchronised() ? frame : { ...frame, unsynchronised: true }),
    lastSeq: () => readings.lastSeq(),
    append: appendDated,
    onFrame,
    desk,
    states,
    clock,
    log,
  });
  const { polling, monitors, latest } = flow;

  const presence = (): Presence => ({
    gateway,
    version: VERSION,
    time: now(),
    journal: journal.id,
    seq: journal.seq,
    alarms: journal.announced.filter(({ held }) => !held),
  });
  const remote: Remote = {
    condition: (uplink) => conditionOf(health(), config.polling.devices, uplink, releases?.()),
    handlers: remoteHandlers({ config: () => config, status, operate: carryOut, report, journal, updates }),
  };
  const uplinks = new RunningUplinks(store, { gateway, presence, latest, updates, remote, states, clock, log });
  const alarms = (): Presence['alarms'] => presence().alarms;
  const registers = new ServedRegisters({ alarms, monitors: monitors.health, latest, polls: flow.count, log });
  const page = new ServedPage({
    config: () => config,
    status,
    operate: carryOut,
    isPolling: polling.isAlive,
    store,
    flow,
    clock,
    log,
    routes,
    takesAnyPort,
  });
  await uplinks.follow(config);
  await registers.follow(config);
  const stopControl = await serveControl(dataDir, { ...commands, status, operate: carryOut }, log);
  await page.follow(config);

  /** The part of the status that is cheap enough to look at every second, when it has only the failing devices. */
  function health(devices = polling.failing()): Health {
    return {
      time: now(),
      isPolling: polling.isAlive(),
      clock: timekeeper.isSynchronised() ? 'synchronised' : 'unsynchronised',
      devices,
      uplinks: uplinks.health(),
      modbusServer: registers.health(),
      store: { problem: store.problem() ?? readings.problem },
    };
  }

  function status(): Status {
    const { store, ...rest } = health(polling.health());
    const plain: Status = {
      ...presence(),
      running: true,
      started,
      held: journal.announced.filter(({ held }) => held),
      silences: desk.silences.list().map((silence) => ({ ...silence, from: iso(silence.from), to: iso(silence.to) })),
      ...rest,
      web: page.health(),
      demo: routes?.['GET /api/demo'] && true,
      points: latest(),
      monitors: monitors.health(),
      store: { bytes: databaseBytes(dataDir), dropped: readings.health().dropped, ...store },
    };
    return withDetails(plain, config);
  }

  function carryOut(request: unknown): string {
    return operate(request, {
      desk,
      monitors,
      configs: [...config.monitors, ...config.wells.map((well) => ({ ...well, isRule: false }))],
      devices: config.polling.devices.map(({ name }) => name),
    });
  }

  async function reload(next: Config): Promise<void> {
    checkReloadable(config, next);
    const changes = describeChanges(config, next);
    await flow.reload(next);
    config = next;
    await Promise.all([uplinks.follow(next), registers.follow(next)]);
    await page.follow(next);
    report('config.reloaded', changes);
  }

  async function stop(): Promise<void> {
    stopControl();
    await page.stop();
    await flow.stop();
    desk.stop();
    await Promise.all([registers.stop(), uplinks.stop()]);
    timekeeper.stop();
    await store.close();
  }

  const turns = new Turns();
  let stopped: Promise<void> | undefined;
  return {
    status,
    report,
    isPolling: polling.isAlive,
    reload: (next) => turns.take(async () => (stopped ? undefined : reload(next))),
    stop() {
      stopped ??= turns.take(stop);
      return stopped;
    },
  };
}
