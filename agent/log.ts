import type { Log } from '../foundation/log.ts';

/** Text from a device or a broker must not forge a line or drive the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

export function stderrLog(verbose: boolean): Log {
  const writer = (level: string) => (message: string) => {
    process.stderr.write(`${new Date().toISOString()} ${level} ${printable(message)}\n`);
  };
  return {
    debug: verbose ? writer('debug') : () => {},
    info: writer('info '),
    warn: writer('warn '),
    error: writer('error'),
  };
}
