import { z } from 'zod';
import { type Bytes, byteSize } from '../../../foundation/byte-size.ts';
import { choice } from '../../../foundation/choice.ts';
import type { Milliseconds } from '../../../foundation/duration.ts';
import type { ConfigSource } from '../../config/source.ts';
import { budgetSchema } from '../meter.ts';
import { type Broker, brokerShape, readBroker } from '../mqtt/broker.ts';
import { telemetryShape } from '../telemetry/config.ts';

const id = z.string().regex(/^[^/+#\p{Cc}]{1,128}$/u, 'must be 1 to 128 characters, without "/", "+" or "#"');

export const sparkplugSchema = z.strictObject({
  type: choice(['sparkplug']).describe('Makes the gateway a Sparkplug B edge node, for a SCADA host.'),
  ...brokerShape,
  group: id.prefault('Picket').describe('The Sparkplug group id.'),
  node: id.optional().describe('The edge node id. By default the gateway id.'),
  primaryHost: id.optional().describe('The id of the SCADA host. While it is offline, data waits on the gateway.'),
  telemetry: telemetryShape.telemetry
    .unwrap()
    .prefault('raw')
    .describe('`raw` sends every change of a point, an interval such as `1m` one change in each, `off` no points.'),
  echo: z
    .boolean()
    .prefault(true)
    .describe('Counts events as delivered only once the broker has sent them back, which shows a denied topic.'),
  maxMessage: byteSize(500)
    .prefault('16KB')
    .describe('About the largest data message. A larger event goes without its evidence. Births cannot be split.'),
  budget: budgetSchema,
});

export interface SparkplugConfig extends Broker {
  readonly name: string;
  readonly type: 'sparkplug';
  readonly group: string;
  readonly node?: string;
  readonly primaryHost?: string;
  readonly telemetry?: 'raw' | Milliseconds;
  readonly echo: boolean;
  readonly maxMessage: Bytes;
  readonly budget?: Bytes;
}

export function readSparkplug(source: ConfigSource, name: string): SparkplugConfig | undefined {
  const path = ['uplinks', name];
  const settings = source.read(path, sparkplugSchema);
  return settings && readBroker(source, path, { ...settings, name });
}
