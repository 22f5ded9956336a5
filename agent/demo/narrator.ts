import { styleText } from 'node:util';
import type { Clock } from '../clock.ts';

const STYLES = {
  reading: 'dim',
  site: 'magenta',
  link: 'cyan',
  gateway: 'yellow',
  alarm: 'red',
  cleared: 'green',
  office: 'green',
} as const;

export interface Narrator {
  /** One line of the story, at the simulated time. */
  tell(voice: keyof typeof STYLES, text: string): void;
  /** A paragraph outside the story. */
  remark(text: string): void;
}

/** Writes to stdout, in colour only where that is a terminal. */
export function stdoutNarrator(clock: Clock): Narrator {
  return {
    tell(voice, text) {
      const timeOfDay = new Date(clock.steady()).toISOString().slice(11, 16);
      const label = voice === 'reading' ? '' : voice.toUpperCase();
      process.stdout.write(`${styleText(STYLES[voice], `${timeOfDay}  ${label.padEnd(7)}  ${text}`)}\n`);
    },
    remark: (text) => void process.stdout.write(`\n${text}\n\n`),
  };
}
