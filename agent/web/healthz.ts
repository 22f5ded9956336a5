import type { Reply } from './route.ts';

/** A dead instrument or link is no reason to restart a gateway, so neither counts. It needs no login, so it gives no detail. */
export function healthz(isPolling: boolean, storeProblem?: string): Reply {
  const problems = [!isPolling && 'polling has hung', storeProblem && 'the store cannot write'].filter(Boolean);
  return {
    status: problems.length > 0 ? 503 : 200,
    type: 'text/plain; charset=utf-8',
    body: `${problems.join('\n') || 'ok'}\n`,
  };
}
