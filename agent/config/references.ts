import { InputError } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';

const REFERENCE = /\$\$\{|\$\{(?:file:([^}]+)|([A-Za-z_]\w*))\}/g;

export const hasReference = (text: string): boolean => [...text.matchAll(REFERENCE)].some(([whole]) => whole !== '$${');

/** Replaces `${NAME}` with an environment variable and `${file:PATH}` with a file's text. `$${` is a plain `${`. */
export function expandReferences(text: string, locate: (file: string) => string): string {
  return text.replace(REFERENCE, (_whole, file?: string, variable?: string) => {
    if (file) return new TextDecoder().decode(readUserFile(locate(file), 1)).replace(/[\r\n]+$/, '');
    if (!variable) return '${';
    const value = process.env[variable];
    if (value !== undefined) return value;
    throw new InputError(`The environment variable ${variable} is not set. Set it, or use \${file:PATH}.`);
  });
}
