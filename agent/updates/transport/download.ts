import { createHash } from 'node:crypto';
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bytes } from '../../../foundation/byte-size.ts';
import { MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { InputError, OperationError } from '../../../foundation/errors.ts';
import { systemReason } from '../../../foundation/files.ts';
import { retryDelay } from '../../uplinks/back-off.ts';
import { causeOfTlsError } from '../../uplinks/tls.ts';
import { MOST_HEAD_BYTES } from '../release-head.ts';
import type { PartialRelease } from './partial-release.ts';
import type { WebServer } from './web-server.ts';

/** A download that has begun waits this long for the link to return. */
const PATIENCE: Milliseconds = 5 * MINUTE;

/** What the server has at the URL. */
export interface Published {
  readonly head: Buffer;
  /** A hash of the head, which holds the signed hashes of the rest. */
  readonly key: string;
  readonly size?: Bytes;
  readonly etag?: string;
  readonly modified?: string;
  readonly isVerified: boolean;
}

export interface DownloadPlan {
  /** Throws to refuse, and gives nothing to pass. Asked again if the file changes on the way. */
  admit(published: Published): PartialRelease | undefined;
  /** Nothing is fetched while the server still has this. */
  readonly unless?: Published;
  readonly onProgress?: (length: Bytes, size: Bytes) => void;
  readonly signal?: AbortSignal;
}

/** Fetches the head, and the rest only if that is admitted. Undefined if there is nothing to fetch. */
export async function download(server: WebServer, plan: DownloadPlan): Promise<PartialRelease | undefined> {
  let published: Published | undefined;
  let partial: PartialRelease | undefined;
  let furthest = 0;
  let movedAt = performance.now();

  function headers(): OutgoingHttpHeaders {
    if (!partial || !published) return { range: `bytes=0-${MOST_HEAD_BYTES - 1}`, ...conditions(plan.unless, server) };
    // If-Range takes no weak tag.
    const validator = published.etag?.startsWith('"') ? published.etag : published.modified;
    return { range: `bytes=${partial.length}-`, ...(validator && { 'if-range': validator }) };
  }

  /** False if the file is not wanted. */
  async function read(response: IncomingMessage): Promise<boolean> {
    if (response.statusCode === 304 && plan.unless) return false;
    let { offset, size } = extentOf(response, server);
    if (offset !== 0 && offset !== partial?.length) throw new OperationError(`${server.host} sent the wrong range.`);
    const pieces: AsyncIterator<Buffer> = response[Symbol.asyncIterator]();
    // From a server that ignores Range, or whose file has changed, this is the head again.
    if (offset === 0) {
      const start = await readAtLeast(pieces, MOST_HEAD_BYTES);
      const head = start.subarray(0, MOST_HEAD_BYTES);
      const { etag, 'last-modified': modified } = response.headers;
      const key = createHash('sha256').update(head).digest('hex');
      published = { head, key, size, etag, modified, isVerified: server.isVerified };
      partial = plan.admit(published);
      partial?.add(0, start);
      offset = start.length;
    }
    while (partial && !partial.isComplete) {
      const { done, value } = await pieces.next();
      if (done) break;
      partial.add(offset, value);
      offset += value.length;
      plan.onProgress?.(partial.length, partial.size);
    }
    return partial !== undefined;
  }

  while (!partial?.isComplete) {
    let response: IncomingMessage | undefined;
    let failure: Error | undefined;
    try {
      response = await server.get(headers);
      if (!(await read(response))) return undefined;
    } catch (error) {
      if (error instanceof InputError || error instanceof OperationError) throw error;
      failure = error as Error;
    } finally {
      response?.destroy();
    }
    const length = partial?.length ?? 0;
    const hasMoved = length > furthest;
    if (hasMoved) [furthest, movedAt] = [length, performance.now()];
    if (partial?.isComplete || (hasMoved && !failure)) continue;
    const outage = performance.now() - movedAt;
    // Only a lost link mends itself. A full disk names a path.
    if (!partial || !failure || 'path' in failure || outage > PATIENCE) {
      const cause = failure ? (causeOfTlsError(failure) ?? systemReason(failure)) : 'its file ends early or changed';
      throw new OperationError(`Cannot download the release from ${server.host}: ${cause}.`);
    }
    await sleep(retryDelay(3 * outage), undefined, { signal: plan.signal });
  }
  return partial;
}

/** What an unchecked server said must not hide a release that the real one has. */
function conditions(seen: Published | undefined, server: WebServer): OutgoingHttpHeaders {
  if (!seen || seen.isVerified !== server.isVerified) return {};
  if (seen.etag) return { 'if-none-match': seen.etag };
  return seen.modified ? { 'if-modified-since': seen.modified } : {};
}

function extentOf({ statusCode = 0, headers }: IncomingMessage, server: WebServer): { offset: Bytes; size?: Bytes } {
  if (statusCode === 200) return { offset: 0, size: Number(headers['content-length']) || undefined };
  if (statusCode === 206) {
    const [, offset, size] = /^bytes (\d+)-\d+\/(\d+)?/i.exec(headers['content-range'] ?? '') ?? [];
    return { offset: Number(offset), size: Number(size) || undefined };
  }
  if (statusCode >= 500) throw new Error(`it answered with status ${statusCode}`);
  const advice = server.isVerified
    ? 'Check the URL'
    : "Any login or query in the URL was withheld, because the certificate's dates do not fit the clock. Set the clock";
  throw new OperationError(`${server.host} answered with status ${statusCode} in place of a release. ${advice}.`);
}

async function readAtLeast(pieces: AsyncIterator<Buffer>, length: Bytes): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  while (bytes.length < length) {
    const { done, value } = await pieces.next();
    if (done) break;
    bytes = Buffer.concat([bytes, value]);
  }
  return bytes;
}
