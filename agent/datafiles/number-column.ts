import { NumberList } from './number-list.ts';
import { spellNumber } from './number-spelling.ts';
import type { DecimalMark, Selection } from './options.ts';
import { FileProblem, quoted, tidy } from './sheet.ts';

interface Sighting {
  readonly text: string;
  readonly line: number;
}

/** Cells whose value depends on the rest of the column. */
const PENDING = { point: 1, comma: 2, state: 3 } as const;

export interface NumberRules {
  /** The user's word on the decimal mark. */
  readonly decimal?: DecimalMark;
  /** The decimal marks that the file's other cells prove. */
  readonly fileMarks: ReadonlySet<DecimalMark>;
  readonly missing: readonly number[];
  readonly isFlag: boolean;
}

/** Gathers one column's cells, then settles what no single cell can: whether `1,234` is large, whether `OFF` is 0. */
export class NumberColumn {
  readonly name: string;
  /** Decimal marks that this column proves. */
  readonly marks = new Set<DecimalMark>();
  readonly #values = new NumberList();
  #pending = new Uint8Array(0);
  readonly #unsure: Partial<Record<DecimalMark, Sighting>> = {};
  readonly #count = { number: 0, state: 0, missing: 0, word: 0, text: 0 };
  readonly #first: { word?: Sighting; text?: Sighting } = {};

  constructor(name: string) {
    this.name = name;
  }

  add(row: number, cell: string | undefined, line: number): void {
    const text = tidy(cell);
    const spelling = spellNumber(text);
    this.#count[spelling.kind] += 1;
    if (spelling.kind === 'number') {
      const { value, mark, unsure } = spelling;
      this.#values.set(row, value);
      if (mark && !unsure) this.marks.add(mark);
      if (mark && unsure) {
        this.#unsure[mark] ??= { text, line };
        this.#postpone(row, PENDING[mark]);
      }
    } else if (spelling.kind === 'state') {
      this.#values.set(row, spelling.value);
      this.#postpone(row, PENDING.state);
    } else if (spelling.kind !== 'missing') {
      this.#first[spelling.kind] ??= { text, line };
    }
  }

  /** Has values, and more of them than cells such as serial numbers that only resemble one. */
  get isNumeric(): boolean {
    const { number, state, word, text } = this.#count;
    const isStatusText = number === 0 && word > state;
    return number + state > text && !isStatusText;
  }

  holdsReadings({ keepsEmpty = false }: Selection): boolean {
    return this.isNumeric || (keepsEmpty && !this.#first.word && !this.#first.text);
  }

  finish(rows: number, rules: NumberRules, notes: string[]): Float64Array {
    this.#checkWords(rules.isFlag, notes);
    const values = this.#values.take(rows);
    const isThousands = { point: this.#isThousands('point', rules), comma: this.#isThousands('comma', rules) };
    const highestSentinel = Math.max(...rules.missing);
    const isMeasurement = (value: number): boolean =>
      value !== 0 && value !== 1 && value > -999 && !rules.missing.includes(value);
    const dropsStates = this.#count.state > 0 && !rules.isFlag && values.some(isMeasurement);
    let sentinels = 0;
    for (let row = 0; row < rows; row++) {
      const pending = row < this.#pending.length ? this.#pending[row] : 0;
      if ((pending === PENDING.point && isThousands.point) || (pending === PENDING.comma && isThousands.comma)) {
        values[row] = Math.round(values[row] * 1000);
      }
      // Among measurements, OFF says that the sensor was off, not that it read zero.
      if (pending === PENDING.state && dropsStates) values[row] = Number.NaN;
      if (values[row] <= highestSentinel && rules.missing.includes(values[row])) {
        values[row] = Number.NaN;
        sentinels += 1;
      }
    }
    if (sentinels > 0)
      notes.push(`${quoted(this.name)}: ${sentinels} value(s) such as ${rules.missing[0]} are missing.`);
    return values;
  }

  #postpone(row: number, reason: number): void {
    if (row >= this.#pending.length) {
      const larger = new Uint8Array(2 * row + 1024);
      larger.set(this.#pending);
      this.#pending = larger;
    }
    this.#pending[row] = reason;
  }

  #checkWords(isFlag: boolean, notes: string[]): void {
    const { word, text } = this.#first;
    const refused = text ?? (isFlag || !this.isNumeric ? word : undefined);
    if (refused) {
      const fix = isFlag
        ? 'Use numbers, true/false or on/off.'
        : 'Correct or empty the cell, replace named states with numbers, or choose other --columns.';
      throw new FileProblem(
        `${quoted(refused.text)} in column ${quoted(this.name)} is not a number. ${fix}`,
        refused.line,
      );
    }
    if (word) {
      const example = `${quoted(word.text)} on line ${word.line}`;
      notes.push(`${quoted(this.name)}: ${this.#count.word} word(s) such as ${example} are read as missing.`);
    }
  }

  #isThousands(mark: DecimalMark, { decimal, fileMarks }: NumberRules): boolean {
    const unsure = this.#unsure[mark];
    if (!unsure) return false;
    if (decimal) return decimal !== mark;
    const proven = this.marks.size > 0 ? this.marks : fileMarks;
    if (proven.size === 1) return !proven.has(mark);
    if (proven.size === 0 && mark === 'point' && !this.#unsure.comma) return false;
    const readings = `${unsure.text.replace(',', '.')} or ${unsure.text.replace(/[.,]/, '')}`;
    throw new FileProblem(
      `${quoted(unsure.text)} in column ${quoted(this.name)} could be ${readings}. Add --decimal comma or --decimal point.`,
      unsure.line,
    );
  }
}
