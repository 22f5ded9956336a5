import { foldName } from './column-names.ts';
import { NumberList } from './number-list.ts';
import { FileProblem, quoted, tidy } from './sheet.ts';

/** 192 to 219 are OPC's codes for good. */
const GOOD = /^(?:good.*|ok|valid|normal|gut|(?:19[2-9]|2[01]\d)(?:\.0+)?|0xc0)$/;
const BAD = /bad|uncertain|question|suspect|invalid|error|fail|fault|stale|time ?out|not good/;
const [EMPTY, FILLED] = [1, 2];

export function isGoodCode(cell: string | undefined): boolean {
  return GOOD.test(foldName(tidy(cell)));
}

/** 0 is OPC's code for bad. */
export function isBadCode(cell: string | undefined): boolean {
  return tidy(cell) === '0' || BAD.test(foldName(tidy(cell)));
}

/** A historian's verdict on each reading. What a code means is settled from the whole column. */
export class QualityColumn {
  readonly #name: string;
  readonly #codes = new Map<string, number>();
  readonly #rows = new NumberList();
  /** How many more cells are empty than filled. */
  #emptyLead = 0;
  /** For each tag, the kinds of cell that it has. */
  readonly #kinds: number[] = [];

  constructor(name: string) {
    this.#name = name;
  }

  add(row: number, cell: string | undefined, tag = 0): void {
    const code = tidy(cell);
    const index = this.#codes.get(code) ?? this.#codes.size;
    this.#codes.set(code, index);
    this.#rows.set(row, index);
    this.#emptyLead += code === '' ? 1 : -1;
    this.#kinds[tag] |= code === '' ? EMPTY : FILLED;
  }

  /** 1 for each row that is not good. `given` is the user's list of good codes. */
  finish(rows: number, given: readonly string[] | undefined, notes: string[]): Uint8Array {
    const codes = [...this.#codes.keys()].map(foldName);
    const good = given?.map(foldName) ?? this.#goodCodes(codes);
    const isBad = codes.map((code) => code !== '' && !good.includes(code));
    const bad = Uint8Array.from(this.#rows.take(rows), (index) => Number(isBad[index]));
    const count = bad.reduce((sum, flag) => sum + flag, 0);
    const listed = listCodes(codes.filter((_, index) => isBad[index]));
    if (count > 0)
      notes.push(`${count} value(s) with ${quoted(this.#name)} ${listed} are missing; --good changes that.`);
    return bad;
  }

  #goodCodes(codes: readonly string[]): string[] {
    const known = codes.filter(isGoodCode);
    // A column that is mostly empty marks only the exceptions, unless it is that only some tags are graded.
    if (known.length > 0 || (this.#emptyLead > 0 && this.#kinds.includes(EMPTY | FILLED))) return known;
    // 0 is good to some historians and bad to others.
    const unknown = [...new Set(codes)].filter((code) => code !== '' && !BAD.test(code));
    if (unknown.length <= 1) return unknown;
    throw new FileProblem(
      `column ${quoted(this.#name)} holds ${listCodes(unknown)}. Say which of them mark a good value, as in --good ${quoted(unknown[0])}.`,
    );
  }
}

function listCodes(codes: readonly string[]): string {
  return codes.slice(0, 6).map(quoted).join(', ') + (codes.length > 6 ? ', ...' : '');
}
