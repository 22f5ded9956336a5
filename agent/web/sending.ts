import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGzip, gzip } from 'node:zlib';
import type { Reply } from './route.ts';
import { contentPolicy } from './static-files.ts';

export type Answer = Reply & { readonly headers?: OutgoingHttpHeaders };

const LEAST_COMPRESSED_BYTES = 1000;
/** For a CSV download, the default level of 6 takes three times as long to save an eighth of the bytes. */
const STREAM_LEVEL = 4;
const SAFE_HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': contentPolicy(),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  vary: 'accept-encoding',
};

/** A body that is sent to several clients is compressed once. */
const compressed = new WeakMap<Buffer, Promise<Buffer>>();

function compress(body: string | Buffer): Promise<Buffer> {
  if (typeof body === 'string') return promisify(gzip)(body);
  const bytes = compressed.get(body) ?? promisify(gzip)(body);
  compressed.set(body, bytes);
  return bytes;
}

/** Compresses on the thread pool. A stream that fails cuts the connection, so a part is never taken for the whole. */
export async function send(request: IncomingMessage, response: ServerResponse, answer: Answer): Promise<void> {
  const { status = 200 } = answer;
  const { type, body, fileName } =
    'json' in answer ? { type: 'application/json', body: JSON.stringify(answer.json), fileName: '' } : answer;
  const headers: OutgoingHttpHeaders = { ...SAFE_HEADERS, 'content-type': type, ...answer.headers };
  if (fileName) headers['content-disposition'] = `attachment; filename="${fileName.replace(/[^\w.-]/g, '_')}"`;
  // The rest of a refused body is not worth reading.
  if (request.method === 'POST' && !request.complete) headers.connection = 'close';
  if (status === 200 && headers.etag && headers.etag === request.headers['if-none-match']) {
    return void response.writeHead(304, headers).end();
  }
  const isStream = body instanceof Readable;
  const isWorthIt = isStream || body.length >= LEAST_COMPRESSED_BYTES;
  const compresses = isWorthIt && /\bgzip\b(?!; ?q=0(\.0*)?(,|$))/.test(request.headers['accept-encoding'] ?? '');
  if (compresses) headers['content-encoding'] = 'gzip';
  if (!isStream) {
    const bytes = compresses ? await compress(body) : body;
    return void response.writeHead(status, { ...headers, 'content-length': Buffer.byteLength(bytes) }).end(bytes);
  }
  response.writeHead(status, headers);
  if (request.method !== 'HEAD')
    return pipeline([body, ...(compresses ? [createGzip({ level: STREAM_LEVEL })] : []), response]);
  body.destroy();
  response.end();
}
