import { execFile } from 'node:child_process';

/** Two feeds in a row may be late or lost before systemd restarts the service. */
const FEEDS_PER_TIMEOUT = 3;

/**
 * Tells systemd that the agent has started, then feeds its watchdog for as long as `isAlive()` holds.
 * Does nothing outside systemd. Returns a function that stops the feeding.
 *
 * WATCHDOG_PID is ignored: during an update's trial the agent is a child of the process that it names.
 */
export function notifySystemd(isAlive: () => boolean): () => void {
  if (!process.env.NOTIFY_SOCKET) return () => {};
  send('READY=1');

  const timeoutMs = Number(process.env.WATCHDOG_USEC) / 1000;
  if (!(timeoutMs > 0)) return () => {};
  // The timeout runs on across an execve, so the new program must not add a whole interval to the old one's last.
  send('WATCHDOG=1');
  const feeding = setInterval(() => {
    if (isAlive()) send('WATCHDOG=1');
  }, timeoutMs / FEEDS_PER_TIMEOUT).unref();
  return () => clearInterval(feeding);
}

/** Node has no Unix datagram sockets, so a child sends the message. The unit allows that with NotifyAccess=all. */
function send(message: string): void {
  const complain = (error: unknown): void => {
    if (error) process.stderr.write(`Could not tell systemd ${message}: ${String(error).trim()}\n`);
  };
  try {
    execFile('systemd-notify', [message], complain);
  } catch (error) {
    // A fork that finds no memory throws instead of calling back.
    complain(error);
  }
}
