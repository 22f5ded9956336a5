import { healthz } from './healthz.ts';
import { historyRoutes } from './history/routes.ts';
import { metrics } from './metrics.ts';
import type { RouteParts, Routes } from './route.ts';
import { staticFile } from './static-files.ts';

/** Every route. It is built at the first connection, and again after a change of the `web` section. */
export function webRoutes(parts: RouteParts): Routes {
  return {
    'GET /': () => staticFile(),
    'GET /files/*': ({ rest }) => staticFile(rest),
    'GET /healthz': () => healthz(parts.isPolling(), parts.store.problem() ?? parts.store.readings.health().problem),
    'GET /metrics': () => metrics(parts.status()),
    'GET /api/status': () => ({ json: parts.status() }),
    'POST /api/actions': ({ body }) => ({ json: { message: parts.operate(body) } }),
    ...historyRoutes(parts),
    ...parts.routes,
  };
}
