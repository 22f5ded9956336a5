// What keeps another site's page, open in the technician's browser, from reading or acting.
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { Refusal } from './refusal.ts';

const MOST_BODY_BYTES = 16 << 10;

/** Against DNS rebinding, which needs a name that a stranger controls. Any port passes, for the sake of tunnels. */
export function checkHost({ headers }: IncomingMessage, hosts: readonly string[]): void {
  const name = (headers.host ?? '').toLowerCase().replace(/\.?(:\d+)?$/, '');
  const own = hostname().toLowerCase();
  const names = ['localhost', own, `${own.split('.')[0]}.local`, ...hosts];
  if (isIP(name.replace(/^\[(.*)\]$/, '$1')) || names.includes(name)) return;
  throw new Refusal(421, 'This gateway does not go by that name. Use its address, or add the name to web.hosts.');
}

/** Another site may link to the page, and do nothing else. Clients that are not browsers send neither header. */
export function checkSite({ method, headers }: IncomingMessage, path: string, hosts: readonly string[]): void {
  const { origin, host, 'sec-fetch-site': site } = headers;
  if (path === '/' && method === 'GET') return;
  // Browsers send Sec-Fetch-Site only to HTTPS and loopback. A proxy may have replaced Host.
  const from = URL.parse(origin ?? '');
  const isOwnOrigin = !origin || (from && (from.host === host?.toLowerCase() || hosts.includes(from.host)));
  if (site ? site === 'same-origin' || site === 'none' : isOwnOrigin) return;
  throw new Refusal(403, 'Requests from other sites are refused.');
}

export async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > MOST_BODY_BYTES) throw new Refusal(413, 'The body is larger than 16 KiB.');
  }
  return Buffer.concat(chunks).toString();
}

/** No form can send this type, and another site's script needs a preflight, which is never granted. */
export async function readJson(request: IncomingMessage): Promise<unknown> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new Refusal(415, 'Send JSON, with Content-Type: application/json.');
  }
  const text = await readBody(request);
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(400, 'The body is not valid JSON.');
  }
}
