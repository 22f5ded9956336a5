import { z } from 'zod';
import type { Bytes } from '../../../foundation/byte-size.ts';
import { duration, HOUR, MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { ConfigSource, Path } from '../../config/source.ts';
import { readTls, type TlsFiles, tlsShape } from '../tls.ts';

/** The URL is never quoted back, because it may hold a password. */
const brokerUrl = z.string().transform((text, context) => {
  const address = parseBrokerUrl(text);
  if (address) return address;
  const message =
    'must look like mqtt://host:1883 or mqtts://host:8883, with nothing after the port. ' +
    'Give a login under "username" and "password"';
  context.issues.push({ code: 'custom', message, input: undefined });
  return z.NEVER;
});

/** Spread these into the schema of an uplink that talks to a broker. */
export const brokerShape = {
  url: brokerUrl.describe('The broker: `mqtt://host:1883`, or `mqtts://host:8883` for TLS.'),
  username: z.string().optional().describe('The user name that the broker expects.'),
  password: z.string().optional().describe('The password. Take it from the environment or from a file.'),
  ...tlsShape,
  protocol: z
    .preprocess((typed) => (typed === 5 || typed === '5.0' ? '5' : typed), z.enum(['5', '3.1.1']))
    .prefault('5')
    .describe('The MQTT version. With `3.1.1` a message that the broker denies looks delivered.'),
  clientId: z
    .string()
    .min(1)
    .optional()
    .describe('The MQTT client id. By default `picket-<gateway id>-<uplink name>`.'),
  keepalive: duration(SECOND, 18 * HOUR)
    .prefault('4m')
    .describe('How long an idle link stays quiet before it is tested with a ping.'),
  timeout: duration(100, 10 * MINUTE)
    .prefault('20s')
    .describe('How long to wait for a connection or an acknowledgement before connecting afresh.'),
};

type BrokerSettings = z.output<z.ZodObject<typeof brokerShape>>;

/** How to reach a broker. */
export interface Broker {
  readonly host: string;
  readonly port: number;
  readonly secure: boolean;
  readonly username?: string;
  readonly password?: string;
  readonly tls?: TlsFiles;
  readonly protocol: '5' | '3.1.1';
  readonly clientId?: string;
  readonly keepalive: Milliseconds;
  readonly timeout: Milliseconds;
  /** The largest message to take, where that is more than a gateway does. */
  readonly mostIncoming?: Bytes;
}

/** Whether each scheme means TLS. `tcp` and `ssl` are how the Paho clients spell them. */
const SECURE: Readonly<Record<string, boolean>> = { 'mqtt:': false, 'mqtts:': true, 'tcp:': false, 'ssl:': true };

/** Turns the keys of `brokerShape` into a broker, and passes the other settings on. Undefined after a mistake. */
export function readBroker<Settings extends BrokerSettings>(
  source: ConfigSource,
  path: Path,
  settings: Settings,
): (Broker & Omit<Settings, keyof BrokerSettings>) | undefined {
  const { url, username = url.username, password = url.password, ca, cert, key, ...others } = settings;
  const { protocol, clientId, keepalive, timeout, ...rest } = others;
  const tls = readTls(source, path, { ca, cert, key }, url.secure);
  const broker: Broker = { ...url, username, password, tls, protocol, clientId, keepalive, timeout };
  return tls && { ...(rest as Omit<Settings, keyof BrokerSettings>), ...broker };
}

type Address = Pick<Broker, 'host' | 'port' | 'secure' | 'username' | 'password'>;

export function parseBrokerUrl(text: string): Address | undefined {
  try {
    const url = new URL(text);
    const secure = SECURE[url.protocol];
    // An unescaped / ? or # in a password ends the host early, and would put part of the login in the logs.
    const hasTail = url.pathname.length > 1 || url.search !== '' || url.hash !== '';
    if (secure === undefined || url.hostname === '' || url.port === '0' || hasTail) return undefined;
    return {
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: Number(url.port || (secure ? 8883 : 1883)),
      secure,
      username: decodeURIComponent(url.username) || undefined,
      password: decodeURIComponent(url.password) || undefined,
    };
  } catch {
    return undefined;
  }
}
