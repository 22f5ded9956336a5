import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { Cost } from './growth.ts';

const KIB_PER_MIB = 1024;
const TICKS_PER_SECOND = 100;
const NANOSECONDS_PER_SECOND = 1e9;

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** What a process has cost so far, with its children. Those that have ended count for time alone. */
function costOf(pid: number): Cost {
  const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  try {
    const threads = readdirSync(`/proc/${pid}/task`);
    const children = (read(`task/${pid}/children`).match(/\d+/g) ?? []).map(Number).map(costOf);
    const nanoseconds = sum(threads.map((thread) => Number.parseInt(read(`task/${thread}/schedstat`), 10)));
    const endedTicks = sum(read('stat').split(') ')[1].split(' ').slice(13, 15).map(Number));
    const peak = Number(/VmHWM:\s*(\d+)/.exec(read('status'))?.[1] ?? 0) / KIB_PER_MIB;
    const own = nanoseconds / NANOSECONDS_PER_SECOND + endedTicks / TICKS_PER_SECOND;
    return {
      seconds: own + sum(children.map(({ seconds }) => seconds)),
      mebibytes: peak + sum(children.map(({ mebibytes }) => mebibytes)),
    };
  } catch (error) {
    if (!/^(ENOENT|ESRCH)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
    // It ended while it was read.
    return { seconds: 0, mebibytes: 0 };
  }
}

export interface Agent {
  readonly url: string;
  /** Since it started. */
  cost(): Cost;
  /** What the agent and its children spend while `work` runs. */
  during(work: () => Promise<unknown>): Promise<Cost>;
}

/** Runs the executable, and says what that cost. Needs Linux and GNU time. */
export class Meter {
  readonly #executable: string;

  constructor(executable: string) {
    this.#executable = executable;
  }

  /** `line` is split at spaces. What it prints goes through a pipe, and is dropped. */
  async command(line: string): Promise<Cost> {
    const child = spawn('/usr/bin/time', ['-f', '\n%U %S %M', this.#executable, ...line.split(' ')]);
    child.stdout.resume();
    const [said, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
    if (code !== 0) throw new Error(`picket ${line.slice(0, 200)}: ${said.slice(-500)}`);
    const [user, system, kibibytes] = said.trim().split(/\s/).slice(-3).map(Number);
    return { seconds: user + system, mebibytes: kibibytes / KIB_PER_MIB };
  }

  async withAgent<T>(config: string, work: (agent: Agent) => Promise<T>): Promise<T> {
    const child = spawn(this.#executable, ['run', '-c', config], { stdio: ['ignore', 'ignore', 'pipe'] });
    const closed = once(child, 'close');
    const cost = (): Cost => costOf(child.pid as number);
    const during = async (part: () => Promise<unknown>): Promise<Cost> => {
      const before = cost();
      await part();
      const after = cost();
      return { seconds: after.seconds - before.seconds, mebibytes: after.mebibytes, isResident: true };
    };
    try {
      const url = await new Promise<string>((resolve, reject) => {
        let last = '';
        createInterface({ input: child.stderr }).on('line', (line) => {
          last = line;
          const [address] = /http:\/\/[\d.:]+\d/.exec(line) ?? [];
          if (address) resolve(address);
        });
        closed.then(() => reject(new Error(`The agent has ended: ${last}`)));
      });
      return await work({ url, cost, during });
    } finally {
      child.kill();
      await closed;
    }
  }
}
