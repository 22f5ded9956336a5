import type { Milliseconds } from '../../../foundation/duration.ts';
import { EventDelivery } from '../event-delivery.ts';
import { labelled } from '../labelled-log.ts';
import { Meter } from '../meter.ts';
import { TelemetryDelivery } from '../telemetry/delivery.ts';
import type { Uplink, UplinkParts } from '../uplink.ts';
import { Commands } from './commands.ts';
import type { MqttConfig } from './config.ts';
import { Link, type LinkUser } from './link.ts';
import { StatusReporter } from './status.ts';

const STOP_PATIENCE: Milliseconds = 1500;

export function startMqttUplink(config: MqttConfig, parts: UplinkParts): Uplink {
  const { gateway, updates } = parts;
  const log = labelled(parts.log, `Uplink "${config.name}": `);
  const topic = (leaf: string): string => `picket/${gateway}/${leaf}`;
  const meter = new Meter(config, parts);
  const status = new StatusReporter(parts.presence, log);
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
  const commands = updates && new Commands({ name: config.name, updates, topic, eventsSent: () => events.sent(), log });
  let stopped = false;

  const user: LinkUser = {
    will: () => ({ topic: topic('status'), payload: status.will(), retain: true }),
    async opened(session) {
      // The present goes before the past.
      await status.use((payload) => session.publish({ topic: topic('status'), payload, retain: true }));
      if (!session.isOpen || stopped) return;
      events.use((payload) => session.publish({ topic: topic('events'), payload }));
      telemetry?.use((payload) => session.publish({ topic: topic('telemetry'), payload }));
      commands?.use(session);
    },
    lost() {
      void status.use(undefined);
      events.use(undefined);
      telemetry?.use(undefined);
      commands?.use(undefined);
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
      unwatchEvents();
      unwatchReadings?.();
      const finished = Promise.all([events.finish(), telemetry?.finish()]);
      const farewell = (): Promise<boolean> => Promise.all([finished, commands?.finish()]).then(() => status.signOff());
      await link.stop(farewell, STOP_PATIENCE);
      await finished;
      meter.stop();
    },
  };
}
