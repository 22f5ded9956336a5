import { once } from 'node:events';
import type { Site } from './site.ts';
import { setStage } from './stage.ts';
import { playStory } from './story.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Tells the site's story. With `stay`, the site then runs on until a signal stops it. */
export async function runDemo(site: Site, stay: boolean): Promise<void> {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => stop.abort());
  process.stdout.write(
    `Picket demo: ${site.title}.\n` +
      'The site and the office are simulated. The agent, its Modbus TCP and its MQTT are real.\n' +
      `Time runs up to ${site.speed} times faster than usual.\n\n`,
  );

  const cleanup = new AsyncDisposableStack();
  try {
    const stage = await setStage(site, cleanup);
    await playStory(stage, stop.signal);
    if (!stay || stop.signal.aborted) return;
    const { narrator, simulation, configFile } = stage;
    narrator.remark(`The site runs on until Ctrl-C. In another terminal, try:\n  picket status -c ${configFile}`);
    narrator.tell('site', simulation.repair());
    await once(stop.signal, 'abort');
  } catch (error) {
    if (!stop.signal.aborted) throw error;
  } finally {
    await cleanup.disposeAsync();
  }
}
