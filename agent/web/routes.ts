import { healthz } from './healthz.ts';
import { historyRoutes } from './history/routes.ts';
import { metrics } from './metrics.ts';
import { reusing } from './reuse.ts';
import type { RouteParts, Routes } from './route.ts';
import { staticFile } from './static-files.ts';

/** Every route. It is built at the first connection, and again after a change of the `web` section. */
export function webRoutes(parts: RouteParts): Routes {
  // An action takes effect before the journal announces it.
  let actions = 0;
  const version = (): string => `${parts.store.journal.seq} ${actions}`;
  return {
    'GET /': () => staticFile(),
    'GET /files/*': ({ rest }) => staticFile(rest),
    'GET /healthz': () => healthz(parts.isPolling(), parts.store.problem() ?? parts.store.readings.health().problem),
    'GET /metrics': reusing(() => metrics(parts.status()), version),
    'GET /api/status': reusing(() => ({ type: 'application/json', body: JSON.stringify(parts.status()) }), version),
    'POST /api/actions': ({ body }) => {
      actions++;
      return { json: { message: parts.operate(body) } };
    },
    ...historyRoutes(parts),
    ...parts.routes,
  };
}
