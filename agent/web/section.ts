import { z } from 'zod';
import type { ConfigSource } from '../config/source.ts';

export interface WebConfig {
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly password?: string;
  readonly hosts: readonly string[];
  readonly tls?: { readonly cert: Buffer; readonly key: Buffer };
  /** Why the address is not the one that was asked for. */
  readonly restriction?: string;
}

const LOOPBACK = '127.0.0.1';
const PORT = 8710;
const ADDRESS = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i;

export const webSchema = z.strictObject({
  listen: z
    .string()
    .default(`${LOOPBACK}:${PORT}`)
    .describe('Address and port of the page. Any address but loopback needs `password`.'),
  password: z
    .string()
    .min(8)
    .optional()
    .describe('Asked of every client, except at `/healthz`. At least 8 characters.'),
  hosts: z
    .array(z.string().regex(/^[\w.-]+$/, 'must be a bare name, such as pump7.example.com'))
    .default([])
    .describe("Names that the page is opened by, other than `localhost` and the machine's own."),
  cert: z.string().optional().describe('A PEM certificate file. With `key`, the page is served over HTTPS only.'),
  key: z.string().optional().describe("The certificate's private key file."),
});

/** The `web` section. Undefined when it is off. */
export function readWeb(source: ConfigSource): WebConfig | undefined {
  const typed = source.peek(['web']);
  const isSwitch = typed !== undefined && typeof typed !== 'object';
  if (isSwitch && !source.read(['web'], z.boolean())) return undefined;
  const settings = typeof typed === 'object' ? source.read(['web'], webSchema) : webSchema.parse({});
  if (!settings) return undefined;
  const { listen, password, hosts, cert, key } = settings;
  const access = { password, hosts: hosts.map((name) => name.toLowerCase()), tls: readTls(source, cert, key) };

  // The address is never a reason not to start: after an unattended upgrade, nobody is there to mend it.
  const restrict = (port: number, restriction: string): WebConfig => {
    source.warn(['web', 'listen'], restriction);
    return { ...access, host: LOOPBACK, port, restriction };
  };
  const [, ipv6, name = LOOPBACK, digits] = ADDRESS.exec(listen.trim()) ?? [];
  const port = Number(digits);
  if (!(port < 65536)) {
    return restrict(PORT, `web.listen must be an address and a port. The page uses ${LOOPBACK}:${PORT} instead.`);
  }
  const host = (ipv6 ?? name).toLowerCase() || '0.0.0.0';
  if (password || /^(localhost|::1|127(\.\d{1,3}){3})$/.test(host)) {
    return { ...access, host: host === 'localhost' ? LOOPBACK : host, port };
  }
  return restrict(port, `The page is served on loopback only. Set web.password to serve it on ${listen}.`);
}

function readTls(source: ConfigSource, certFile?: string, keyFile?: string): WebConfig['tls'] {
  if (!certFile !== !keyFile) source.reject(['web'], 'For HTTPS, give both web.cert and web.key.');
  const cert = certFile && source.file(['web', 'cert'], certFile);
  const key = keyFile && source.file(['web', 'key'], keyFile);
  if (!cert || !key) return undefined;
  try {
    process.getBuiltinModule('node:tls').createSecureContext({ cert, key });
  } catch {
    source.reject(['web', 'cert'], 'web.cert and web.key must be a PEM certificate and its key, with no passphrase.');
  }
  return { cert, key };
}
