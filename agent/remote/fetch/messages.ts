import { z } from 'zod';

export const MOST_PAGE_BYTES = 180_000;

const text = (most: number) => z.string().max(most).optional();

/** The answer is one Brotli stream of CSV. `offset` and `crc` describe the part of it that the office already has. */
export const pageRequestSchema = z.object({
  transfer: z.string().max(64),
  query: z.object({ from: text(40), to: text(40), points: text(8000), summary: text(40) }),
  offset: z.int().min(0),
  crc: z.uint32(),
  bytes: z.int().min(1).max(MOST_PAGE_BYTES),
});

export const pageSchema = z.discriminatedUnion('state', [
  z.object({ state: z.enum(['more', 'last']), data: z.base64(), notes: z.array(z.string()).max(10).optional() }),
  /** `changed`: the stream no longer begins with what the office has, as when old readings were dropped meanwhile. */
  z.object({ state: z.enum(['preparing', 'busy', 'budget', 'changed']) }),
]);

export type PageRequest = z.infer<typeof pageRequestSchema>;
export type FetchQuery = PageRequest['query'];
export type Page = z.infer<typeof pageSchema>;
