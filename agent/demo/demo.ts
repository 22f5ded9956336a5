import { once } from 'node:events';
import { CALM_SPEED } from './controls.ts';
import type { Site } from './site.ts';
import { setStage } from './stage.ts';
import { playStory } from './story.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** What follows the story: the end, the site running on, or that only if a visitor has taken the controls. */
export type Ending = 'exit' | 'stay' | 'stay if visited';

/** Tells the site's story. A site that stays then runs on until a signal stops it. */
export async function runDemo(site: Site, ending: Ending): Promise<void> {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => stop.abort());
  process.stdout.write(
    `Picket demo: ${site.title}.\n` +
      'The site and the office are simulated. The agent, its Modbus TCP and its MQTT are real.\n' +
      `Time runs up to ${site.speed} times faster than usual.\n`,
  );

  const cleanup = new AsyncDisposableStack();
  try {
    const stage = await setStage(site, ending === 'exit', cleanup);
    const { narrator, controls, configFile, address } = stage;
    narrator.remark(`The gateway's page is at ${address}`);
    try {
      await playStory(stage, AbortSignal.any([stop.signal, controls.taken]));
    } catch (error) {
      if (!controls.taken.aborted) throw error;
      narrator.remark('You have taken the controls, so the story ends here.');
    }
    const stays = ending === 'stay' || (ending === 'stay if visited' && controls.taken.aborted);
    if (!stays || stop.signal.aborted) return;
    if (!controls.taken.aborted) controls.take();
    narrator.remark(
      `The site runs on until Ctrl-C, at ${CALM_SPEED} times the usual pace, and faster while a fault develops.\n` +
        `In another terminal, try: picket status -c ${configFile}\n` +
        `See the alarms, repair the site or break it again at ${address}`,
    );
    await once(stop.signal, 'abort');
  } catch (error) {
    if (!stop.signal.aborted) throw error;
  } finally {
    await cleanup.disposeAsync();
  }
}
