import { createHash, randomBytes } from 'node:crypto';
import { type Bytes, formatBytes } from '../../../foundation/byte-size.ts';
import { formatDuration, MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { OperationError } from '../../../foundation/errors.ts';
import { readUserFile } from '../../../foundation/files.ts';
import { decode, encode, MOST_CHUNK_BYTES, TRANSFER_DIGITS } from '../../updates/transport/messages.ts';
import { checkGatewayId, NoAnswer } from '../office/ask.ts';
import { type BrokerOptions, type Office, withOffice } from '../office/office.ts';
import { printableLines } from '../office/terminal-text.ts';

export interface TransferOptions {
  /** How long to go on without progress. */
  readonly timeout?: Milliseconds;
  readonly signal?: AbortSignal;
  readonly onProgress?: (length: Bytes, size: Bytes) => void;
}

export interface SendOptions extends BrokerOptions, Pick<TransferOptions, 'timeout'> {
  readonly gateway: string;
  /** Takes each line of progress. By default they go to stderr. */
  readonly say?: (line: string) => void;
}

export class ReleaseRefusal extends OperationError {
  /** In the gateway's words. */
  readonly reason: string;
  readonly ground: number;

  constructor(gateway: string, reason: string, ground: number) {
    super(`Gateway "${gateway}" refused the release. ${reason}`);
    this.reason = reason.replace(/\.$/, '');
    this.ground = ground;
  }
}

const MOST_RELEASE_MIB = 1024;
const FIRST_PAUSE: Milliseconds = 2 * SECOND;
const LONGEST_PAUSE: Milliseconds = 30 * SECOND;

/** Resolves once the gateway has verified and staged the release. */
export async function sendRelease(file: string, options: SendOptions): Promise<void> {
  const { gateway, timeout, say = (line) => process.stderr.write(`${line}\n`) } = options;
  checkGatewayId(gateway);
  const release = readUserFile(file, MOST_RELEASE_MIB);
  let toldTenth: number | undefined;
  function onProgress(length: Bytes, size: Bytes): void {
    const tenth = Math.floor((10 * length) / size);
    if (tenth !== toldTenth) say(`${gateway} has ${formatBytes(length)} of ${formatBytes(size)}.`);
    toldTenth = tenth;
  }
  const version = await withOffice(options, (office) => {
    office.onDisconnect((problem) => say(`${problem} Trying again.`));
    return transferRelease(office, gateway, release, { timeout, onProgress });
  });
  say(`${gateway} has verified and staged release ${version}. Its events will tell how the trial ends.`);
}

/** Resolves with the staged release's version. Throws a `ReleaseRefusal` or `NoAnswer` if the gateway is the cause. */
export async function transferRelease(
  office: Office,
  gateway: string,
  release: Buffer,
  { timeout = 10 * MINUTE, signal, onProgress }: TransferOptions = {},
): Promise<string> {
  signal?.throwIfAborted();
  const transfer = createHash('sha256').update(release).digest('hex').slice(0, TRANSFER_DIGITS);
  const offer = encode('offer', transfer, release.length, randomBytes(8));
  const { promise: staged, resolve, reject } = Promise.withResolvers<string>();

  let obstacle = 'Check its id, that it is connected to this broker, and that it has a trusted key';
  let chunkBytes = MOST_CHUNK_BYTES;
  /** The offset last served since the last offer: an offer that crosses a chunk makes the gateway ask twice. */
  let served: Bytes | undefined;
  let reached: Bytes | undefined;
  let servedAt = performance.now();
  let reminder: NodeJS.Timeout | undefined;
  const patience = setTimeout(() => {
    const cause = office.isConnected ? obstacle : `No link to the broker at ${office.address}`;
    reject(new NoAnswer(`Gateway "${gateway}" took nothing for ${formatDuration(timeout)}. ${cause}.`));
  }, timeout);
  let isOver = false;

  async function publish(payload: Buffer, shrink?: () => void): Promise<void> {
    const outcome = await office.attempt({ topic: `picket/${gateway}/commands`, payload });
    if (shrink && (outcome.kind === 'too-large' || outcome.kind === 'hung-up')) shrink();
    else if ('reason' in outcome)
      reject(new OperationError(`The broker refused the release (${outcome.reason}). Check its permissions.`));
  }

  function offerAfter(pause: Milliseconds): void {
    clearTimeout(reminder);
    if (isOver) return;
    const wait = pause && Math.min(LONGEST_PAUSE, Math.max(FIRST_PAUSE, pause));
    reminder = setTimeout(() => {
      served = undefined;
      if (office.isConnected) void publish(offer);
      offerAfter(1.5 * wait || FIRST_PAUSE);
    }, wait);
  }

  function serve(offset: Bytes, wanted: Bytes): void {
    if (offset === served || offset >= release.length || !(wanted > 0)) return;
    if (offset !== reached) {
      onProgress?.(offset, release.length);
      patience.refresh();
    }
    served = reached = offset;
    obstacle = 'Send the release again, and it will resume';
    const data = release.subarray(offset, offset + Math.min(wanted, chunkBytes));
    const shrink = (): void => {
      chunkBytes = data.length >> 1;
      offerAfter(0);
    };
    void publish(encode('chunk', transfer, offset, data), data.length > 1024 ? shrink : undefined);
    // A slow link is not a silent one, and each needless offer costs airtime.
    const lap = performance.now() - servedAt;
    servedAt += lap;
    offerAfter(3 * lap);
  }

  function hear(payload: Buffer, _topic: string, retained: boolean): void {
    const reply = decode(payload);
    if (retained || reply?.transfer !== transfer) return;
    const text = printableLines(reply.body.toString());
    if (reply.kind === 'want') serve(reply.number, Number.parseInt(text, 10));
    else if (reply.kind === 'busy') obstacle = 'It is busy with a release. Try again later';
    else if (reply.kind === 'staged') resolve(text);
    else if (reply.kind === 'refused') reject(new ReleaseRefusal(gateway, text, reply.number));
  }

  function begin(): void {
    servedAt = performance.now();
    offerAfter(0);
  }

  const abort = (): void => reject(signal?.reason);
  signal?.addEventListener('abort', abort);
  const forget = office.onConnect(begin);
  const subscription = office.subscribe(`picket/${gateway}/replies`, hear, { awaitRetained: false });
  subscription.then(begin, reject);
  return staged.finally(() => {
    isOver = true;
    clearTimeout(patience);
    clearTimeout(reminder);
    signal?.removeEventListener('abort', abort);
    forget();
    subscription.then((cancel) => cancel()).catch(() => {});
  });
}
