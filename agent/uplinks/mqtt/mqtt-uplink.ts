import type { Milliseconds } from '../../../foundation/duration.ts';
import type { RequestHandlers } from '../../remote/requests.ts';
import { EventDelivery } from '../event-delivery.ts';
import { labelled } from '../labelled-log.ts';
import { Meter } from '../meter.ts';
import { TelemetryDelivery } from '../telemetry/delivery.ts';
import type { Uplink, UplinkParts } from '../uplink.ts';
import { Commands } from './commands.ts';
import type { MqttConfig } from './config.ts';
import { LastReport } from './last-report.ts';
import { Link, type LinkUser } from './link.ts';
import { StatusReporter } from './status.ts';

const STOP_PATIENCE: Milliseconds = 1500;

export function startMqttUplink(config: MqttConfig, parts: UplinkParts): Uplink {
  const { gateway, updates, remote } = parts;
  const log = labelled(parts.log, `Uplink "${config.name}": `);
  const topic = (leaf: string): string => `picket/${gateway}/${leaf}`;
  const meter = new Meter(config, parts);
  const status = new StatusReporter({
    presence: parts.presence,
    condition: () => remote?.condition(config.name),
    delivered: () => parts.events.delivered(),
    heartbeat: config.heartbeat,
    onReported: (report) => lastReport.keep(report),
    log,
  });
  const events = new EventDelivery(parts.events, log);
  const readings = config.telemetry === undefined ? undefined : parts.readings();
  const telemetry =
    readings &&
    new TelemetryDelivery(config, {
      readings,
      origin: () => ({ gateway, journal: parts.presence().journal }),
      eventsSent: () => events.sent(),
      meter,
      log,
    });
  const handlers: RequestHandlers = { ...remote?.handlers, ping: () => status.resend() };
  const eventsSent = (): Promise<void> => events.sent();
  const lastReport = new LastReport(eventsSent);
  const commands = new Commands({
    name: config.name,
    updates,
    handlers,
    topic,
    eventsSent,
    log,
  });
  let stopped = false;

  const user: LinkUser = {
    will: () => ({ topic: topic('status'), payload: status.will(), retain: true }),
    async opened(session) {
      // The present goes before the past.
      await status.use((payload) => session.publish({ topic: topic('status'), payload, retain: true }));
      if (!session.isOpen || stopped) return;
      events.use((payload) => session.publish({ topic: topic('events'), payload }));
      telemetry?.use((payload) => session.publish({ topic: topic('telemetry'), payload }));
      commands.use(session);
      lastReport.use((payload) => session.publish({ topic: topic('replies'), payload, retain: true }));
    },
    lost() {
      void status.use(undefined);
      events.use(undefined);
      telemetry?.use(undefined);
      commands.use(undefined);
      lastReport.use(undefined);
    },
  };
  const clientId = config.clientId ?? `picket-${gateway}-${config.name}`;
  const link = new Link({ ...config, clientId }, user, log, meter);
  const unwatchReadings = readings?.watch(() => telemetry?.wake());
  const unwatchEvents = parts.events.watch(() => {
    void status.refresh();
    events.wake();
  });

  return {
    health: () => ({
      connected: link.connected,
      problem: link.problem ?? events.problem,
      usage: meter.usage(),
      telemetry: telemetry?.health(),
    }),
    async stop() {
      stopped = true;
      lastReport.use(undefined);
      unwatchEvents();
      unwatchReadings?.();
      const finished = Promise.all([events.finish(), telemetry?.finish()]);
      const farewell = (): Promise<boolean> => Promise.all([finished, commands.finish()]).then(() => status.signOff());
      await link.stop(farewell, STOP_PATIENCE);
      await status.use(undefined);
      await finished;
      meter.stop();
    },
  };
}
