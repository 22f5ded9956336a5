import { z } from 'zod';
import { choice } from '../../foundation/choice.ts';
import type { ConfigSource } from '../config/source.ts';
import { type MqttConfig, mqttSchema, readMqtt } from './mqtt/config.ts';
import { readSparkplug, type SparkplugConfig, sparkplugSchema } from './sparkplug/config.ts';
import { readWebhook, type WebhookConfig, webhookSchema } from './webhook/config.ts';

export type UplinkConfig = MqttConfig | SparkplugConfig | WebhookConfig;

export const UPLINK_SCHEMAS = { mqtt: mqttSchema, sparkplug: sparkplugSchema, webhook: webhookSchema };

const READERS = { mqtt: readMqtt, sparkplug: readSparkplug, webhook: readWebhook };

const typed = z.looseObject({ type: choice(['mqtt', 'sparkplug', 'webhook']) });

/** The optional `uplinks` section. An uplink with a mistake is left out, once the mistake is recorded. */
export function readUplinks(source: ConfigSource): UplinkConfig[] {
  return source.names(['uplinks']).flatMap((name) => {
    const uplink = source.read(['uplinks', name], typed);
    return (uplink && READERS[uplink.type](source, name)) ?? [];
  });
}
