import type { Milliseconds } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { COMPARISON_POWER, CONSTANTS, FUNCTIONS, INFIX, type Operation, PREFIX } from './operations.ts';
import { type Token, tokenise } from './tokens.ts';

/** A point's reading; or, as a counter, its increase over `window`, where Infinity means since it was first read. */
export interface Operand {
  readonly type: 'operand';
  readonly point: string;
  readonly window?: Milliseconds;
}

/** Data, never code: nothing that a user types is evaluated as JavaScript. */
export type Expression =
  | Operand
  | { readonly type: 'number'; readonly value: number }
  | { readonly type: 'operation'; readonly apply: Operation; readonly operands: readonly Expression[] };

export interface Vocabulary {
  readonly points: ReadonlySet<string>;
  /** Throws an InputError where the point has no such state. */
  stateValue(point: string, state: string): number;
}

const MOST_CHARACTERS = 2000;
const MOST_DEPTH = 50;
const WORDS = [...FUNCTIONS.keys(), ...CONSTANTS.keys(), 'increase', 'total'];

/** Precedence climbing. An InputError's message follows the name of what is being defined. */
export function parseExpression(text: string, vocabulary: Vocabulary): Expression {
  if (text.length > MOST_CHARACTERS) throw new InputError(`is longer than ${MOST_CHARACTERS} characters. Split it up.`);
  const tokens = tokenise(text, vocabulary.points);
  let position = 0;

  const accept = (sign: string): boolean => {
    const isNext = tokens[position].type === 'sign' && tokens[position].text === sign;
    if (isNext) position++;
    return isNext;
  };
  function unexpected(wanted: string): never {
    const token = tokens[position];
    const followsDigit = token.text === ',' && tokens[position - 1]?.type === 'number';
    const found = token.type === 'end' ? 'it ends' : `it has "${token.text}"`;
    throw new InputError(
      `needs ${wanted} where ${found}.${followsDigit ? ' Write numbers with a decimal point.' : ''}`,
    );
  }
  const expect = <Type extends Token['type']>(type: Type, wanted: string): Token & { type: Type } =>
    tokens[position].type === type ? (tokens[position++] as Token & { type: Type }) : unexpected(wanted);
  const closed = (inner: Expression): Expression => (accept(')') ? inner : unexpected('")"'));

  function counter(name: string): Expression {
    const point = expect('point', "a counter's point").text;
    if (name === 'total') return closed({ type: 'operand', point, window: Infinity });
    if (!accept(',')) unexpected('a window, as in increase(rain.tips, 1h),');
    const window = expect('duration', 'a window such as 1h').value;
    if (window === 0) throw new InputError('has a window of no length.');
    return closed({ type: 'operand', point, window });
  }

  function call(name: string, depth: number): Expression {
    const known = FUNCTIONS.get(name);
    if (!known) throw new InputError(`uses the function "${name}", which does not exist. ${suggest(name, WORDS)}`);
    const operands = [climb(0, depth)];
    while (accept(',')) operands.push(climb(0, depth));
    if (operands.length < known.least || operands.length > known.most) {
      const count = known.least === known.most ? known.least : `${known.least} to ${known.most}`;
      throw new InputError(`gives ${name}() ${operands.length} of the ${count} values that it takes.`);
    }
    return closed({ type: 'operation', apply: known.apply, operands });
  }

  function term(depth: number): Expression {
    if (accept('(')) return closed(climb(0, depth));
    const token = tokens[position];
    const prefix = PREFIX.get(token.text);
    if (!prefix && token.type !== 'number' && token.type !== 'point' && token.type !== 'word') unexpected('a value');
    position++;
    if (prefix) return { type: 'operation', apply: prefix.apply, operands: [climb(prefix.power, depth)] };
    if (token.type === 'number') return { type: 'number', value: token.value };
    if (token.type === 'point') return { type: 'operand', point: token.text };
    if (accept('('))
      return token.text === 'increase' || token.text === 'total' ? counter(token.text) : call(token.text, depth);
    const value = CONSTANTS.get(token.text);
    if (value !== undefined) return { type: 'number', value };
    throw new InputError(
      `uses "${token.text}", which is not defined. Write a point as device.name, and a state in quotes.`,
    );
  }

  function namedState(left: Expression): Expression | undefined {
    if (tokens[position].type !== 'state' || left.type !== 'operand') return undefined;
    return { type: 'number', value: vocabulary.stateValue(left.point, tokens[position++].text.slice(1, -1)) };
  }

  function climb(leastPower: number, depth: number): Expression {
    if (depth > MOST_DEPTH) throw new InputError(`nests deeper than ${MOST_DEPTH} levels. Split it up.`);
    let left = term(depth + 1);
    for (let previousPower = 0; ; ) {
      const { text } = tokens[position];
      const operator = INFIX.get(text);
      if (!operator || operator.power <= leastPower) return left;
      const isComparison = operator.power === COMPARISON_POWER;
      if (isComparison && previousPower === COMPARISON_POWER) {
        throw new InputError('chains two comparisons. Join them with "and": a < b and b < c.');
      }
      position++;
      // Only a power groups from the right.
      const right = (isComparison && namedState(left)) || climb(operator.power - Number(text === '^'), depth + 1);
      left = { type: 'operation', apply: operator.apply, operands: [left, right] };
      previousPower = operator.power;
    }
  }

  const expression = climb(0, 0);
  expect('end', 'an operator');
  return expression;
}

export function operandsOf(expression: Expression): Operand[] {
  if (expression.type === 'operation') return expression.operands.flatMap(operandsOf);
  return expression.type === 'operand' ? [expression] : [];
}

export function evaluate(expression: Expression, read: (operand: Operand) => number): number {
  if (expression.type === 'number') return expression.value;
  if (expression.type === 'operand') return read(expression);
  return expression.apply(...expression.operands.map((operand) => evaluate(operand, read)));
}
