import { SECOND } from '../../foundation/duration.ts';
import { printable } from '../log.ts';

/** Reports a share from 0 to 1 on stderr. Work that is quick stays silent. */
export function progressOf(activity: string): (share: number) => void {
  const { isTTY } = process.stderr;
  const pause = isTTY ? SECOND / 4 : 5 * SECOND;
  let due = performance.now() + Math.max(pause, SECOND);
  let isShown = false;
  return (share) => {
    if (share >= 1) {
      if (isShown && isTTY) process.stderr.write('\r\x1b[K');
      isShown = false;
    } else if (performance.now() >= due) {
      due = performance.now() + pause;
      isShown = true;
      const text = printable(`${activity}: ${Math.floor(share * 100)}%`);
      process.stderr.write(isTTY ? `\r${text}` : `${text}\n`);
    }
  };
}

export function printNotes(notes: readonly string[], path?: string): void {
  for (const note of notes) console.error(printable(path ? `${path}: ${note}` : note));
}
