import { renameSync } from 'node:fs';
import type { Bytes } from '../../../foundation/byte-size.ts';
import { MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { InputError, messageOf } from '../../../foundation/errors.ts';
import type { Log } from '../../../foundation/log.ts';
import { Trouble } from '../../uplinks/trouble.ts';
import type { UpdateReceiver } from '../../uplinks/uplink.ts';
import type { UpdateSite } from '../site.ts';
import { stageRelease } from '../staging.ts';
import { readState } from '../state.ts';
import { download, type Published } from './download.ts';
import { isHttps } from './keys.ts';
import { admitOffer, Inbox, type PartialRelease } from './partial-release.ts';
import { WebServer } from './web-server.ts';

export interface DownloadOptions {
  readonly ca?: Buffer;
  readonly onProgress?: (length: Bytes, size: Bytes) => void;
}

export interface FetchSettings {
  readonly url: string;
  readonly every: Milliseconds;
  /** PEM, not a file's name. */
  readonly ca?: Buffer | string;
}

/** The last release that was dealt with, so that a restart neither reports nor fetches it again. */
interface Handled {
  readonly key: string;
  /** Names the server's copy that failed verification once it was whole. */
  readonly copy?: string;
  readonly failures?: number;
}

/** The first failure may be the gateway's own doing, such as a power cut in the middle of a write. */
const MOST_DOWNLOADS = 2;
const FIRST_RETRY: Milliseconds = MINUTE;

/** Gives the path of the whole file, not yet verified. The caller removes it. */
export async function downloadRelease(url: string, site: UpdateSite, options: DownloadOptions = {}): Promise<string> {
  if (!isHttps(url)) throw new InputError("A release's address must start with https://.");
  const server = new WebServer(new URL(url), options.ca);
  const inbox = new Inbox(site, 'command');
  const { path } = (await download(server, {
    admit: ({ key, head, size }) => inbox.open(key, head, admitOffer(head, size, site).size),
    onProgress: options.onProgress,
  }).finally(() => server.close())) as PartialRelease;
  // Under another name it is never resumed, so a damaged file is not met twice.
  renameSync(path, `${path}.whole`);
  return `${path}.whole`;
}

/** Looks for a release now and then at intervals, until the returned function is called. */
export function startFetching({ url, every, ca }: FetchSettings, receiver: UpdateReceiver, log: Log): () => void {
  const { site } = receiver;
  const inbox = new Inbox<Handled>(site, 'https');
  const trouble = new Trouble(log);
  const stopping = new AbortController();
  const { signal } = stopping;
  let seen: Published | undefined;
  let retry = FIRST_RETRY;
  let timer = setTimeout(lookAndWait, 0);

  const copyOf = ({ key, etag, modified, isVerified }: Published): string => [key, etag ?? modified, isVerified].join();
  function failuresOf(published: Published): number {
    const note = inbox.readNote();
    return note?.copy === copyOf(published) ? (note.failures ?? 0) : 0;
  }
  function refuse(reason: unknown): void {
    receiver.report('update.refused', `The release at ${new URL(url).host} was refused. ${messageOf(reason)}`);
  }

  /** The release's size, if it is wanted. A refusal can lapse, so this is asked at every look; it needs no link. */
  function wantedSize(published: Published): Bytes | undefined {
    try {
      const { id, size } = admitOffer(published.head, published.size, site);
      if (readState(site).staged.includes(id)) return undefined;
      return failuresOf(published) < MOST_DOWNLOADS ? size : undefined;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      inbox.remove(published.key);
      if (inbox.readNote()?.key === published.key) return undefined;
      inbox.writeNote({ key: published.key });
      return void refuse(error);
    }
  }

  async function look(server: WebServer): Promise<void> {
    const partial = await download(server, {
      unless: seen && wantedSize(seen) === undefined ? seen : undefined,
      admit(published) {
        seen = published;
        const size = wantedSize(published);
        return size === undefined ? undefined : inbox.open(published.key, published.head, size);
      },
      signal,
    });
    if (!partial || !seen || signal.aborted) return;
    // Noted first, because staging restarts the agent.
    if (inbox.readNote()?.key !== seen.key) inbox.writeNote({ key: seen.key });
    try {
      await stageRelease(partial.path, site);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const failures = failuresOf(seen) + 1;
      inbox.writeNote({ key: seen.key, copy: copyOf(seen), failures });
      if (failures === 1) refuse(error);
    }
    partial.discard();
  }

  async function lookAndWait(): Promise<void> {
    const server = new WebServer(new URL(url), ca, signal);
    let wait = every;
    try {
      await look(server);
      trouble.recover(`${server.host} answers about releases again.`);
      retry = FIRST_RETRY;
    } catch (error) {
      if (!signal.aborted) trouble.report(`${messageOf(error)} The agent will try again.`);
      wait = Math.min(every, retry);
      retry *= 2;
    }
    server.close();
    if (!signal.aborted) timer = setTimeout(lookAndWait, wait);
  }

  return () => {
    stopping.abort();
    clearTimeout(timer);
  };
}
