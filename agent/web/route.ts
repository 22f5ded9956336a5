import type { Readable } from 'node:stream';

export interface WebRequest {
  /** What a final `*` in the route's path stood for, decoded. */
  readonly rest: string;
  readonly query: URLSearchParams;
  /** The parsed JSON of a POST. */
  readonly body: unknown;
  /** Aborts when the client has gone. */
  readonly signal: AbortSignal;
}

/** Throw an InputError for a 400. */
export type Reply = { readonly status?: number } & (
  | { readonly json: unknown }
  | { readonly type: string; readonly body: string | Buffer | Readable; readonly fileName?: string }
);

export type Route = (request: WebRequest) => Reply | Promise<Reply>;

/** By method and path, such as `GET /api/alarms/*`. */
export type Routes = Readonly<Record<string, Route>>;
