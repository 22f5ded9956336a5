import type { z } from 'zod';
import { gatewaySchema } from '../../agent/config/gateway.ts';
import { monitorSchema } from '../../agent/monitors/section.ts';
import { BUS_SCHEMAS, deviceSchema, pointSchema } from '../../agent/polling/section.ts';
import { mqttSchema } from '../../agent/uplinks/mqtt/config.ts';
import { KINDS } from '../../models/detectors/kinds.ts';
import { sharedSettings } from '../../models/pipeline/training-settings.ts';
import { keyTable } from './key-table.ts';

const SECTIONS: readonly (readonly [title: string, schema: z.ZodType])[] = [
  ['`gateway`', gatewaySchema],
  ...Object.entries(BUS_SCHEMAS).map(([type, schema]) => [`\`buses.NAME\`, of type \`${type}\``, schema] as const),
  ['`devices.NAME`', deviceSchema],
  ['`devices.NAME.points.NAME`', pointSchema],
  ['`monitors.NAME`', monitorSchema],
  ['Settings of every kind that learns', sharedSettings],
  ...KINDS.map(({ name, settings }) => [`Settings of kind \`${name}\``, settings] as const),
  ['`uplinks.NAME`, of type `mqtt`', mqttSchema],
];

export function referencePage(): string {
  return [
    '# Configuration reference',
    'Every key, generated from the schemas by `npm run reference`. [Configuration](configuration.md) explains the file.',
    ...SECTIONS.flatMap(([title, schema]) => [`## ${title}`, keyTable(schema)]),
  ]
    .join('\n\n')
    .concat('\n');
}
