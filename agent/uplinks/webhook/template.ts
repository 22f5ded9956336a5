import { InputError } from '../../../foundation/errors.ts';
import { suggest } from '../../../foundation/suggestion.ts';

export const CONTENT_TYPES = ['application/json', 'text/plain', 'application/x-www-form-urlencoded'] as const;
export type ContentType = (typeof CONTENT_TYPES)[number];

export const FIELDS = [
  'message',
  'state',
  'gateway',
  'monitor',
  'priority',
  'time',
  'type',
  'alarm',
  'id',
  'seq',
] as const;
export type Fields = Partial<Record<(typeof FIELDS)[number], string | number>>;

const PLACEHOLDER = /\{\{\s*([^{}]*?)\s*\}\}/g;

const ESCAPES: Readonly<Record<ContentType, (text: string) => string>> = {
  'application/json': (text) => JSON.stringify(text).slice(1, -1),
  'text/plain': (text) => text,
  'application/x-www-form-urlencoded': (text) => new URLSearchParams({ '': text }).toString().slice(1),
};

/** One pass, so that a value which looks like a placeholder stays text. A field that the event lacks is empty. */
export function fillTemplate(template: string, contentType: ContentType, fields: Fields): string {
  return template.replace(PLACEHOLDER, (_, name: string) =>
    ESCAPES[contentType](String(fields[name.toLowerCase() as keyof Fields] ?? '')),
  );
}

/** Throws an InputError unless every event gives a sound body. The template may hold a token, and is not quoted. */
export function checkTemplate(template: string, contentType: ContentType): void {
  for (const [, name] of template.matchAll(PLACEHOLDER)) {
    if (FIELDS.some((field) => field === name.toLowerCase())) continue;
    throw new InputError(`"body" uses {{${name}}}, which is not a field. ${suggest(name, FIELDS)}`);
  }
  // An "x" is sound JSON only inside a string, and not within an escape: exactly where escaped text is safe.
  const sample = template.replace(PLACEHOLDER, 'x');
  if (sample.includes('{{')) throw new InputError('"body" has a "{{" that is not closed. Write it like {{message}}.');
  if (contentType !== 'application/json') return;
  try {
    JSON.parse(sample);
  } catch {
    throw new InputError(
      '"body" is not JSON. Put each field inside double quotes, like {"text": "{{message}}"}, or set "contentType: text/plain".',
    );
  }
}
