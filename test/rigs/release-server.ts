import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { makeCertificate } from './mosquitto.ts';
import { scratchFolder } from './picket.ts';

/** An HTTPS server with one file, which may be replaced. It ends with the test. */
export async function startReleaseServer(file: Buffer, certify = (folder: string) => makeCertificate(folder, 'web')) {
  const folder = scratchFolder();
  certify(folder);
  const [cert, key] = ['web.crt', 'web.key'].map((name) => readFileSync(join(folder, name)));
  const web = {
    file,
    ca: cert,
    caFile: join(folder, 'web.crt'),
    port: 0,
    url: '',
    ranges: true,
    /** A longer answer is cut off here. */
    mostBytes: Infinity,
    sent: 0,
    requests: [] as { url?: string; login?: string; status: number }[],
    onCut() {},
  };
  const server = createServer({ cert, key }, ({ url, headers }, response) => {
    const etag = `"${createHash('sha256').update(web.file).digest('hex').slice(0, 16)}"`;
    const isRanged = web.ranges && (headers['if-range'] ?? etag) === etag;
    const range = isRanged ? /(\d+)-(\d+)?/.exec(headers.range ?? '') : null;
    const status = headers['if-none-match'] === etag ? 304 : range ? 206 : 200;
    web.requests.push({ url, login: headers.authorization, status });
    if (status === 304) return void response.writeHead(304).end();
    const start = range ? Number(range[1]) : 0;
    const body = web.file.subarray(start, range?.[2] ? Number(range[2]) + 1 : undefined);
    if (range) response.setHeader('content-range', `bytes ${start}-${start + body.length - 1}/${web.file.length}`);
    response.writeHead(status, { etag, 'content-length': body.length });
    web.sent += Math.min(body.length, web.mostBytes);
    if (body.length <= web.mostBytes) return void response.end(body);
    response.write(body.subarray(0, web.mostBytes), () => response.socket?.end());
    web.onCut();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  web.port = (server.address() as AddressInfo).port;
  web.url = `https://localhost:${web.port}/latest.release`;
  return web;
}
