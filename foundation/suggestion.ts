import { closest, distance } from 'fastest-levenshtein';

const MOST_LISTED = 16;

const sortedLetters = (word: string): string => [...word].sort().join('');

/** The sentence that follows "X is not known": the likely misspelling, or else the choices. */
export function suggest(typed: string, choices: readonly string[]): string {
  if (choices.length === 0) return 'None is defined.';
  const folded = choices.map((choice) => choice.toLowerCase());
  const wanted = typed.toLowerCase().slice(0, 200);
  // Swapped letters are the commonest slip, and count as two edits.
  const reordered = folded.find((choice) => sortedLetters(choice) === sortedLetters(wanted));
  const nearest = folded.includes(wanted) ? wanted : (reordered ?? closest(wanted, folded));
  const isClose = reordered || distance(wanted, nearest) <= Math.max(wanted.length > 3 ? 2 : 1, wanted.length / 3);
  if (isClose) return `Did you mean "${choices[folded.indexOf(nearest)]}"?`;
  const more = choices.length > MOST_LISTED ? ` and ${choices.length - MOST_LISTED} more` : '';
  return `Choose from: ${choices.slice(0, MOST_LISTED).join(', ')}${more}.`;
}
