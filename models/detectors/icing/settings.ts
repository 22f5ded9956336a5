import { z } from 'zod';

export const MOST_CURVE_POINTS = 1000;

const column = z.string().min(1).optional();

const curveSchema = z
  .array(z.tuple([z.number().min(0).max(60), z.number()]), {
    error: 'expected pairs of wind speed and power, as in [[3, 0], [8, 900], [13, 2000]]',
  })
  .min(3)
  .max(MOST_CURVE_POINTS)
  .refine((pairs) => new Set(pairs.map(([wind]) => wind)).size === pairs.length, 'a wind speed is given twice')
  .refine((pairs) => pairs.some(([, power]) => power > 0), 'no power is above 0');

export const settings = z.strictObject({
  wind: column.describe('The input that holds wind speed in m/s. By default, found by its name.'),
  power: column.describe('The input that holds active power. By default, found by its name.'),
  temperature: column.describe('The input that holds air temperature in °C. By default, found by its name.'),
  status: column.describe("The input that holds the controller's status code. By default, found by its name."),
  curtailment: column.describe(
    'The input that is non-zero while output is curtailed or, if named as a limit or setpoint, holds the power limit.',
  ),
  heating: column.describe('The input that is non-zero while the blades are heated. By default, found by its name.'),
  normalStatus: z.number().optional().describe('The status of normal operation. By default, the commonest under load.'),
  iceStatus: z.number().optional().describe('The status with which the controller stops the turbine for ice.'),
  elevation: z.number().min(-500).max(6000).default(0).describe('Height of the hub above sea level, in metres.'),
  icingBelow: z.number().min(-10).max(10).default(0).describe('An alarm can start only below this many °C.'),
  referenceAbove: z.number().default(3).describe('The reference curve is learnt from production above this many °C.'),
  band: z
    .number()
    .positive()
    .optional()
    .describe(
      'Widens the P10 to P90 band by this factor; 1 is the published rule. By default, fitted to warm weather.',
    ),
  curve: curveSchema
    .optional()
    .describe('A power curve at 1.225 kg/m³ to use as the reference: pairs of wind speed and power, or a CSV file.'),
});

export type Settings = z.infer<typeof settings> & { readonly falseAlarmsPerMonth?: number };
