import { HOUR } from '../../../foundation/duration.ts';
import { OperationError } from '../../../foundation/errors.ts';
import { isNewer } from '../../updates/manifest.ts';
import { versionOf } from '../../updates/release-head.ts';
import {
  decodePointer,
  encodePointer,
  MOST_WAITING,
  STORED_CHUNK_BYTES,
  storeOf,
  type Waiting,
} from '../../updates/transport/pointer.ts';
import type { Office } from '../office/office.ts';
import type { Parcel } from './parcel.ts';

const CHUNKS_AT_ONCE = 16;
/** Chunks that no pointer names may be another push's, still on their way, until they are this old. */
const ORPHANED_AFTER = HOUR;
const MOST_CHUNKS = 25_000;

/** Stored before a release's chunks and removed after them, so that a push cut short leaves nothing untraceable. */
interface Label {
  readonly chunks: number;
  readonly posted: number;
}

/** Whether `parcel` leaves no use for what waits. */
export function replaces({ manifest, slots }: Parcel, waiting: Waiting): boolean {
  const isCovered = waiting.slots.length > 0 && waiting.slots.every((slot) => slots.includes(slot));
  return isCovered && !isNewer(versionOf(waiting.release), manifest.version);
}

/** The releases that wait in the broker, as retained messages: a pointer for each site, and their chunks. */
export class BrokerStore {
  readonly #office: Office;
  readonly #pointers = new Map<string, Waiting[]>();
  readonly #labels = new Map<string, Label>();
  readonly #uploads = new Map<string, Promise<void>>();
  readonly #withdrawn = new Set<string>();

  constructor(office: Office) {
    this.#office = office;
  }

  /** Reads what is there now. The subscriptions end at once, or each live transfer would be echoed to the office. */
  async read(): Promise<this> {
    this.#pointers.clear();
    this.#labels.clear();
    const onPointer = (payload: Buffer, topic: string): void => {
      const waiting = decodePointer(payload);
      if (waiting) this.#pointers.set(topic.split('/')[1], waiting);
    };
    const onLabel = (payload: Buffer, topic: string): void => {
      const [chunks, posted] = payload.toString().split(' ').map(Number);
      if (chunks <= MOST_CHUNKS && posted > 0) this.#labels.set(topic.slice(0, -'/label'.length), { chunks, posted });
    };
    const subscriptions = await Promise.all([
      this.#office.subscribe('picket/+/commands', onPointer),
      this.#office.subscribe('picket/+/commands/+/label', onLabel),
      this.#office.subscribe('picket-releases/+/label', onLabel),
    ]);
    for (const unsubscribe of subscriptions) unsubscribe();
    return this;
  }

  waitingFor(site: string): readonly Waiting[] {
    return this.#pointers.get(site) ?? [];
  }

  /** Stores the chunks anew, in case the broker has lost some, and only then points the site to them. */
  async leave(site: string, parcel: Parcel): Promise<void> {
    const { id: release, bytes, slots } = parcel;
    const shared = !slots.includes('config');
    const waiting = { release, size: bytes.length, shared, slots, posted: Date.now() };
    const before = this.waitingFor(site);
    const isPresent = before.some((other) => other.release === release);
    const list = isPresent
      ? before.map((other) => (other.release === release ? waiting : other))
      : [...before.filter((other) => !replaces(parcel, other)), waiting];
    if (list.length > MOST_WAITING)
      throw new OperationError(`${MOST_WAITING} releases wait for ${site} already. Use "picket fleet push --cancel".`);
    const store = storeOf(site, waiting);
    if (!this.#uploads.has(store)) this.#uploads.set(store, this.#upload(store, bytes));
    await this.#uploads.get(store);
    await this.#point(site, list);
  }

  /** Takes back the releases that `isUnwanted` picks, and gives their versions by site. */
  async withdraw(isUnwanted: (site: string, waiting: Waiting) => boolean): Promise<Map<string, string[]>> {
    const versions = new Map<string, string[]>();
    const changes = [...this.#pointers].map(([site, list]) => {
      const unwanted = list.filter((waiting) => isUnwanted(site, waiting));
      if (unwanted.length === 0) return undefined;
      versions.set(
        site,
        unwanted.map(({ release }) => versionOf(release)),
      );
      return this.#point(
        site,
        list.filter((waiting) => !unwanted.includes(waiting)),
      );
    });
    await Promise.all(changes);
    return versions;
  }

  /** Removes the chunks that nobody needs. */
  async sweep(): Promise<void> {
    await this.read();
    const needed = new Set([...this.#pointers].flatMap(([site, list]) => list.map((one) => storeOf(site, one))));
    for (const [store, { chunks, posted }] of this.#labels) {
      if (needed.has(store) || (!this.#withdrawn.has(store) && Date.now() - posted < ORPHANED_AFTER)) continue;
      await this.#putChunks(store, chunks, () => '');
      await this.#put(`${store}/label`, '');
    }
  }

  async #point(site: string, list: Waiting[]): Promise<void> {
    for (const waiting of this.waitingFor(site)) this.#withdrawn.add(storeOf(site, waiting));
    this.#pointers.set(site, list);
    await this.#put(`picket/${site}/commands`, encodePointer(list));
  }

  async #upload(store: string, bytes: Buffer): Promise<void> {
    const chunks = Math.ceil(bytes.length / STORED_CHUNK_BYTES);
    await this.#put(`${store}/label`, `${chunks} ${Date.now()}`);
    await this.#putChunks(store, chunks, (index) =>
      bytes.subarray(index * STORED_CHUNK_BYTES, (index + 1) * STORED_CHUNK_BYTES),
    );
  }

  async #putChunks(store: string, count: number, chunk: (index: number) => Buffer | string): Promise<void> {
    let next = 0;
    const work = async (): Promise<void> => {
      for (let index = next++; index < count; index = next++) await this.#put(`${store}/${index}`, chunk(index));
    };
    await Promise.all(Array.from({ length: CHUNKS_AT_ONCE }, work));
  }

  async #put(topic: string, payload: Buffer | string): Promise<void> {
    await this.#office.publish({ topic, payload, retain: true });
  }
}
