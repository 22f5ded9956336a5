// What a cell says, as a number or as yes or no. Messages do not quote other text, which may be a password.
import { InputError } from '../../../foundation/errors.ts';
import { spellNumber } from '../../datafiles/number-spelling.ts';
import type { Values } from './values.ts';

const YES = /^(y|yes|true|on|x|ja|oui|s[ií]|wahr|vrai)$/i;
const NO = /^(|-|n|no|none|n\/a|false|off|nein|nee|non|falsch|faux)$/i;
/** `1.234,5` has decimals, and the address `10.100.100.100` has none. */
const WITH_DECIMALS = /^[^.,]*[.,][^.,]*$|,.*\.|\..*,/;

/** The decimal marks that these columns are seen to use. */
export function decimalMarks({ rows, hasSemicolons }: Values, keys: readonly string[]): Set<string> {
  const marks = new Set<string>();
  for (const text of rows.flatMap(({ cells }) => keys.map((key) => cells.get(key)?.text ?? ''))) {
    const spelling = WITH_DECIMALS.test(text) ? spellNumber(text) : undefined;
    if (spelling?.kind === 'number' && spelling.mark && !spelling.unsure) marks.add(spelling.mark);
  }
  return marks.size === 0 && hasSemicolons ? marks.add('comma') : marks;
}

/** A number with decimals as YAML spells it. Anything else is left as it is. */
export function withDecimalPoint(text: string, marks: ReadonlySet<string>): string {
  const signed = text.replace(/^\u2212(?=\d)/, '-');
  const spelling = WITH_DECIMALS.test(signed) ? spellNumber(signed) : undefined;
  if (spelling?.kind !== 'number') return signed;
  const isClear = spelling.mark === 'point' ? !marks.has('comma') : marks.has('comma') && !marks.has('point');
  if (spelling.unsure && !isClear) {
    const whole = text.replace(/[.,]/, '');
    throw new InputError(`${text} may be ${spelling.value} or ${whole}. Write ${text}0 or ${whole}.`);
  }
  return /^-?(0|[1-9]\d*)[.,]\d+$/.test(signed) ? signed.replace(',', '.') : String(spelling.value);
}

export function isYes(text: string): boolean {
  if (YES.test(text) || NO.test(text)) return YES.test(text);
  const spelling = spellNumber(text);
  if (spelling.kind === 'number') return spelling.value !== 0;
  throw new InputError('"onlyIf" needs yes, no, a number or a blank. To compare text, write "<<column>> = text".');
}
