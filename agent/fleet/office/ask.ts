import { randomBytes } from 'node:crypto';
import { formatDuration, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { InputError, OperationError } from '../../../foundation/errors.ts';
import type { Cancel } from '../../clock.ts';
import { parseObject, type RefusalCode } from '../../remote/requests.ts';
import type { Office } from './office.ts';
import { printableLines } from './terminal-text.ts';

export interface AskOptions {
  /** 30 s by default. */
  readonly timeout?: Milliseconds;
}

/** The gateway answered with an error. */
export class Refusal extends OperationError {
  readonly #code: unknown;

  constructor(message: string, code?: unknown) {
    super(message);
    this.#code = code;
  }

  is(code: RefusalCode): boolean {
    return this.#code === code;
  }
}
/** The request may or may not have reached the gateway. */
export class NoAnswer extends OperationError {}

const FIRST_PAUSE: Milliseconds = 2 * SECOND;

/** Whether it can stand for one gateway in a topic. */
export const isGatewayId = (text: string): boolean => /^[^/+#\0]+$/.test(text);

export function checkGatewayId(gateway: string): void {
  if (!isGatewayId(gateway)) throw new InputError(`"${gateway}" is not a gateway's id. Name one gateway.`);
}

/** Repeats the very same bytes until they are answered. The gateway knows a repeat, and does the work once. */
export async function ask(
  office: Office,
  gateway: string,
  fields: object,
  { timeout = 30 * SECOND }: AskOptions = {},
): Promise<unknown> {
  checkGatewayId(gateway);
  const topic = (leaf: string): string => `picket/${gateway}/${leaf}`;
  const id = randomBytes(9).toString('base64url');
  const message = { topic: topic('commands'), payload: JSON.stringify({ ...fields, id }) };
  const { promise: answer, resolve, reject } = Promise.withResolvers<unknown>();
  const subscriptions: Promise<Cancel>[] = [];
  let advice = 'Check its id, and that it uses this broker';
  let reminder: NodeJS.Timeout | undefined;
  let isOver = false;

  function hearReply(payload: Buffer, _topic: string, retained: boolean): void {
    const reply = !retained && payload.includes(id) ? parseObject(payload) : undefined;
    if (reply?.id !== id) return;
    if (typeof reply.error !== 'string') resolve(reply.result);
    else reject(new Refusal(`Gateway "${gateway}" refused: ${printableLines(reply.error.slice(0, 2000))}`, reply.code));
  }

  function hearStatus(payload: Buffer): void {
    const status = parseObject(payload);
    if (status?.online === false) reject(new NoAnswer(`Gateway "${gateway}" is offline. Try again when it is back.`));
    else if (status?.heartbeat) advice = 'Its link may be slow or down, or the broker may deny its commands or replies';
    else if (status) advice = 'Its version takes no requests. Send it a newer release';
  }

  async function send(pause: Milliseconds): Promise<void> {
    if (isOver) return;
    await office.publish(message);
    if (isOver) return;
    reminder = setTimeout(() => {
      if (pause === FIRST_PAUSE) follow('status', hearStatus).catch(() => {});
      send(2 * pause).catch(reject);
    }, pause);
  }

  function follow(leaf: string, listener: typeof hearReply): Promise<Cancel> {
    const subscription = office.subscribe(topic(leaf), listener, { awaitRetained: false });
    subscriptions.push(subscription);
    return subscription;
  }

  const patience = setTimeout(() => {
    const cause = office.isConnected ? advice : `The link to the broker at ${office.address} is down`;
    reject(new NoAnswer(`Gateway "${gateway}" gave no answer in ${formatDuration(timeout)}. ${cause}.`));
  }, timeout).unref();
  follow('replies', hearReply)
    .then(() => send(FIRST_PAUSE))
    .catch(reject);
  try {
    return await answer;
  } finally {
    isOver = true;
    clearTimeout(patience);
    clearTimeout(reminder);
    for (const subscription of subscriptions) subscription.then((cancel) => cancel()).catch(() => {});
  }
}
