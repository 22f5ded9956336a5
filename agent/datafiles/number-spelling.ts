import type { DecimalMark } from './options.ts';

export type NumberSpelling =
  /** `unsure`: the mark may instead separate thousands, as in `1,234`. `value` takes it as the decimal mark. */
  | { kind: 'number'; value: number; mark?: DecimalMark; unsure?: boolean }
  | { kind: 'state'; value: 0 | 1 }
  | { kind: 'missing' }
  /** Has no digits, like a historian's `I/O Timeout`. */
  | { kind: 'word' }
  /** Has digits and is no number, like `about 12` or `<0.5`. */
  | { kind: 'text' };

const PLAIN = /^[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?$/i;
const UNSURE = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const GROUPED = /^([+-]?[1-9]\d{0,2}([.,' \u2019])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?$/;
const MISSING = /^(?:[-?*.\u2013\u2014]*|-?nan|n\/?a|null|none|nil|bad|missing|[+-]?inf(?:inity)?|#[a-z/0]+[!?]?|#+)$/i;
const ON = /^(?:true|on|yes|running|run)$/i;
const OFF = /^(?:false|off|no|stopped|stop)$/i;
const LONGEST_NUMBER = 400;
/** So many digits, and their power of ten, are exact in a double. Their quotient is then rounded as `Number` rounds. */
const EXACT_DIGITS = 15;
const [ZERO, POINT, MINUS] = Buffer.from('0.-');

/** What one tidied cell says, as far as it can be known without its column. */
export function spellNumber(text: string): NumberSpelling {
  if (text === '') return { kind: 'missing' };
  if (text.length > LONGEST_NUMBER) return { kind: 'text' };
  const plain = spellShort(text) ?? spellPlain(text);
  if (plain) return plain;
  if (MISSING.test(text)) return { kind: 'missing' };
  if (ON.test(text)) return { kind: 'state', value: 1 };
  if (OFF.test(text)) return { kind: 'state', value: 0 };
  // NFKC turns no-break spaces and full-width digits into the ordinary ones.
  const folded = text.normalize('NFKC').replace('\u2212', '-');
  return spellPlain(folded) ?? spellGrouped(folded) ?? { kind: /\d/.test(folded) ? 'text' : 'word' };
}

/** Nearly every cell is like `-12.5`, and one pass over it takes a third of the time of the patterns. */
function spellShort(text: string): NumberSpelling | undefined {
  if (text.length > EXACT_DIGITS) return undefined;
  const first = text.charCodeAt(0) === MINUS ? 1 : 0;
  let digits = 0;
  let divisor = 1;
  let pointAt = -1;
  for (let at = first; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= ZERO && code <= ZERO + 9) {
      digits = 10 * digits + (code - ZERO);
      if (pointAt >= 0) divisor *= 10;
    } else if (code === POINT && pointAt < 0 && at > first) pointAt = at;
    else return undefined;
  }
  if (text.length === first) return undefined;
  const value = (first ? -digits : digits) / divisor;
  const unsure = divisor === 1000 && pointAt - first <= 3 && text.charCodeAt(first) !== ZERO;
  return { kind: 'number', value, mark: pointAt < 0 ? undefined : 'point', unsure };
}

function spellPlain(text: string): NumberSpelling | undefined {
  if (!PLAIN.test(text)) return undefined;
  const mark = text.includes('.') ? 'point' : text.includes(',') ? 'comma' : undefined;
  const value = Number(mark === 'comma' ? text.replace(',', '.') : text);
  if (!Number.isFinite(value)) return { kind: 'missing' };
  return { kind: 'number', value, mark, unsure: mark !== undefined && text.length <= 8 && UNSURE.test(text) };
}

function spellGrouped(text: string): NumberSpelling | undefined {
  const match = GROUPED.exec(text);
  if (!match) return undefined;
  const [, whole, grouping, decimal, fraction = '0'] = match;
  const value = Number(`${whole.replaceAll(grouping, '')}.${fraction}`);
  if (decimal === ',' || grouping === '.') return { kind: 'number', value, mark: 'comma' };
  return { kind: 'number', value, mark: decimal === '.' || grouping === ',' ? 'point' : undefined };
}
