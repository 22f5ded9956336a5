import type { Milliseconds } from '../../foundation/duration.ts';
import { Quality, type Reading } from '../frame.ts';
import type { Format, Parser } from './format.ts';

export const LONGEST_LINE = 1024;
/** After a longer pause inside a line, its halves may belong to two lines, as when the instrument restarts. */
const LONGEST_PAUSE: Milliseconds = 500;

export interface LineSink {
  onLine(line: string): void;
  onDamage(reason: string): void;
}

/** Splits at CR or LF, and never passes on a part of a line. Each byte is one character. */
export function lineSplitter(sink: LineSink, isAligned: boolean): Parser {
  let line = '';
  let flaw = isAligned
    ? undefined
    : 'the first line after a silence may be cut off; if lines are rare, raise "timeout"';
  let lastTime = 0;
  return {
    push(bytes, time) {
      if (line && time - lastTime > LONGEST_PAUSE) flaw = 'a line stopped halfway';
      lastTime = time;
      const pieces = bytes.toString('latin1').split(/[\r\n]/);
      for (const [index, piece] of pieces.entries()) {
        line += piece;
        if (line.length > LONGEST_LINE) {
          flaw = `a line ran past ${LONGEST_LINE} characters; check the baud rate`;
          line = '';
          sink.onDamage(flaw);
        }
        if (index === pieces.length - 1) return;
        if (line && flaw) sink.onDamage(flaw);
        else if (line) sink.onLine(line);
        line = '';
        flaw = undefined;
      }
    },
  };
}

/** A reading, or why the line gives none. */
export type ReadLine = (line: string) => Reading | string;

/** `isSelfFramed` says that `read` can itself tell a whole line from the end of one. */
export function lineFormat(read: ReadLine, mark: string, isSelfFramed: boolean): Format {
  return {
    mark,
    parser(sink, { isAligned, echo }) {
      const question = echo?.toString('latin1') ?? '';
      // A question with no line end is echoed on the answer's line. One that looks like a number cannot be told from it.
      const isStrippable = /[^\d\s.,;+-]/.test(question);
      const onLine = (line: string): void => {
        if (line.trim() === question.trim()) return;
        let result = isStrippable && line.startsWith(question) ? read(line.slice(question.length)) : '';
        if (typeof result === 'string') result = read(line);
        if (typeof result === 'string') sink.onDamage(result);
        else if (result.quality.some((code) => code !== Quality.timeout)) sink.onMessage(result);
      };
      return lineSplitter({ onLine, onDamage: sink.onDamage }, isAligned || isSelfFramed);
    },
  };
}
