import type { Log } from '../../foundation/log.ts';

/** Puts `label` before each message. */
export function labelled(log: Log, label: string): Log {
  return {
    debug: (message) => log.debug(label + message),
    info: (message) => log.info(label + message),
    warn: (message) => log.warn(label + message),
    error: (message) => log.error(label + message),
  };
}
