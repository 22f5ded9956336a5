import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Bytes } from '../../../foundation/byte-size.ts';
import { InputError } from '../../../foundation/errors.ts';
import { MOST_HEAD_BYTES } from '../release-head.ts';
import { checkRoom } from '../room.ts';
import type { UpdateSite } from '../site.ts';
import { admitRelease } from '../staging.ts';

const NOTE = 'note.json';

/** Admits a release by its first bytes. `offered` is the length of the file at the far end, if that is known. */
export function admitOffer(head: Buffer, offered: Bytes | undefined, site: UpdateSite): { id: string; size: Bytes } {
  const { id, size } = admitRelease(head, site);
  if (offered === undefined || offered === size) return { id, size };
  throw new InputError(`The file has ${offered} bytes, but was signed with ${size}. Copy it again.`);
}

/** The start of an admitted release, on disk. Its length is the only record of progress, so a kill loses nothing. */
export class PartialRelease {
  readonly path: string;
  readonly size: Bytes;
  length: Bytes;

  constructor(path: string, size: Bytes) {
    this.path = path;
    this.size = size;
    this.length = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  }

  get isComplete(): boolean {
    return this.length >= this.size;
  }

  /** Keeps whatever part of `bytes`, which start at `offset`, comes next. */
  add(offset: Bytes, bytes: Buffer): void {
    if (offset > this.length) return;
    const fresh = bytes.subarray(this.length - offset, Math.max(0, this.size - offset));
    if (fresh.length === 0) return;
    appendFileSync(this.path, fresh);
    this.length += fresh.length;
  }

  discard(): void {
    rmSync(this.path, { force: true });
  }
}

/** The folder of one route by which releases arrive. It holds one release at most, and a small note. */
export class Inbox<Note = never> {
  readonly #folder: string;

  constructor(site: UpdateSite, route: string) {
    this.#folder = join(site.folder, `incoming-${encodeURIComponent(route)}`);
  }

  /** The head of the release that was begun under `key`, if all of it is there. */
  headOf(key: string, size: Bytes): Buffer | undefined {
    const path = join(this.#folder, key);
    if (!existsSync(path)) return undefined;
    const head = Buffer.alloc(Math.min(size, MOST_HEAD_BYTES));
    const file = openSync(path, 'r');
    try {
      return readSync(file, head) === head.length ? head : undefined;
    } finally {
      closeSync(file);
    }
  }

  /** Begins or resumes an admitted release, in place of any other. */
  open(key: string, head: Buffer, size: Bytes): PartialRelease {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(this.#folder)) if (name !== key && name !== NOTE) this.remove(name);
    if (!this.headOf(key, size)?.equals(head)) this.remove(key);
    const partial = new PartialRelease(join(this.#folder, key), size);
    // Readings share this disk, and staging makes a copy.
    checkRoom(this.#folder, 2 * size - partial.length);
    partial.add(0, head);
    return partial;
  }

  remove(key: string): void {
    rmSync(join(this.#folder, key), { force: true });
  }

  /** A note only spares a repeat, so one that is missing or torn is no fault. */
  readNote(): Note | undefined {
    try {
      return JSON.parse(readFileSync(join(this.#folder, NOTE), 'utf8'));
    } catch {
      return undefined;
    }
  }

  writeNote(note: Note): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#folder, NOTE), JSON.stringify(note));
  }
}
