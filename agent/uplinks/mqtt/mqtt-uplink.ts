import type { Milliseconds } from '../../../foundation/duration.ts';
import { EventDelivery } from '../event-delivery.ts';
import { labelled } from '../labelled-log.ts';
import { Meter } from '../meter.ts';
import type { Uplink, UplinkParts } from '../uplink.ts';
import type { MqttConfig } from './config.ts';
import { Link, type LinkUser } from './link.ts';
import { StatusReporter } from './status.ts';

const STOP_PATIENCE: Milliseconds = 1500;

export function startMqttUplink(config: MqttConfig, parts: UplinkParts): Uplink {
  const log = labelled(parts.log, `Uplink "${config.name}": `);
  const eventsTopic = `picket/${parts.gateway}/events`;
  const statusTopic = `picket/${parts.gateway}/status`;
  const delivery = new EventDelivery(parts.events, log);
  const status = new StatusReporter(parts.presence, log);
  const meter = new Meter(config, parts);
  let stopped = false;

  const user: LinkUser = {
    will: () => ({ topic: statusTopic, payload: status.will(), retain: true }),
    async opened(session) {
      // The present goes before the past.
      await status.use((payload) => session.publish({ topic: statusTopic, payload, retain: true }));
      if (session.isOpen && !stopped) delivery.use((payload) => session.publish({ topic: eventsTopic, payload }));
    },
    lost() {
      void status.use(undefined);
      delivery.use(undefined);
    },
  };
  const link = new Link(
    { ...config, clientId: config.clientId ?? `picket-${parts.gateway}-${config.name}` },
    user,
    log,
    meter,
  );
  const unwatch = parts.events.watch(() => {
    void status.refresh();
    delivery.wake();
  });

  return {
    health: () => ({ connected: link.connected, problem: link.problem ?? delivery.problem }),
    async stop() {
      stopped = true;
      unwatch();
      const finished = delivery.finish();
      await link.stop(() => finished.then(() => status.signOff()), STOP_PATIENCE);
      await finished;
    },
  };
}
