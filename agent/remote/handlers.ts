import type { Config } from '../config/config.ts';
import type { Status } from '../status/status.ts';
import type { Journal } from '../store/journal.ts';
import type { UpdateReceiver } from '../uplinks/uplink.ts';
import type { RequestHandler, RequestHandlers } from './requests.ts';

/** What a request from the office may use. */
export interface RemoteParts {
  config(): Config;
  status(): Status;
  /** Does what `picket ack` and its kin ask, and says what was done. */
  operate(request: unknown): string;
  /** Journals an event. */
  report(type: string, message: string): void;
  readonly journal: Journal;
  /** Absent when updates are off. */
  readonly updates?: UpdateReceiver;
}

function once<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}

/** The requests by name, made once for an agent. Each loads its code when first asked. An uplink adds `ping`. */
export function remoteHandlers(parts: RemoteParts): RequestHandlers {
  const gate = once(async () => new (await import('./order-gate.ts')).OrderGate(parts));
  const pages = once(async () => new (await import('./fetch/pages.ts')).Pages());
  const usageOf = (uplink: string) => parts.status().uplinks.find(({ name }) => name === uplink)?.usage;
  const guarded = (handler: RequestHandler): RequestHandler =>
    Object.assign(handler, { isSigned: async (fields: unknown) => (await gate()).isSigned(fields) });
  return {
    nonce: guarded(async () => (await gate()).nonce()),
    order: guarded(async (fields) => (await gate()).take(fields)),
    fetch: async (fields, { uplink }) => (await pages()).serve(fields, parts.config().gateway.dataDir, usageOf(uplink)),
    resend: async (fields) => (await import('./resend.ts')).resend(parts.journal, fields),
  };
}
