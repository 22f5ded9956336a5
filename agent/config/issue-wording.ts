import type { z } from 'zod';
import { suggest } from '../../foundation/suggestion.ts';

const EXPECTED: Readonly<Record<string, string>> = {
  object: 'a mapping of keys to values',
  record: 'a mapping of names to settings',
  array: 'a list, such as [a, b]',
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

function wrongChoice(typed: unknown, choices: readonly unknown[]): string {
  const words = choices.filter((choice) => choice !== undefined).map(String);
  if (typed === undefined || typed === null) return `is missing. ${suggest('', words)}`;
  if (typeof typed === 'object') return `must be a single word. ${suggest('', words)}`;
  return `cannot be "${String(typed).slice(0, 60)}". ${suggest(String(typed), words)}`;
}

function wrongType(typed: unknown, expected: string): string {
  const wanted = EXPECTED[expected] ?? expected;
  if (typed === undefined || typed === null) return `is missing. Add it, as ${wanted}.`;
  const hasDecimalComma = typeof typed === 'string' && /^-?\d+,\d+$/.test(typed);
  if (hasDecimalComma) return 'must be a number with a decimal point, and no comma.';
  return `must be ${wanted}.`;
}

function bound(word: string, limit: number | bigint, origin: string): string {
  if (origin === 'string') return `must have ${word} ${limit} character${limit === 1 ? '' : 's'}.`;
  if (origin === 'array') return `must have ${word} ${limit} ${limit === 1 ? 'entry' : 'entries'}.`;
  return `must be ${word} ${limit}.`;
}

/** The words that follow a key's name. Only a choice among fixed words is quoted back, so no secret can be. */
export function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return wrongType(issue.input, issue.expected);
    case 'invalid_value':
      return wrongChoice(issue.input, issue.values);
    case 'too_small':
      return bound(issue.inclusive === false ? 'more than' : 'at least', issue.minimum, issue.origin);
    case 'too_big':
      return bound(issue.inclusive === false ? 'less than' : 'at most', issue.maximum, issue.origin);
    case 'invalid_union': {
      const { discriminator, options } = issue as { discriminator?: string; options?: unknown[] };
      if (discriminator && options)
        return wrongChoice((issue.input as Record<string, unknown>)[discriminator], options);
      return issue.input === undefined ? 'is missing. Add it.' : 'is not in any form that this key takes.';
    }
    default:
      return undefined;
  }
}

/** In `{ scale: 0,1 }` the comma starts a new key. */
export function isStrayDecimals(key: string): boolean {
  return /^\d+$/.test(key);
}

export function wordUnknownKey(key: string, known: readonly string[], hasValue = true): string {
  // In `{ password: a,b }` and `{ password ab }`, the key holds some of the secret.
  if (!hasValue && (known.includes('password') || known.includes('secret')))
    return 'has an unknown key with no value. Put ": " after each key, and quotes around a value with a comma.';
  if (isStrayDecimals(key)) return `has a stray "${key}". Write numbers with a decimal point, not a comma.`;
  // In `{ password:abc }` the whole of it is one key.
  if (key.includes(':')) return `needs a space after "${key.slice(0, key.indexOf(':'))}:".`;
  return `has no key "${key}". ${suggest(key, known)}`;
}
