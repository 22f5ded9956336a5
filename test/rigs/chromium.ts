// Headless Chromium, driven over its DevTools pipe. Call this inside a test.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './picket.ts';

const FLAGS = [
  '--headless',
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--remote-debugging-pipe',
  // Chromium refuses to start as root with its sandbox on.
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

export async function openPage(path: string) {
  const browser = spawn('chromium', [...FLAGS, `--user-data-dir=${scratchFolder()}`], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const closed = once(browser, 'close');
  onTestFinished(async () => {
    process.kill(-browser.pid, 'SIGKILL');
    await closed;
  });
  const [commands, replies] = browser.stdio.slice(3).map((pipe) => pipe.on('error', () => {}));
  /** Exceptions, and whatever the browser logged, such as a breach of the page's policy. */
  const problems = [];
  const requests = [];
  let unread = '';
  replies.setEncoding('utf8').on('data', (text) => {
    const messages = (unread + text).split('\0');
    unread = messages.pop();
    for (const message of messages.map((json) => JSON.parse(json))) {
      if (['Runtime.exceptionThrown', 'Log.entryAdded'].includes(message.method)) problems.push(message.params);
      if (message.method === 'Network.requestWillBeSent') requests.push(message.params.request.url);
      replies.emit(message.method ?? `reply ${message.id}`, message);
    }
  });
  let lastId = 0;
  let sessionId: string | undefined;
  const send = async (method: string, params = {}) => {
    commands.write(`${JSON.stringify({ id: ++lastId, sessionId, method, params })}\0`);
    const [{ result, error }] = await once(replies, `reply ${lastId}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };
  const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
  ({ sessionId } = await send('Target.attachToTarget', { targetId, flatten: true }));
  for (const domain of ['Runtime', 'Log', 'Network', 'Page']) await send(`${domain}.enable`);
  const loaded = once(replies, 'Page.loadEventFired');
  await send('Page.navigate', { url: pathToFileURL(path).href });
  await loaded;
  return {
    problems,
    requests,
    send,
    evaluate: async (expression: string) =>
      (await send('Runtime.evaluate', { expression, returnByValue: true })).result.value,
    resize: (width: number, height: number) =>
      send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: width < 600 }),
    useScheme: (value: 'light' | 'dark') =>
      send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value }] }),
  };
}
