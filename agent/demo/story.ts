import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import { OperationError } from '../../foundation/errors.ts';
import { LONGEST_DETECTION } from './site.ts';
import type { Stage } from './stage.ts';

// In beats of the site.
const OPENING = 35;
const INTERLUDE = 12;
/** In real time, which is what the link runs on. */
const LINK_PATIENCE: Milliseconds = MINUTE;
const CHECK_EVERY: Milliseconds = 20;

/** Cuts the link, causes the faults and restores the link. Each step waits for the agent to have really done its part. */
export async function playStory(stage: Stage, signal: AbortSignal): Promise<void> {
  const { site, clock, narrator, simulation, receiver, agent, journalled, received } = stage;
  const uplink = () => agent.status().uplinks[0];

  async function until(isDone: () => boolean): Promise<void> {
    while (!isDone()) await sleep(CHECK_EVERY, undefined, { signal });
    signal.throwIfAborted();
  }
  function pass(beats: number, isDone = (): boolean => false): Promise<void> {
    const end = clock.steady() + beats * site.beat;
    return until(() => isDone() || clock.steady() >= end);
  }
  /** The link runs on real time, and must not move the first fault to another part of the plant's cycle. */
  const reach = (beat: number): Promise<void> => until(() => clock.steady() >= site.start + beat * site.beat);
  async function onLink(isDone: () => boolean, failure: string): Promise<void> {
    const end = performance.now() + LINK_PATIENCE;
    await until(() => isDone() || performance.now() >= end);
    if (!isDone()) fail(failure);
  }

  await onLink(() => uplink().connected, 'the gateway did not connect to the office');
  narrator.tell('link', 'The gateway is connected to the office.');
  await reach(OPENING);

  narrator.tell('link', 'The link drops.');
  receiver.cut();
  await onLink(() => !uplink().connected, 'the gateway did not notice that the link was down');
  await reach(OPENING + INTERLUDE);
  if (journalled.length > 0) fail(`"${journalled[0].monitor}" raised an alarm on a healthy site`);

  const catches: string[] = [];
  for (const { monitors, start } of simulation.breakdowns) {
    const findAlarm = (name: string) => journalled.find(({ monitor }) => monitor === name);
    const early = monitors.find(findAlarm);
    if (early) fail(`"${early}" raised an alarm before its fault began`);
    narrator.tell('site', start());
    const before = journalled.length;
    const brokenAt = clock.steady();
    await pass(LONGEST_DETECTION, () => monitors.every(findAlarm));
    for (const name of monitors) {
      const alarm = findAlarm(name) ?? fail(`"${name}" did not catch the fault`);
      const delay = Math.round((Date.parse(alarm.time) - brokenAt) / MINUTE) * MINUTE;
      catches.push(`"${name}" caught its fault ${formatDuration(delay)} after it began.`);
    }
    await pass(INTERLUDE);
    if (monitors.length > 0) narrator.tell('gateway', `Events waiting on disk: ${uplink().backlog}.`);
    else if (journalled.length > before) fail(`"${journalled[before].monitor}" raised a false alarm`);
  }

  narrator.tell('link', 'The link returns.');
  receiver.restore();
  const countDelivered = (): number => new Set(received.map(({ id }) => id)).size;
  const hasArrived = (): boolean => countDelivered() === journalled.length && uplink().backlog === 0;
  await onLink(hasArrived, 'the alarm did not reach the office');

  narrator.remark(
    [
      ...catches,
      `That took no network. Events delivered when the link returned: ${countDelivered()} of ${journalled.length}.`,
    ].join('\n'),
  );
}

function fail(reason: string): never {
  throw new OperationError(`The demo failed: ${reason}.`);
}
