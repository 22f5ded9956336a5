import { z } from 'zod';
import { choice } from '../../../foundation/choice.ts';
import { duration, HOUR, MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { ConfigSource } from '../../config/source.ts';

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

export const mqttSchema = z.strictObject({
  type: choice(['mqtt']).describe('Sends events to an MQTT 5 broker.'),
  url: brokerUrl.describe('The broker: `mqtt://host:1883`, or `mqtts://host:8883` for TLS.'),
  username: z.string().optional().describe('The user name that the broker expects.'),
  password: z.string().optional().describe('The password. Take it from the environment or from a file.'),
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
});

/** How to reach a broker. */
export interface Broker {
  readonly host: string;
  readonly port: number;
  readonly secure: boolean;
  readonly username?: string;
  readonly password?: string;
  readonly clientId?: string;
  readonly keepalive: Milliseconds;
  readonly timeout: Milliseconds;
}

export interface MqttConfig extends Broker {
  readonly name: string;
  readonly type: 'mqtt';
}

/** Whether each scheme means TLS. `tcp` and `ssl` are how the Paho clients spell them. */
const SECURE: Readonly<Record<string, boolean>> = { 'mqtt:': false, 'mqtts:': true, 'tcp:': false, 'ssl:': true };

export function readMqtt(source: ConfigSource, name: string): MqttConfig | undefined {
  const settings = source.read(['uplinks', name], mqttSchema);
  if (!settings) return undefined;
  const { url, username = url.username, password = url.password, ...rest } = settings;
  return { name, ...url, ...rest, username, password };
}

type Address = Pick<Broker, 'host' | 'port' | 'secure' | 'username' | 'password'>;

function parseBrokerUrl(text: string): Address | undefined {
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
