import { Payload } from './payload.ts';

export type MessageType = 'NBIRTH' | 'NDATA' | 'DBIRTH' | 'DDATA' | 'DDEATH';

export interface NodeAddress {
  readonly group: string;
  readonly node: string;
}

export const NAMESPACE = 'spBv1.0';

/** `seq` and `bdSeq` both wrap here. */
export const SEQUENCE_LENGTH = 256;

export function topicOf({ group, node }: NodeAddress, type: MessageType | 'NDEATH' | 'NCMD', device?: string): string {
  return `${NAMESPACE}/${group}/${type}/${node}${device === undefined ? '' : `/${device}`}`;
}

/** Numbers and stamps the messages that follow one birth of the node. */
export class Outbox {
  /** All payloads so far. */
  bytes = 0;
  readonly now: () => number;
  readonly #address: NodeAddress;
  readonly #publish: (topic: string, payload: Buffer) => void;
  #seq = 0;

  constructor(address: NodeAddress, now: () => number, publish: (topic: string, payload: Buffer) => void) {
    this.#address = address;
    this.now = now;
    this.#publish = publish;
  }

  send(type: MessageType, payload = new Payload(), device?: string): void {
    const encoded = payload.finish({ time: this.now(), seq: this.#seq });
    this.#seq = (this.#seq + 1) % SEQUENCE_LENGTH;
    this.bytes += encoded.length;
    this.#publish(topicOf(this.#address, type, device), encoded);
  }
}
