// Talks to the gateway. Paths are relative, so that the page works behind a proxy's prefix.
import { useEffect, useState } from 'preact/hooks';

/** In milliseconds. A cable that is pulled gives no error, only silence. */
const PATIENCE = 15_000;
const changes = new EventTarget();

/** A GET, or with a body a POST, after which every poll runs at once. Throws a sentence for the user. */
export async function ask<T>(path: string, body?: object): Promise<T> {
  const post = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const reply = await fetch(path, { ...post, signal: AbortSignal.timeout(PATIENCE) }).catch(() => {
    throw new Error(`The gateway did not answer.${body ? ' Check whether this took effect.' : ''}`);
  });
  // The login has lapsed, and the page's own address now shows its form.
  if (reply.status === 401) location.reload();
  const answer = await reply.json().catch(() => undefined);
  if (!reply.ok || !answer)
    throw new Error(answer?.error ?? `The gateway's answer is unreadable (HTTP ${reply.status}).`);
  if (body) changes.dispatchEvent(new Event('change'));
  return answer;
}

export interface Polled<T> {
  /** The last answer. It outlives an error, and a change of path. */
  readonly data?: T;
  /** The path that `data` answers. */
  readonly path?: string;
  /** When `data` came, by the browser's clock. */
  readonly received?: number;
  /** Why the last request failed. */
  readonly error?: string;
}

/** Fetches now, after each action, and `every` milliseconds after each answer, except in a hidden tab. */
export function usePoll<T>(path: string | undefined, every?: number): Polled<T> {
  const [polled, setPolled] = useState<Polled<T>>({});
  useEffect(() => {
    if (!path) return undefined;
    let timer: number | undefined;
    // Only the newest request may answer.
    let newest = 0;
    const poll = async (): Promise<void> => {
      clearTimeout(timer);
      if (document.hidden) return;
      const mine = ++newest;
      const outcome = await ask<T>(path).then(
        (data) => ({ data, path, received: Date.now(), error: undefined }),
        (error: Error) => ({ error: error.message }),
      );
      if (mine !== newest) return;
      setPolled((before) => ({ ...before, ...outcome }));
      if (every) timer = window.setTimeout(poll, every);
    };
    const listening = new AbortController();
    changes.addEventListener('change', poll, listening);
    document.addEventListener('visibilitychange', poll, listening);
    poll();
    return () => {
      newest++;
      clearTimeout(timer);
      listening.abort();
    };
  }, [path, every]);
  return polled;
}
