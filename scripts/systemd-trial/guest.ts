import { type ChildProcessByStdio, execFileSync, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/** Generous, because every instruction is emulated. */
const PATIENCE_MS = 240_000;
const RETRY_MS = 1000;

/** The kernel unpacks concatenated archives in order, so later folders add to earlier ones. */
export function writeInitrd(folders: readonly string[], initrd: string): void {
  for (const cwd of folders) {
    execFileSync('sh', ['-c', 'find . | cpio --quiet -o -H newc -R 0:0 >> "$1"', 'sh', initrd], { cwd });
  }
}

/** An emulated machine with no network card. Its second serial port is a root shell. */
export class Guest {
  readonly #qemu: ChildProcessByStdio<Writable, Readable, null>;
  readonly #lines: AsyncIterator<string>;

  constructor(kernel: string, initrd: string, consoleLog: string) {
    const machine = '-accel tcg -nic none -m 2048 -nodefaults -display none -no-reboot'.split(' ');
    const serial = ['-serial', `file:${consoleLog}`, '-serial', 'stdio'];
    const options = 'console=ttyS0 quiet panic=-1 mitigations=off systemd.journald.forward_to_console=1';
    const boot = ['-kernel', kernel, '-initrd', initrd, '-append', options];
    this.#qemu = spawn('qemu-system-x86_64', [...machine, ...serial, ...boot], { stdio: ['pipe', 'pipe', 'inherit'] });
    this.#qemu.stdin.on('error', () => this.stop());
    this.#lines = createInterface({ input: this.#qemu.stdout })[Symbol.asyncIterator]();
  }

  async booted(): Promise<void> {
    await this.#reply('boot');
  }

  /** Runs one line of bash and returns what it printed. Throws if it fails. */
  run(command: string): Promise<string> {
    this.#qemu.stdin.write(`${command}\n`);
    return this.#reply(command);
  }

  /** Repeats a command until it succeeds with output that `accept` takes. */
  async until(command: string, accept: (output: string) => boolean = () => true): Promise<string> {
    const deadline = performance.now() + PATIENCE_MS;
    let last = '';
    while (performance.now() < deadline && !this.#qemu.killed) {
      try {
        last = await this.run(command);
        if (accept(last)) return last;
      } catch (error) {
        last = String(error);
      }
      await sleep(RETRY_MS);
    }
    throw new Error(`Gave up waiting on "${command}". Its last answer: ${last}`);
  }

  stop(): void {
    this.#qemu.kill('SIGKILL');
  }

  async #reply(command: string): Promise<string> {
    const timer = setTimeout(() => this.stop(), PATIENCE_MS);
    let output = '';
    try {
      for (;;) {
        const { done, value: line } = await this.#lines.next();
        if (done) {
          this.stop();
          throw new Error(`The guest stopped or hung during "${command}". ${output}`);
        }
        if (line === '@exit 0') return output.trim();
        if (line.startsWith('@exit ')) throw new Error(`"${command}" failed: ${output.trim()}`);
        output += `${line}\n`;
      }
    } finally {
      clearTimeout(timer);
    }
  }
}
