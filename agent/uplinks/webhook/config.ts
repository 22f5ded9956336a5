import { z } from 'zod';
import { choice } from '../../../foundation/choice.ts';
import { duration, MINUTE } from '../../../foundation/duration.ts';
import { PRIORITIES, type Priority } from '../../alarms/event.ts';
import type { ConfigSource, Path } from '../../config/source.ts';
import { readTls, tlsShape } from '../tls.ts';
import type { Receiver } from './sender.ts';
import { CONTENT_TYPES, checkTemplate, FIELDS } from './template.ts';

/** The least that Standard Webhooks allows. */
const LEAST_KEY_BYTES = 24;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e]*$/;
const OWN_HEADERS = /^(content-(type|length)|transfer-encoding|idempotency-key|webhook-(id|timestamp|signature))$/i;

/** Neither the URL nor the secret is quoted back. */
function unquoted<Value>(parse: (text: string) => Value | undefined, message: string): z.ZodType<Value, string> {
  return z.string().transform((text, context) => {
    const value = parse(text.trim());
    if (value !== undefined) return value;
    context.issues.push({ code: 'custom', message, input: undefined });
    return z.NEVER;
  });
}

function parseUrl(text: string): URL | undefined {
  const url = URL.parse(text);
  // An unescaped "/" in a password ends the host early, and would put part of the login in the logs.
  const hasLogin = /^[^/]*\/\/[^/]*(@|:[^/]*\/[^/?]*@)/.test(text);
  return url && /^https?:$/.test(url.protocol) && !hasLogin ? url : undefined;
}

function parseSecret(text: string): Buffer | undefined {
  const encoded = text.replace(/^whsec_/, '');
  const key = Buffer.from(encoded, 'base64');
  return /^[A-Za-z0-9+/]+=*$/.test(encoded) && key.length >= LEAST_KEY_BYTES ? key : undefined;
}

export const webhookSchema = z.strictObject({
  type: choice(['webhook']).describe('Posts each event to a URL.'),
  url: unquoted(parseUrl, 'must look like https://host/path. Give a login as an Authorization header').describe(
    'Where to post. Only its host and port appear in logs and status.',
  ),
  allowHttp: z.boolean().default(false).describe('Allows plain `http://` to another machine.'),
  secret: unquoted(parseSecret, 'must be at least 24 bytes in base64. Make one with: openssl rand -base64 32')
    .optional()
    .describe('Signs each request as Standard Webhooks does. Base64, with or without `whsec_` before it.'),
  headers: z.record(z.string(), z.string()).default({}).describe('More request headers, such as `Authorization`.'),
  minPriority: choice(PRIORITIES)
    .optional()
    .describe(
      'Sends only events of at least this priority, which includes their clears. By default all are sent, but never those of a held alarm.',
    ),
  body: z
    .string()
    .min(1)
    .optional()
    .describe(`A template for the body, in place of the event. Write \`{{field}}\` for: ${FIELDS.join(', ')}.`),
  contentType: choice(CONTENT_TYPES)
    .default('application/json')
    .describe('What `body` is. Fields are escaped to suit.'),
  ...tlsShape,
  timeout: duration(100, 10 * MINUTE)
    .prefault('30s')
    .describe('How long one request may take, from connecting to the answer.'),
});

export interface WebhookConfig extends Receiver {
  readonly name: string;
  readonly type: 'webhook';
  readonly minPriority?: Priority;
  readonly body?: string;
}

export function readWebhook(
  source: ConfigSource,
  name: string,
  path: Path = ['uplinks', name],
): WebhookConfig | undefined {
  const settings = source.read(path, webhookSchema);
  if (!settings) return undefined;
  const { url, allowHttp, headers, body, contentType } = settings;
  if (url.protocol === 'http:' && !allowHttp && !LOOPBACK.test(url.hostname)) {
    const advice = 'Use https://, or set "allowHttp: true" on a network that you trust.';
    source.reject(
      [...path, 'url'],
      `${path.length > 0 ? `Uplink "${name}"` : 'The webhook'} would send alarms and tokens unencrypted. ${advice}`,
    );
  }
  for (const [header, value] of Object.entries(headers)) {
    const reject = (message: string): void => source.reject([...path, 'headers', header], message);
    if (!HEADER_NAME.test(header)) reject('A header name may hold no space or colon. Write "Name: value".');
    else if (OWN_HEADERS.test(header)) reject(`Picket sets the header ${header} itself. Remove it.`);
    else if (!HEADER_VALUE.test(value)) reject(`The header ${header} must be one line of ASCII text.`);
  }
  if (body) source.attempt([...path, 'body'], () => checkTemplate(body, contentType));
  else if (contentType !== 'application/json') {
    source.reject([...path, 'contentType'], `Events are JSON. To send ${contentType}, add a "body" template.`);
  }
  const { ca, cert, key, ...rest } = settings;
  const tls = readTls(source, path, { ca, cert, key }, url.protocol === 'https:');
  return tls && { name, ...rest, tls };
}
