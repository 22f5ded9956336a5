import type { Status } from '../status/status.ts';
import type { Reply } from './route.ts';

/** A dead instrument or link is no reason to restart a gateway, so neither counts. */
export function healthz({ isPolling, store }: Pick<Status, 'isPolling' | 'store'>): Reply {
  const problems = [isPolling === false && 'polling has hung', store.problem && 'the store cannot write'].filter(
    Boolean,
  );
  return {
    status: problems.length > 0 ? 503 : 200,
    type: 'text/plain; charset=utf-8',
    body: `${problems.join('\n') || 'ok'}\n`,
  };
}
