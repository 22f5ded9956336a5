export interface RequestContext {
  /** The name of the uplink that the request came over. */
  readonly uplink: string;
}

/**
 * `fields` is the request without `id` and `request`, and is untrusted. The result must fit in 200 KB of JSON.
 * The message of an InputError or an OperationError goes to the sender.
 */
export interface RequestHandler {
  (fields: unknown, context: RequestContext): unknown | Promise<unknown>;
  /** Whether a trusted key vouches for the request. Such requests share no queue or allowance with the others. */
  readonly isSigned?: (fields: unknown) => Promise<boolean>;
}
export type RequestHandlers = Record<string, RequestHandler>;

/** Beside a reply's `error`, where the sender can do something about it: wait, or ask for less. */
export type RefusalCode = 'limit' | 'too-large';

/** Undefined for anything but a JSON object. */
export function parseObject(payload: Buffer): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(payload.toString());
    return value && typeof value === 'object' && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
