import { createHash, randomBytes } from 'node:crypto';
import { type Bytes, formatBytes } from '../../../foundation/byte-size.ts';
import { formatDuration, MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { InputError, OperationError } from '../../../foundation/errors.ts';
import { readUserFile } from '../../../foundation/files.ts';
import { type Broker, parseBrokerUrl } from '../../uplinks/mqtt/broker.ts';
import { Session } from '../../uplinks/mqtt/session.ts';
import { addressOf } from '../../uplinks/mqtt/socket.ts';
import { decode, encode, MOST_CHUNK_BYTES, TRANSFER_DIGITS } from './messages.ts';

export interface SendOptions {
  readonly url: string;
  readonly gateway: string;
  readonly username?: string;
  readonly password?: string;
  /** PEM. */
  readonly ca?: Buffer | string;
  /** How long to go on without progress. */
  readonly timeout?: Milliseconds;
  /** Takes each line of progress. By default they go to stderr. */
  readonly say?: (line: string) => void;
}

const MOST_RELEASE_MIB = 1024;
const FIRST_PAUSE: Milliseconds = 2 * SECOND;
const LONGEST_PAUSE: Milliseconds = 30 * SECOND;

/** Resolves once the gateway has verified and staged the release. */
export async function sendRelease(file: string, options: SendOptions): Promise<void> {
  const { gateway, timeout = 10 * MINUTE, say = (line) => process.stderr.write(`${line}\n`) } = options;
  if (!/^[^/+#\0]+$/.test(gateway)) throw new InputError(`"${gateway}" is not a gateway's id. Name one gateway.`);
  const broker = brokerOf(options);
  const release = readUserFile(file, MOST_RELEASE_MIB);
  const transfer = createHash('sha256').update(release).digest('hex').slice(0, TRANSFER_DIGITS);
  const offer = encode('offer', transfer, release.length, randomBytes(8));
  const { promise: staged, resolve, reject } = Promise.withResolvers<string>();
  const fail = (message: string): void => reject(new OperationError(message));

  let session: Session;
  let wasConnected = false;
  let obstacle = 'Check its id, that it is connected to this broker, and that it has a trusted key';
  let chunkBytes = MOST_CHUNK_BYTES;
  /** The offset last served since the last offer: an offer that crosses a chunk makes the gateway ask twice. */
  let served: Bytes | undefined;
  let reached: Bytes | undefined;
  let servedAt = performance.now();
  let reminder: NodeJS.Timeout | undefined;
  const patience = setTimeout(
    () => fail(`Gateway "${gateway}" took nothing for ${formatDuration(timeout)}. ${obstacle}.`),
    timeout,
  );

  async function publish(payload: Buffer, shrink?: () => void): Promise<void> {
    const outcome = await session.publish({ topic: `picket/${gateway}/commands`, payload });
    if (shrink && (outcome.kind === 'too-large' || outcome.kind === 'hung-up')) shrink();
    else if ('reason' in outcome) fail(`The broker refused the release (${outcome.reason}). Check its permissions.`);
  }

  function offerAfter(pause: Milliseconds): void {
    clearTimeout(reminder);
    const wait = pause && Math.min(LONGEST_PAUSE, Math.max(FIRST_PAUSE, pause));
    reminder = setTimeout(() => {
      served = undefined;
      if (session.isOpen) void publish(offer);
      else if (session.hasEnded) connect();
      offerAfter(1.5 * wait || FIRST_PAUSE);
    }, wait);
  }

  function serve(offset: Bytes, wanted: Bytes): void {
    if (offset === served || offset >= release.length || !(wanted > 0)) return;
    const tenth = (bytes: Bytes): number => Math.floor((10 * bytes) / release.length);
    if (reached === undefined || tenth(offset) !== tenth(reached)) {
      say(`${gateway} has ${formatBytes(offset)} of ${formatBytes(release.length)}.`);
    }
    if (offset !== reached) patience.refresh();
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
    // Replies are not signed, and their text goes to a terminal.
    const text = reply.body.toString().replace(/[^\P{Cc}\n]/gu, ' ');
    if (reply.kind === 'want') serve(reply.number, Number.parseInt(text, 10));
    else if (reply.kind === 'busy') obstacle = 'It is busy with a release. Try again later';
    else if (reply.kind === 'staged') resolve(text);
    else if (reply.kind === 'refused') fail(`Gateway "${gateway}" refused the release. ${text}`);
  }

  function connect(): void {
    session = new Session(broker, undefined, {
      async opened() {
        wasConnected = true;
        servedAt = performance.now();
        const outcome = await session.subscribe(`picket/${gateway}/replies`, hear);
        if ('reason' in outcome) fail(`The broker withholds the replies (${outcome.reason}). Check its permissions.`);
        else if (outcome.kind === 'acknowledged') offerAfter(0);
      },
      moved() {},
      ended(cause) {
        const news = `No link to the broker at ${addressOf(broker)}: ${cause}`;
        if (!wasConnected) return fail(`${news}.`);
        if (news !== obstacle) say(`${news}. Trying again.`);
        obstacle = news;
        offerAfter(FIRST_PAUSE);
      },
    });
  }

  connect();
  offerAfter(FIRST_PAUSE);
  const version = await staged.finally(() => {
    clearTimeout(patience);
    clearTimeout(reminder);
    session.close();
  });
  say(`${gateway} has verified and staged release ${version}. Its events will tell how the trial ends.`);
}

function brokerOf({ url, username, password, ca }: SendOptions): Broker {
  const address = parseBrokerUrl(url);
  if (!address) throw new InputError("The broker's URL must look like mqtt://host:1883 or mqtts://host:8883.");
  if (ca && !address.secure) throw new InputError('A certificate authority has no effect without TLS. Use mqtts://.');
  return {
    ...address,
    username: username ?? address.username,
    password: password ?? address.password,
    tls: { ca: ca?.toString() },
    protocol: '5',
    clientId: `picket-send-${randomBytes(5).toString('hex')}`,
    keepalive: MINUTE,
    timeout: 30 * SECOND,
  };
}
