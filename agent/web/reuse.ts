import type { Milliseconds } from '../../foundation/duration.ts';
import type { Reply } from './route.ts';

/** An answer is reused for this many times as long as it took to make, so a small site's is always fresh. */
const COST_FACTOR = 25;
const LONGEST_REUSE: Milliseconds = 250;

/** Lets many clients share one costly answer. It is made anew as soon as `version` changes. Runs on real time. */
export function reusing(
  make: () => { readonly type: string; readonly body: string },
  version: () => unknown,
  now = (): Milliseconds => performance.now(),
): () => Reply {
  let kept: { reply: Reply; version: unknown; until: Milliseconds } | undefined;
  return () => {
    const start = now();
    if (kept && start < kept.until && kept.version === version()) return kept.reply;
    const { type, body } = make();
    const reply = { type, body: Buffer.from(body) };
    kept = { reply, version: version(), until: start + Math.min(COST_FACTOR * (now() - start), LONGEST_REUSE) };
    return reply;
  };
}
