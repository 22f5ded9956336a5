import { z } from 'zod';

export type Bytes = number;

const SIZE = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?)b?|b)$/;

/** Reads `500KB`, `2 GB` or `512MiB`. A bare number has no unit and is refused, except 0. */
export function parseBytes(text: string): Bytes | undefined {
  if (text === '0') return 0;
  const [, amount, prefix = ' ', binary] = SIZE.exec(text.trim().toLowerCase()) ?? [];
  return amount ? Math.round(Number(amount) * (binary ? 1024 : 1000) ** ' kmgt'.indexOf(prefix)) : undefined;
}

export function formatBytes(bytes: Bytes): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${['bytes', 'KB', 'MB', 'GB', 'TB'][power]}`;
}

/** A size as users type it, read into bytes. Give it a default with `.prefault('1GB')`. */
export function byteSize(least: Bytes = 0): z.ZodType<Bytes, unknown> {
  return z
    .unknown()
    .transform((typed, context) => {
      const bytes = typeof typed === 'string' || typed === 0 ? parseBytes(String(typed)) : undefined;
      if (bytes !== undefined && bytes >= least) return bytes;
      const message =
        bytes === undefined
          ? 'must be a size with its unit, such as 500KB, 200MB or 4GB'
          : `must be at least ${formatBytes(least)}`;
      context.issues.push({ code: 'custom', message, input: typed });
      return z.NEVER;
    })
    .meta({ typeName: 'size' });
}
