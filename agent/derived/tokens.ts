import { type Milliseconds, parseDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';

export type Token =
  | { readonly type: 'number'; readonly text: string; readonly value: number }
  | { readonly type: 'duration'; readonly text: string; readonly value: Milliseconds }
  | { readonly type: 'point' | 'state' | 'word' | 'sign' | 'end'; readonly text: string };

const NAME = String.raw`[\p{L}\p{N}][\p{L}\p{N}_-]*`;
const POINT = new RegExp(String.raw`^${NAME}\.${NAME}`, 'u');
const NUMBER = /^(0x[\da-f]+|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)(?![\p{L}\p{N}_])/iu;
const DURATION = /^(\d+(\.\d+)?[a-z]+)+(?![\p{L}\p{N}_.])/iu;
const STATE = /^"[^"]*"|^'[^']*'/;
const WORD = /^\p{L}[\p{L}\p{N}_]*/u;
const SIGN = /^(<=|>=|==|!=|<>|&&|\|\||\*\*|[-+*/%^<>=!(),])/;

/** Other languages' spellings, which mean the same. */
const SYNONYMS: ReadonlyMap<string, string> = new Map(
  Object.entries({ '=': '==', '<>': '!=', '&&': 'and', '||': 'or', '!': 'not', '**': '^' }),
);

/** Names may hold "-", so `a.x-b.y` is cut where a known point ends. */
function knownPointAt(text: string, points: ReadonlySet<string>): string | undefined {
  for (let name = POINT.exec(text)?.[0] ?? ''; name; name = name.slice(0, Math.max(0, name.lastIndexOf('-')))) {
    if (points.has(name)) return name;
  }
  return undefined;
}

function tokenAt(text: string, points: ReadonlySet<string>): Token {
  const point = knownPointAt(text, points);
  if (point) return { type: 'point', text: point };
  const number = NUMBER.exec(text)?.[0];
  if (number) return { type: 'number', text: number, value: Number(number) };
  const span = DURATION.exec(text)?.[0];
  const value = span ? parseDuration(span) : undefined;
  if (span && value !== undefined) return { type: 'duration', text: span, value };
  const unknown = POINT.exec(text)?.[0];
  if (unknown) throw new InputError(`uses point "${unknown}", which is not defined. ${suggest(unknown, [...points])}`);
  for (const [type, pattern] of [
    ['state', STATE],
    ['word', WORD],
    ['sign', SIGN],
  ] as const) {
    const match = pattern.exec(text)?.[0];
    if (match) return { type, text: match };
  }
  throw new InputError(`cannot be read from "${text.slice(0, 20)}" on.`);
}

export function tokenise(expression: string, points: ReadonlySet<string>): Token[] {
  const tokens: Token[] = [];
  for (let rest = expression.trim(); rest; ) {
    const token = tokenAt(rest, points);
    rest = rest.slice(token.text.length).trimStart();
    const isOperator = token.type === 'word' || token.type === 'sign';
    tokens.push(isOperator ? { ...token, text: SYNONYMS.get(token.text) ?? token.text.toLowerCase() } : token);
  }
  return [...tokens, { type: 'end', text: 'the end' }];
}
