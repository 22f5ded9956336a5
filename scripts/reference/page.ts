import type { z } from 'zod';
import { gatewaySchema } from '../../agent/config/gateway.ts';
import { derivedSchema } from '../../agent/derived/section.ts';
import { modbusServerSchema } from '../../agent/modbus-server/section.ts';
import { monitorSchema } from '../../agent/monitors/section.ts';
import { deviceSchema, pointSchema } from '../../agent/polling/device-section.ts';
import type { Driver } from '../../agent/polling/driver.ts';
import { DRIVERS } from '../../agent/polling/drivers.ts';
import { profileSchema } from '../../agent/profiles/profile.ts';
import { updatesSchema } from '../../agent/updates/site.ts';
import { UPLINK_SCHEMAS } from '../../agent/uplinks/section.ts';
import { webSchema } from '../../agent/web/section.ts';
import { wellSchema } from '../../agent/wet-well/section.ts';
import { KINDS } from '../../models/detectors/kinds.ts';
import { sharedSettings } from '../../models/pipeline/training-settings.ts';
import { keyTable } from './key-table.ts';

type Section = readonly [title: string, schema: z.ZodType];

function driverSections(driver: Driver): Section[] {
  const types = Object.keys(driver.busSchemas)
    .map((type) => `\`${type}\``)
    .join(', ');
  return [
    ...Object.entries(driver.busSchemas).map(
      ([type, schema]): Section => [`\`buses.NAME\`, of type \`${type}\``, schema],
    ),
    [`More keys of a device on ${types}`, driver.deviceSchema],
    [`More keys of a point on ${types}`, driver.pointSchema],
  ];
}

const SECTIONS: readonly Section[] = [
  ['`gateway`', gatewaySchema],
  ['`devices.NAME`', deviceSchema],
  ['`devices.NAME.points.NAME`', pointSchema],
  ...DRIVERS.flatMap(driverSections),
  ['A profile', profileSchema],
  ['`derived.NAME`', derivedSchema],
  ['`monitors.NAME`', monitorSchema],
  ['`monitors.NAME`, of kind `wet-well`', wellSchema],
  ['Settings of every kind that learns', sharedSettings],
  ...KINDS.map(({ name, settings }) => [`Settings of kind \`${name}\``, settings] as const),
  ...Object.entries(UPLINK_SCHEMAS).map(([type, schema]): Section => [`\`uplinks.NAME\`, of type \`${type}\``, schema]),
  ['`updates`', updatesSchema],
  ['`modbusServer`', modbusServerSchema],
  ['`web`', webSchema],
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
