import { InputError } from '../../foundation/errors.ts';

export interface Row {
  readonly cells: readonly string[];
  /** Counted from 1, as an editor shows it. */
  readonly line: number;
}

/** A file as rows of text cells. A file format only has to provide this. */
export interface Sheet {
  /** The first rows, enough to find the header and to see what each column holds. Empty rows are left out. */
  readonly head: readonly Row[];
  /** What was assumed in opening it. */
  readonly notes?: readonly string[];
  /** Set where the format itself shows that `picket export` wrote the file. */
  readonly isPicketExport?: boolean;
  /** Visits every row from the top. */
  scan(visit: (cells: readonly string[], line: number) => void): Promise<void>;
}

/** Something wrong in a file. The reader adds the file's name. */
export class FileProblem extends InputError {
  readonly line?: number;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

/** A cell without its padding, nor the quotes that survive when a space precedes them. */
export function tidy(cell: string | undefined): string {
  const text = cell?.trim() ?? '';
  return text.length > 1 && text[0] === '"' && text.at(-1) === '"' ? text.slice(1, -1).trim() : text;
}

/** A cell as a message shows it: short, and with control characters escaped. */
export function quoted(cell: string): string {
  return JSON.stringify(cell.length > 60 ? `${cell.slice(0, 60)}...` : cell);
}

export function isBlank(cells: readonly string[]): boolean {
  return cells.every((cell) => cell.trim() === '');
}
