import type { Readable } from 'node:stream';
import type { Log } from '../../foundation/log.ts';
import type { Clock } from '../clock.ts';
import type { Config } from '../config/config.ts';
import type { startFrameFlow } from '../frame-flow.ts';
import type { Status } from '../status/status.ts';
import type { openStore } from '../store/store.ts';

/** What the agent lends to the web server. */
export interface WebParts {
  readonly config: () => Config;
  readonly status: () => Status;
  readonly operate: (request: unknown) => string;
  readonly isPolling: () => boolean;
  readonly store: Awaited<ReturnType<typeof openStore>>;
  readonly flow: ReturnType<typeof startFrameFlow>;
  readonly clock: Clock;
  readonly log: Log;
  readonly routes?: Routes;
  readonly takesAnyPort?: boolean;
}

/** `stopped` aborts when the server stops: let go of whatever a route keeps. */
export type RouteParts = WebParts & { readonly stopped: AbortSignal };

export interface WebRequest {
  /** What a final `*` in the route's path stood for, decoded. */
  readonly rest: string;
  readonly query: URLSearchParams;
  /** The parsed JSON of a POST. */
  readonly body: unknown;
  /** Aborts when the client has gone. */
  readonly signal: AbortSignal;
}

/** Throw an InputError for a 400, an OperationError for a 503, or a Refusal for any other status. */
export type Reply = { readonly status?: number } & (
  | { readonly json: unknown }
  | { readonly type: string; readonly body: string | Buffer | Readable; readonly fileName?: string }
);

export type Route = (request: WebRequest) => Reply | Promise<Reply>;

/** By method and path, such as `GET /api/alarms/*`. */
export type Routes = Readonly<Record<string, Route>>;
