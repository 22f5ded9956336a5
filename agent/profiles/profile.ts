import { z } from 'zod';
import { choice } from '../../foundation/choice.ts';
import type { ConfigSource, Path } from '../config/source.ts';
import { isMapping, type Mapping } from '../config/tree.ts';

/** Keys that say where a device is, which a profile cannot know. */
const SITE_KEYS = ['bus', 'profile', 'only'];

export const profileSchema = z.strictObject({
  title: z.string().optional().describe('The maker, the model and what it measures.'),
  source: z.array(z.string()).optional().describe('The documents that the facts come from.'),
  status: z.string().optional().describe('How far the profile has been tested.'),
  notes: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe('What to set or check when commissioning.'),
  buses: z.array(z.string().trim().toLowerCase()).optional().describe('The types of bus that it suits.'),
  line: z
    .strictObject({
      baud: z.int().positive().optional().describe('The speed, in bits a second.'),
      dataBits: z.int().min(5).max(8).optional().describe('The data bits of each character.'),
      parity: choice(['none', 'even', 'odd']).optional().describe('The parity bit of each character.'),
      stopBits: z.int().min(1).max(2).optional().describe('The stop bits of each character.'),
    })
    .optional()
    .describe('The factory serial settings, as advice. They do not change the bus.'),
  device: z.unknown().optional().describe('Any keys of a device, its points included.'),
  points: z.unknown().optional().describe('In place of device, for a profile that holds only points.'),
});

export interface Profile extends Omit<z.output<typeof profileSchema>, 'device' | 'points'> {
  /** Unchecked, since the bus decides which keys a device has. */
  readonly device: Mapping;
  /** Where the device's keys stand in the file. */
  readonly devicePath: Path;
}

/** The profile, or undefined once its mistakes are recorded. */
export function readProfile(source: ConfigSource): Profile | undefined {
  const refuse = (path: Path, message: string): undefined => void source.reject(path, message);
  const about = source.read([], profileSchema);
  if (!about) return undefined;
  const [device, points] = [source.peek(['device']), source.peek(['points'])];
  if (device && points) return refuse(['points'], 'This profile has "device", so indent "points" to stand under it.');
  if (points) return { ...about, device: { points }, devicePath: [] };
  if (!isMapping(device)) return refuse(['device'], 'A profile needs "points:", or "device:" with its keys under it.');
  const siteKey = SITE_KEYS.find((key) => key in device);
  if (siteKey) return refuse(['device', siteKey], `"${siteKey}" belongs in the configuration, not in a profile.`);
  return { ...about, device, devicePath: ['device'] };
}
