import { HOUR, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { messageOf } from '../../foundation/errors.ts';
import type { Log } from '../../foundation/log.ts';
import type { Agent } from '../agent.ts';
import { handover } from './handover.ts';
import type { UpdateSite } from './site.ts';
import { changeState, readState, type UpdateState } from './state.ts';
import { startFetching } from './transport/https.ts';
import { workingIn } from './trial.ts';

/** By then every device has been polled, and a start that was going to fail has. */
const SETTLED_AFTER: Milliseconds = 10 * SECOND;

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
  const { reports, staged } = readState(site);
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
  const noteWhatWorks = (): void =>
    change((state) => {
      const now = workingIn(agent.status());
      // Just after a start, what has not worked yet may still.
      const keep = (kind: keyof typeof now): string[] =>
        performance.now() - started < SETTLED_AFTER ? [...new Set([...state.working[kind], ...now[kind]])] : now[kind];
      state.working = { devices: keep('devices'), uplinks: keep('uplinks') };
      state.falseStarts = 0;
    });
  timers.push(
    setTimeout(noteWhatWorks, 2 * SECOND),
    setTimeout(noteWhatWorks, SETTLED_AFTER + SECOND),
    setInterval(noteWhatWorks, HOUR),
  );
  const { url, every, ca } = site.fetching;
  const stopFetching =
    url === undefined ? undefined : startFetching({ url, every, ca }, { site, report: agent.report }, log);
  // Staged after the launcher looked, and before this agent could be asked.
  if (staged.some((id) => !deferred.includes(id))) relaunch();

  return () => {
    stop();
    stopFetching?.();
    noteWhatWorks();
  };
}
