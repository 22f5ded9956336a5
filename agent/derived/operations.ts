/** NaN is a missing value. A result is missing unless the values that are present already settle it. */
export type Operation = (...operands: number[]) => number;

export interface Operator {
  /** Higher binds tighter. */
  readonly power: number;
  readonly apply: Operation;
}

const isMissing = Number.isNaN;
const isTrue = (value: number): boolean => value !== 0 && !isMissing(value);

/** An overflow or a division by zero is missing at once, or `1 / 0 > 5` would be true. */
const arithmetic =
  (calculate: Operation): Operation =>
  (...operands) => {
    const result = calculate(...operands);
    return Number.isFinite(result) && !operands.some(isMissing) ? result : Number.NaN;
  };

export const COMPARISON_POWER = 4;
const comparison = (holds: (a: number, b: number) => boolean): Operator => ({
  power: COMPARISON_POWER,
  apply: arithmetic((a, b) => Number(holds(a, b))),
});

export const INFIX: ReadonlyMap<string, Operator> = new Map(
  Object.entries<Operator>({
    or: { power: 1, apply: (a, b) => (isTrue(a) || isTrue(b) ? 1 : isMissing(a + b) ? Number.NaN : 0) },
    and: { power: 2, apply: (a, b) => (a === 0 || b === 0 ? 0 : isMissing(a) || isMissing(b) ? Number.NaN : 1) },
    '==': comparison((a, b) => a === b),
    '!=': comparison((a, b) => a !== b),
    '<': comparison((a, b) => a < b),
    '<=': comparison((a, b) => a <= b),
    '>': comparison((a, b) => a > b),
    '>=': comparison((a, b) => a >= b),
    '+': { power: 5, apply: arithmetic((a, b) => a + b) },
    '-': { power: 5, apply: arithmetic((a, b) => a - b) },
    '*': { power: 6, apply: arithmetic((a, b) => a * b) },
    '/': { power: 6, apply: arithmetic((a, b) => a / b) },
    '%': { power: 6, apply: arithmetic((a, b) => a % b) },
    '^': { power: 8, apply: arithmetic((a, b) => a ** b) },
  }),
);

export const PREFIX: ReadonlyMap<string, Operator> = new Map(
  Object.entries<Operator>({
    not: { power: 3, apply: arithmetic((a) => Number(a === 0)) },
    '-': { power: 7, apply: (a) => 0 - a },
    '+': { power: 7, apply: (a) => a },
  }),
);

export interface NamedFunction {
  readonly least: number;
  readonly most: number;
  readonly apply: Operation;
}

const taking = (least: number, most: number, calculate: Operation): NamedFunction => ({
  least,
  most,
  apply: arithmetic(calculate),
});

export const FUNCTIONS: ReadonlyMap<string, NamedFunction> = new Map(
  Object.entries<NamedFunction>({
    abs: taking(1, 1, Math.abs),
    sqrt: taking(1, 1, Math.sqrt),
    exp: taking(1, 1, Math.exp),
    ln: taking(1, 1, Math.log),
    log10: taking(1, 1, Math.log10),
    sin: taking(1, 1, Math.sin),
    cos: taking(1, 1, Math.cos),
    acos: taking(1, 1, Math.acos),
    round: taking(1, 1, Math.round),
    floor: taking(1, 1, Math.floor),
    min: taking(2, 32, Math.min),
    max: taking(2, 32, Math.max),
    mean: taking(2, 32, (...values) => values.reduce((sum, value) => sum + value) / values.length),
    if: { least: 3, most: 3, apply: (test, yes, no) => (isMissing(test) ? Number.NaN : test !== 0 ? yes : no) },
  }),
);

export const CONSTANTS: ReadonlyMap<string, number> = new Map(Object.entries({ true: 1, false: 0, pi: Math.PI }));
