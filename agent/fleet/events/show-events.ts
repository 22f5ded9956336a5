import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { InputError, messageOf, OperationError } from '../../../foundation/errors.ts';
import { readUserFile } from '../../../foundation/files.ts';
import { describeEvent, type Event } from '../../alarms/event.ts';
import { counted, printLines } from '../../cli/output.ts';
import { stopSignal } from '../../cli/stop-signal.ts';
import { readTime } from '../../export/time-range.ts';
import { printable } from '../../log.ts';
import { checkOutput, writeWhole } from '../../workbench/output-file.ts';
import { withOffice } from '../office/office.ts';
import { matchesSites, selectSites } from '../office/site-patterns.ts';
import { followSites, readPayload } from '../office/sites.ts';
import { safeJson } from '../office/terminal-text.ts';
import type { StatusOptions } from '../status/show-status.ts';
import { MOST_PAST_EVENTS, pastEvents } from './history.ts';
import { followEvents, type Positions, positionsSchema } from './stream.ts';

export interface EventsOptions extends StatusOptions {
  readonly state?: string;
  readonly since?: string;
  readonly last?: string;
}

const SAVE_EVERY: Milliseconds = SECOND;
const SITES_AT_ONCE = 20;
const stateSchema = z.strictObject({ positions: positionsSchema });

const say = (message: string): void => console.error(printable(message));

function eventLine(event: Event, json: boolean | undefined, late = false): string {
  if (json) return safeJson(late ? { ...event, late } : event);
  return printable(`${event.time} ${event.gateway} ${describeEvent(event)}${late ? ' [recovered late]' : ''}`);
}

function readPositions(path: string): Positions {
  checkOutput('--state', path, []);
  const saved = existsSync(path) ? readUserFile(path, 64) : undefined;
  if (!saved?.length) return {};
  const state = readPayload(stateSchema, saved);
  if (!state) throw new InputError(`${path} is not a state file of \`fleet events\`. Name another file, or remove it.`);
  return state.positions;
}

async function follow(options: EventsOptions): Promise<void> {
  const { state, json } = options;
  const positions = state === undefined ? {} : readPositions(state);
  let saved = '';
  const save = async (): Promise<void> => {
    const text = state && JSON.stringify({ positions });
    if (!text || text === saved) return;
    // An event counts as shown only once it has left this process.
    if (await new Promise((resolve) => process.stdout.write('', resolve))) return;
    await writeWhole(state, [text]);
    saved = text;
  };
  await withOffice(options, async (office) => {
    const sites = await followSites(office);
    const stream = await followEvents(office, {
      positions,
      sites,
      includes: (gateway) => matchesSites(options.sites, gateway),
      onEvent: (event, late) => process.stdout.write(`${eventLine(event, json, late)}\n`),
      onNotice: say,
    });
    office.onDisconnect((problem) => say(`${problem} Trying again.`));
    office.onConnect(() => say('The broker is back.'));
    const stopping = new AbortController();
    void stopSignal().then(() => stopping.abort());
    await save();
    const followed = [...sites.keys()].filter((gateway) => matchesSites(options.sites, gateway));
    say(`Following ${counted(followed.length, 'site')}. Press Ctrl+C to stop.`);
    while (await sleep(SAVE_EVERY, true, stopping).catch(() => false)) await save();
    stream.stop();
    await save();
  });
}

async function listPast(options: EventsOptions): Promise<void> {
  if (options.state) throw new InputError('--state is for following. Leave it out, or leave out --since and --last.');
  const since = options.since === undefined ? -Infinity : readTime('since', options.since, Date.now());
  const last = Number(options.last ?? MOST_PAST_EVENTS);
  if (!Number.isInteger(last) || last < 1 || last > MOST_PAST_EVENTS) {
    throw new InputError(`--last must be a whole number from 1 to ${MOST_PAST_EVENTS}.`);
  }
  await withOffice(options, async (office) => {
    const sites = selectSites(await followSites(office), options.sites);
    const waiting = sites.values();
    const timed: [time: number, line: string][] = [];
    let failures = 0;
    const work = async (): Promise<void> => {
      for (const site of waiting) {
        try {
          const events = await pastEvents(office, site, { since, last });
          if (events.length === MOST_PAST_EVENTS) say(`${site.gateway}: listing only its last ${last} events.`);
          // A clock that was set back must not reorder one site's events.
          let time = 0;
          for (const event of events) {
            time = Math.max(time, Date.parse(event.time) || 0);
            timed.push([time, eventLine(event, options.json)]);
          }
        } catch (error) {
          failures++;
          say(`${site.gateway}: ${messageOf(error)}`);
        }
      }
    };
    await Promise.all(Array.from({ length: SITES_AT_ONCE }, work));
    await printLines(timed.sort(([a], [b]) => a - b).map(([, line]) => line));
    if (failures > 0) throw new OperationError(`The list lacks ${failures} of ${counted(sites.length, 'site')}.`);
  });
}

export function showEvents(options: EventsOptions): Promise<void> {
  return options.since === undefined && options.last === undefined ? follow(options) : listPast(options);
}
