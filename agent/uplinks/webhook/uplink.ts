import { labelled } from '../labelled-log.ts';
import { Meter } from '../meter.ts';
import type { Uplink, UplinkParts } from '../uplink.ts';
import { bodyOf, passes } from './body.ts';
import type { WebhookConfig } from './config.ts';
import type { SetAside } from './delivery.ts';
import { startForwarding } from './forwarding.ts';

export function startWebhookUplink(config: WebhookConfig, parts: UplinkParts): Uplink {
  const { events, states } = parts;
  const meter = new Meter(config, parts);
  // The numbers mean nothing in another journal.
  const stateName = `webhook ${config.name} ${parts.presence().journal}`;
  const forwarding = startForwarding(config, {
    events,
    wanted: (event) => !event.held && passes(event, config.minPriority),
    body: (event) => bodyOf(event, parts.presence(), config),
    setAside: states.load(stateName) as SetAside | undefined,
    saveSetAside: (setAside) => states.save(stateName, setAside),
    whereRefused: 'See "picket events".',
    onBytes: meter.count.bind(meter),
    log: labelled(parts.log, `Uplink "${config.name}": `),
  });
  return {
    health: () => ({ ...forwarding.health(), usage: meter.usage() }),
    async stop() {
      await forwarding.stop();
      meter.stop();
    },
  };
}
