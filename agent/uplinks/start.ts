import type { UplinkConfig } from './section.ts';
import type { Uplink, UplinkParts } from './uplink.ts';

/** Loads only the libraries that this type of uplink needs, and returns without waiting for the link. */
export async function startUplink(config: UplinkConfig, parts: UplinkParts): Promise<Uplink> {
  switch (config.type) {
    case 'mqtt':
      return (await import('./mqtt/mqtt-uplink.ts')).startMqttUplink(config, parts);
    case 'sparkplug':
      return (await import('./sparkplug/uplink.ts')).startSparkplugUplink(config, parts);
    case 'webhook':
      return (await import('./webhook/uplink.ts')).startWebhookUplink(config, parts);
  }
}
