import { createHmac } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { formatDuration, HOUR, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { causeOfTlsError, type TlsFiles } from '../tls.ts';
import type { ContentType } from './template.ts';

/** How to reach whatever takes the posts. */
export interface Receiver {
  readonly url: URL;
  readonly secret?: Buffer;
  readonly headers: Readonly<Record<string, string>>;
  readonly contentType: ContentType;
  readonly timeout: Milliseconds;
  readonly tls?: TlsFiles;
}

export interface Post {
  /** The same at each attempt. */
  readonly id: string;
  readonly body: string;
}

/** `reason` is a clause about the receiver, and holds no secret. */
export type Answer =
  | { readonly kind: 'accepted' }
  /** This post may be to blame. */
  | { readonly kind: 'refused'; readonly reason: string }
  /** The receiver takes nothing now. */
  | { readonly kind: 'busy' | 'unreachable'; readonly reason: string; readonly wait?: Milliseconds };

const LONGEST_WAIT: Milliseconds = HOUR;
const MOST_REPLY_BYTES = 16_384;
const BUSY_STATUSES = [401, 408, 429, 502, 503, 504];

const NAME_NOT_FOUND = 'its name was not found. Check "url" and DNS';
const CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'nothing is listening there. Check "url"',
  ECONNRESET: 'the connection was reset',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'the network is down',
  ENOTFOUND: NAME_NOT_FOUND,
  EAI_AGAIN: NAME_NOT_FOUND,
};

/** Standard Webhooks 1.0.0, symmetric scheme. */
export function signature(key: Buffer, { id, body }: Post, seconds: number): string {
  return `v1,${createHmac('sha256', key).update(`${id}.${seconds}.${body}`).digest('base64')}`;
}

/** A date is measured against the receiver's own clock where it gives one, since a gateway's may be wrong. */
export function retryAfter({ 'retry-after': text, date }: IncomingMessage['headers']): Milliseconds | undefined {
  if (!text) return undefined;
  const now = Date.parse(date ?? '') || Date.now();
  const wait = /^\d+(\.\d+)?$/.test(text) ? Number(text) * SECOND : Date.parse(text) - now;
  return Number.isNaN(wait) ? undefined : Math.min(LONGEST_WAIT, Math.max(0, wait));
}

/** Posts once, and knows nothing of journals or retries. */
export async function post(
  receiver: Receiver,
  message: Post,
  { signal, onBytes }: { signal?: AbortSignal; onBytes?: (sent: number, received: number) => void } = {},
): Promise<Answer> {
  const { url, timeout, tls } = receiver;
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const { promise, resolve } = Promise.withResolvers<Answer>();
  let answer: Answer | undefined;
  let deadline: NodeJS.Timeout | undefined;
  try {
    const outgoing = request(url, { method: 'POST', headers: headersFor(receiver, message), signal, ...tls });
    deadline = setTimeout(() => {
      answer ??= { kind: 'unreachable', reason: `it gave no answer within ${formatDuration(timeout)}` };
      outgoing.destroy();
    }, timeout);
    outgoing.on('socket', (socket) => {
      // A kept-alive socket has carried earlier posts.
      const [sent, received] = outgoing.reusedSocket ? [socket.bytesWritten, socket.bytesRead] : [0, 0];
      outgoing.on('close', () => onBytes?.((socket.bytesWritten || sent) - sent, socket.bytesRead - received));
    });
    outgoing.on('response', (reply) => {
      answer = judge(reply);
      // The text is never shown, since it may repeat the URL. It is read only so that the connection can be kept.
      let bytes = 0;
      reply.on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > MOST_REPLY_BYTES) outgoing.destroy();
      });
    });
    outgoing.on('error', (error) => {
      answer ??= failure(error);
    });
    outgoing.on('close', () => resolve(answer ?? { kind: 'unreachable', reason: 'it hung up' }));
    outgoing.end(message.body);
    return await promise;
  } catch (error) {
    return failure(error as Error);
  } finally {
    clearTimeout(deadline);
  }
}

function headersFor({ headers, contentType, secret }: Receiver, message: Post): Record<string, string> {
  const seconds = Math.floor(Date.now() / SECOND);
  return {
    'user-agent': 'Picket',
    ...headers,
    'content-type': contentType === 'text/plain' ? 'text/plain; charset=utf-8' : contentType,
    'idempotency-key': message.id,
    'webhook-id': message.id,
    'webhook-timestamp': String(seconds),
    ...(secret && { 'webhook-signature': signature(secret, message, seconds) }),
  };
}

function judge({ statusCode: status = 0, headers }: IncomingMessage): Answer {
  if (status >= 200 && status < 300) return { kind: 'accepted' };
  const reason = `it answers HTTP ${status}`;
  const wait = retryAfter(headers);
  if (status < 400) return { kind: 'busy', wait, reason: `${reason}, a redirect. Put the final address in "url"` };
  if (status === 401) return { kind: 'busy', wait, reason: `${reason}. Check "secret", "headers" and the clock` };
  if (wait || BUSY_STATUSES.includes(status)) return { kind: 'busy', wait, reason };
  return { kind: 'refused', reason };
}

/** The error's message is never shown: it may quote what was sent. */
function failure(error: NodeJS.ErrnoException): Answer {
  const { code = 'no cause given' } = error;
  return { kind: 'unreachable', reason: CAUSES[code] ?? causeOfTlsError(error) ?? `the request failed (${code})` };
}
