import { MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { messageOf } from '../../foundation/errors.ts';
import type { Log } from '../../foundation/log.ts';
import type { Agent } from '../agent.ts';
import { editWatch } from './edit-watch.ts';
import { handover } from './handover.ts';
import type { UpdateSite } from './site.ts';
import { changeState, readState, type UpdateState } from './state.ts';
import { workingIn } from './trial.ts';

const LOOK_EVERY: Milliseconds = 10 * SECOND;
/** What worked this lately counts as working, so that a blip does not excuse a release from it. */
const LATELY: Milliseconds = 2 * MINUTE;
/** A release that lasts this long has started well. */
const SETTLED_AFTER: Milliseconds = 5 * MINUTE;

/**
 * The running agent's part in updates: it journals what the launcher did, and notes what works, for a later trial.
 * Returns the function to call before the agent stops.
 */
export function attendToUpdates(site: UpdateSite, agent: Agent, relaunch: () => void, log: Log): () => void {
  const change = (work: (state: UpdateState) => void): void => {
    try {
      changeState(site, work);
    } catch (error) {
      log.warn(`Cannot record the state of updates: ${messageOf(error)}.`);
    }
  };
  const { trial, deferred = [] } = handover() ?? {};
  const { reports, staged, working } = readState(site);
  for (const { type, message } of reports) agent.report(type, message);
  const { seq } = agent.status();
  // Forgotten only once the journal has them, so that a kill repeats a report and never loses one.
  let unconfirmed = reports.length;
  const forgetReports = (): void => {
    if (unconfirmed === 0 || agent.status().seq <= seq) return;
    change((state) => state.reports.splice(0, unconfirmed));
    unconfirmed = 0;
    clearInterval(timers[0]);
  };
  const timers = reports.length > 0 ? [setInterval(forgetReports, 200)] : [];
  const stop = (): void => {
    timers.forEach(clearTimeout);
    forgetReports();
  };
  if (trial) return stop;

  const started = performance.now();
  const seenAt = {
    devices: new Map(working.devices.map((name) => [name, started])),
    uplinks: new Map(working.uplinks.map((name) => [name, started])),
  };
  let noted = JSON.stringify(working);
  const noteWhatWorks = (): void => {
    const now = performance.now();
    const present = workingIn(agent.status());
    const lately = (kind: keyof typeof seenAt): string[] => {
      for (const name of present[kind]) seenAt[kind].set(name, now);
      return [...seenAt[kind]].filter(([, time]) => now - time < LATELY).map(([name]) => name);
    };
    const works = { devices: lately('devices'), uplinks: lately('uplinks'), store: present.store };
    if (JSON.stringify(works) !== noted) change((state) => Object.assign(state, { working: works }));
    noted = JSON.stringify(works);
  };
  const noteGoodStart = (): void => change((state) => Object.assign(state, { falseStarts: 0 }));
  const noteEdits = editWatch(site, agent.report);
  const lookForEdits = (): void => {
    try {
      noteEdits();
    } catch (error) {
      log.warn(`Cannot record the state of updates: ${messageOf(error)}.`);
    }
  };
  timers.push(
    setInterval(lookForEdits, 2 * SECOND),
    setTimeout(noteWhatWorks, 2 * SECOND),
    setInterval(noteWhatWorks, LOOK_EVERY),
    setTimeout(noteGoodStart, SETTLED_AFTER),
  );
  const { url, every, ca } = site.fetching;
  const fetching =
    url === undefined
      ? undefined
      : import('./transport/https.ts').then(({ startFetching }) =>
          startFetching({ url, every, ca }, { site, report: agent.report }, log),
        );
  // Staged after the launcher looked, and before this agent could be asked.
  if (staged.some((id) => !deferred.includes(id))) relaunch();

  return () => {
    stop();
    void fetching?.then((stopFetching) => stopFetching());
    noteWhatWorks();
    noteGoodStart();
  };
}
