import type { Frame } from '../drivers/frame.ts';
import type { Log } from '../foundation/log.ts';
import { openAlarmDesk } from './alarms/desk.ts';
import type { Event, EventDraft } from './alarms/event.ts';
import type { Clock } from './clock.ts';
import type { Config } from './config/config.ts';
import { type ControlHandlers, serveControl } from './control/socket.ts';
import { startDeriver } from './derived/derived.ts';
import { startMonitors } from './monitors/monitors.ts';
import { operate } from './operators/operate.ts';
import { startPolling } from './polling/polling.ts';
import { LatestReadings } from './status/latest-readings.ts';
import type { Status } from './status/status.ts';
import { databaseBytes } from './store/database.ts';
import { openStore } from './store/store.ts';
import { startTimekeeper } from './timekeeping/timekeeper.ts';
import { startUplink } from './uplinks/start.ts';
import type { Presence } from './uplinks/uplink.ts';
import { VERSION } from './version.ts';

export interface AgentParts {
  readonly clock: Clock;
  readonly log: Log;
  readonly onFrame?: (frame: Frame) => void;
  readonly onEvent?: (event: Event) => void;
  /** Further commands for the control socket. */
  readonly commands?: ControlHandlers;
}

export interface Agent {
  status(): Status;
  /** Journals an event. */
  report(type: string, message: string): void;
  stop(): Promise<void>;
}

/** Instruments give frames; frames go to the store and the monitors; alarms go to the journal; uplinks drain it. */
export async function startAgent(
  config: Config,
  { clock, log, onFrame, onEvent, commands }: AgentParts,
): Promise<Agent> {
  const { catalog } = config;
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
  const timekeeper = startTimekeeper({ clock, states, log, readings, append, lastEventSeq: () => journal.mark().seq });
  const appendDated = (draft: EventDraft): void =>
    append(timekeeper.isSynchronised() ? draft : { ...draft, clock: 'unsynchronised' });
  const desk = openAlarmDesk({
    standing: journal.standing,
    append: appendDated,
    clock,
    states,
  });
  const monitors = startMonitors(config.monitors, {
    gateway: config.gateway,
    catalog,
    devices: config.polling.devices,
    wells: { configs: config.wells, onFrame: takeAndDerive, append: appendDated },
    alarms: desk.alarms,
    lastSeq: () => readings.lastSeq(),
    stretches: (monitor) => desk.stretches.of(monitor),
    report: (type, message) => desk.report({ type, message }),
    states,
    clock,
    log,
  });
  const configs = [...config.monitors, ...config.wells.map((well) => ({ ...well, isRule: false }))];
  desk.alarms.review((monitor) => configs.some(({ name, shadow }) => name === monitor.split(':')[0] && shadow));
  const latest = new LatestReadings();
  const take = (frame: Frame): void => {
    store.add(timekeeper.isSynchronised() ? frame : { ...frame, unsynchronised: true });
    latest.see(frame);
    monitors.see(frame);
    onFrame?.(frame);
  };
  const deriver = startDeriver(config.derived, { onFrame: take, states });
  function takeAndDerive(frame: Frame): void {
    take(frame);
    deriver.see(frame);
  }
  const polling = startPolling(config.polling, { clock, log, onFrame: takeAndDerive });

  const presence = (): Presence => ({
    gateway,
    version: VERSION,
    time: now(),
    journal: journal.id,
    seq: journal.seq,
    alarms: journal.announced.filter(({ held }) => !held),
  });
  const site = { gateway, presence, log, clock, states, latest: () => latest.list() };
  const names = { points: catalog.list(), monitors: configs.map(({ name }) => name) };
  const uplinks = await Promise.all(
    config.uplinks.map(async (settings) => {
      const { name } = settings;
      const queues = { events: journal.queue(name), readings: () => readings.queue(name) };
      return { name, link: await startUplink(settings, { ...site, ...names, ...queues }) };
    }),
  );
  // A well's register shows any of its alarms.
  const wellOf = (monitor: string): string =>
    config.wells.find(({ name }) => monitor.startsWith(`${name}:`))?.name ?? monitor;
  const modbusServer =
    config.modbusServer &&
    (await (
      await import('./modbus-server/server.ts')
    ).startModbusServer(config.modbusServer, {
      standing: () =>
        new Map(
          presence().alarms.flatMap((alarm) => [
            [alarm.monitor, alarm],
            [wellOf(alarm.monitor), alarm],
          ]),
        ),
      monitors: monitors.health,
      latest: site.latest,
      polls: () => latest.frames,
      log,
    }));

  const status = (): Status => ({
    ...presence(),
    running: true,
    held: journal.announced.filter(({ held }) => held),
    silences: desk.silences.list().map((silence) => ({ ...silence, from: iso(silence.from), to: iso(silence.to) })),
    started,
    clock: timekeeper.isSynchronised() ? 'synchronised' : 'unsynchronised',
    devices: polling.health(),
    points: latest.list(),
    monitors: monitors.health(),
    uplinks: uplinks.map(({ name, link }) => ({
      name,
      ...link.health(),
      backlog: journal.backlog(name),
    })),
    modbusServer: modbusServer && { problem: modbusServer.problem() },
    store: {
      bytes: databaseBytes(dataDir),
      dropped: readings.health().dropped,
      problem: store.problem() ?? readings.health().problem,
    },
  });
  const workplace = {
    desk,
    monitors,
    configs,
    devices: config.polling.devices.map(({ name }) => name),
  };
  const stopControl = await serveControl(
    dataDir,
    { ...commands, status, operate: (request) => operate(request, workplace) },
    log,
  );

  return {
    status,
    report: (type, message) => desk.report({ type, message }),
    async stop() {
      stopControl();
      await polling.stop();
      deriver.stop();
      await monitors.stop();
      desk.stop();
      await Promise.all([modbusServer?.stop(), ...uplinks.map(({ link }) => link.stop())]);
      timekeeper.stop();
      await store.close();
    },
  };
}
