import { z } from 'zod';
import type { Bytes } from '../../../foundation/byte-size.ts';
import { choice } from '../../../foundation/choice.ts';
import { DAY, duration, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { ConfigSource } from '../../config/source.ts';
import { budgetSchema } from '../meter.ts';
import { type TelemetrySettings, telemetryShape } from '../telemetry/config.ts';
import { type Broker, brokerShape, readBroker } from './broker.ts';

export const mqttSchema = z.strictObject({
  type: choice(['mqtt']).describe('Sends events, and readings if asked, to an MQTT broker.'),
  ...brokerShape,
  ...telemetryShape,
  budget: budgetSchema,
  heartbeat: duration(SECOND, DAY).prefault('1h').describe('How often the status is sent while nothing changes.'),
});

export interface MqttConfig extends Broker, TelemetrySettings {
  readonly name: string;
  readonly type: 'mqtt';
  readonly budget?: Bytes;
  readonly heartbeat: Milliseconds;
}

export function readMqtt(source: ConfigSource, name: string): MqttConfig | undefined {
  const path = ['uplinks', name];
  const settings = source.read(path, mqttSchema);
  return settings && readBroker(source, path, { ...settings, name });
}
