import type { RouteParts, Routes } from './route.ts';
import { staticFile } from './static-files.ts';

/** Every route. It is built at the first connection, and again after a change of the `web` section. */
export function webRoutes(parts: RouteParts): Routes {
  return {
    'GET /': () => staticFile(),
    'GET /files/*': ({ rest }) => staticFile(rest),
    'GET /healthz': () =>
      parts.isPolling() ? { type: 'text/plain', body: 'ok\n' } : { status: 503, type: 'text/plain', body: 'not ok\n' },
    'GET /api/status': () => ({ json: parts.status() }),
    'POST /api/actions': ({ body }) => ({ json: { message: parts.operate(body) } }),
    ...parts.routes,
  };
}
