import { once } from 'node:events';
import { InputError, messageOf, OperationError } from '../foundation/errors.ts';
import type { Log } from '../foundation/log.ts';
import { type Agent, startAgent } from './agent.ts';
import { describeEvent, type Event } from './alarms/event.ts';
import { counted } from './cli/output.ts';
import { systemClock } from './clock.ts';
import { overloads } from './commissioning/bus-load.ts';
import { type Config, loadConfig } from './config/config.ts';
import { releaseReport } from './remote/release-report.ts';
import { selfCommand } from './self-command.ts';
import { notifySystemd } from './service/notify.ts';
import { HANDOVER_VARIABLE, handover } from './updates/handover.ts';
import { installedFile } from './updates/local-edit.ts';
import type { UpdateSite } from './updates/site.ts';
import { changeState } from './updates/state.ts';

export interface Run {
  readonly configFile: string;
  /** Of the `run` command. */
  readonly args: string[];
  readonly site: UpdateSite;
  readonly log: Log;
  readonly stopping: Promise<string>;
}

const RELAUNCH = 'a release';

function load({ configFile, log }: Run): Config {
  const config = loadConfig(configFile);
  for (const warning of [...config.warnings, ...overloads(config.polling)]) log.warn(warning);
  return config;
}

/** Exit code 2 tells systemd not to try again, so it is only for a mistake that someone at the site made and can mend. */
function loadAtStart(run: Run): Config {
  try {
    return load(run);
  } catch (error) {
    const released = handover();
    if (!released || !(error instanceof InputError)) throw error;
    if (released.trial || released.config) throw new OperationError(error.message);
    // Nor is it a reason to roll the code back.
    changeState(run.site, (state) => Object.assign(state, { falseStarts: 0 }));
    throw error;
  }
}

async function reload(run: Run, agent: Agent): Promise<void> {
  if (handover()?.config)
    run.log.warn(`A released configuration is in use, so edits to ${run.configFile} have no effect.`);
  try {
    await agent.reload(load(run));
  } catch (error) {
    agent.report('config.refused', `The configuration was not reloaded, and nothing changed. ${messageOf(error)}`);
  }
}

/** Runs the agent until a signal stops it, or a release sends it back to the launcher. */
export async function runAgent(run: Run): Promise<void> {
  const { site, log } = run;
  const { trial, launcher = selfCommand(run.args) } = handover() ?? {};
  const { promise: relaunching, resolve } = Promise.withResolvers<string>();
  const relaunch = (): boolean => {
    // A trial's launcher is running, and sees the change for itself.
    if (!trial) setImmediate(resolve, RELAUNCH);
    return true;
  };
  const updates =
    site.keys.length > 0 ? { site, report: (type: string, message: string) => agent.report(type, message) } : undefined;

  const config = loadAtStart(run);
  // Noted while the file is still parsed: the watch for edits would otherwise parse it again.
  if (updates) installedFile(run.configFile, site.gateway);
  const onEvent = (event: Event): void => log.info(describeEvent(event));
  const starting = startAgent(config, {
    clock: systemClock(),
    log,
    onEvent,
    updates,
    releases: () => releaseReport(site, run.configFile),
    commands: { relaunch },
  });
  // The file has been read, so an edit that is signalled during the start would otherwise be lost.
  process.on('SIGHUP', async () => {
    const started = await starting.catch(() => undefined);
    if (started) await reload(run, started);
  });
  const agent: Agent = await starting;
  const { version, devices, monitors, web } = agent.status();
  const work = `${counted(devices.length, 'device')} and ${counted(monitors.length, 'monitor')}`;
  log.info(`Picket ${version} is running as ${config.gateway.id}, with ${work}.`);
  if (web?.url) log.info(`The page is at ${web.url}`);
  const stopNotifying = trial ? undefined : notifySystemd(agent.isPolling);
  const stopAttending = updates && (await import('./updates/attendant.ts')).attendToUpdates(site, agent, relaunch, log);

  const orphaned = trial ? [once(process.stdin.resume(), 'end').then(() => 'the end of its launcher')] : [];
  const cause = await Promise.race([run.stopping, relaunching, ...orphaned]);
  log.info(`Stopping on ${cause}.`);
  if (trial) process.stdin.destroy();
  stopAttending?.();
  await agent.stop();
  stopNotifying?.();
  if (cause !== RELAUNCH || (await Promise.race([run.stopping, RELAUNCH])) !== RELAUNCH) return;
  const { [HANDOVER_VARIABLE]: _, ...env } = process.env;
  process.execve?.(launcher[0], [launcher[0], ...launcher[1]], env);
}
