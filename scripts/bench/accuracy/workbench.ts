import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { readRecords } from './data-set.ts';

export interface TimedRow {
  readonly time: number;
  readonly values: readonly (number | string)[];
}

export interface WrittenFile {
  readonly path: string;
  readonly times: readonly number[];
}

const execute = promisify(execFile);

/** Runs the executable as a user does, two commands at a time. */
export class Workbench {
  readonly #executable: string;
  readonly #folder: string;
  readonly #lanes = [Promise.resolve(), Promise.resolve()];
  readonly #waiting: (() => Promise<void>)[] = [];
  #files = 0;

  constructor(executable: string, folder: string) {
    this.#executable = executable;
    this.#folder = folder;
  }

  write(columns: readonly string[], rows: readonly TimedRow[]): WrittenFile {
    const path = this.#newPath('csv');
    const lines = rows.map(({ time, values }) => [new Date(time).toISOString(), ...values].join(','));
    writeFileSync(path, `${[['time', ...columns].join(','), ...lines].join('\n')}\n`);
    return { path, times: rows.map(({ time }) => time) };
  }

  /** Returns the model's path. */
  async train(kind: string, { path }: WrittenFile, settings: readonly string[] = []): Promise<string> {
    const model = this.#newPath('model');
    await this.#run(['train', path, '--kind', kind, '--out', model, ...settings.flatMap((pair) => ['--set', pair])]);
    return model;
  }

  /** Whether an alarm stands, for each row of the file. */
  async detect(model: string, { path, times }: WrittenFile): Promise<boolean[]> {
    const scores = this.#newPath('csv');
    await this.#run(['detect', path, '--model', model, '--scores', scores]);
    const alarms = new Map(readRecords(scores).map(({ time, alarm }) => [Date.parse(time), alarm === '1']));
    return times.map((time) => {
      const alarm = alarms.get(time);
      if (alarm === undefined) throw new Error(`detect wrote no row for ${new Date(time).toISOString()}.`);
      return alarm;
    });
  }

  /** Runs any command, and returns what it printed. */
  async output(args: readonly string[]): Promise<string> {
    return (await execute(this.#executable, args, { maxBuffer: 2 ** 28 })).stdout;
  }

  /** Waits for the commands that a failed measurement left behind. */
  async finished(): Promise<void> {
    for (let lanes: Promise<void>[] = []; this.#lanes.some((lane, at) => lane !== lanes[at]); ) {
      lanes = [...this.#lanes];
      await Promise.all(lanes);
    }
  }

  #newPath(extension: string): string {
    return join(this.#folder, `${++this.#files}.${extension}`);
  }

  #run(args: readonly string[]): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.push(() =>
        execute(this.#executable, args, { maxBuffer: 2 ** 28 }).then(
          () => resolve(),
          ({ stderr, message }) => reject(new Error((stderr || message).trim().split('\n').at(-1))),
        ),
      );
      // Whichever lane is free first takes the command.
      for (const [at, lane] of this.#lanes.entries()) this.#lanes[at] = lane.then(() => this.#waiting.shift()?.());
    });
  }
}
