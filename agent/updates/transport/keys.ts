import { z } from 'zod';
import { DAY, duration, SECOND } from '../../../foundation/duration.ts';

export function isHttps(url: string): boolean {
  return URL.parse(url)?.protocol === 'https:';
}

/** Spread these into the schema of `updates`. The URL is never quoted back, because it may hold a secret. */
export const fetchKeys = {
  url: z
    .string()
    .check((context) => {
      const message = 'must be the address of a release file, starting with https://';
      if (!isHttps(context.value)) context.issues.push({ code: 'custom', message, input: undefined });
    })
    .optional()
    .describe('The `https://` address at which the agent looks for a release.'),
  every: duration(SECOND, 14 * DAY)
    .prefault('6h')
    .describe('How often the agent looks at `url`.'),
  ca: z
    .string()
    .min(1)
    .optional()
    .describe('A file with the certificates of a private authority for `url`, trusted in place of the public ones.'),
};
