/** How the sending of one message ended. Only `acknowledged` is success. */
export type Outcome =
  | { readonly kind: 'acknowledged' }
  /** The far end said no. `reason` is its own wording. */
  | { readonly kind: 'refused' | 'too-large'; readonly reason: string }
  /** The far end hung up while this message alone was unanswered, as some do to one that is too large. */
  | { readonly kind: 'hung-up' }
  /** The connection ended, and nothing points at this message. */
  | { readonly kind: 'interrupted' };

/** Sends messages in the order given. The promise always resolves, at the latest when the connection ends. */
export type Channel<Payload = string> = (payload: Payload) => Promise<Outcome>;
