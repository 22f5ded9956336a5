import { HOUR, parseDuration } from '../../../foundation/duration.ts';
import { InputError } from '../../../foundation/errors.ts';
import { suggest } from '../../../foundation/suggestion.ts';
import { splitList } from '../../../foundation/typed-list.ts';
import { readTimeRange } from '../../export/time-range.ts';
import type { TimeRange } from '../../store/readings/stored-frame.ts';
import type { Reply, RouteParts, Routes } from '../route.ts';
import { alarmDetails } from './alarm-detail.ts';
import { csvDownloads } from './csv-download.ts';
import { QueryLane } from './query-lane.ts';

const LAST_TIME = Date.UTC(9999, 0);
const iso = (time: number): string => new Date(time).toISOString();
const asJson = (body: string): Reply => ({ type: 'application/json; charset=utf-8', body });

/** A misspelt parameter would otherwise give a wrong answer in silence. An empty one counts as left out. */
function parameters<Name extends string>(query: URLSearchParams, ...names: Name[]): Partial<Record<Name, string>> {
  for (const key of query.keys()) {
    if (!names.includes(key as Name))
      throw new InputError(`There is no parameter "${key}" here. ${suggest(key, names)}`);
  }
  return Object.fromEntries(names.map((name) => [name, query.getAll(name).join(',') || undefined])) as never;
}

function wholeNumber(
  name: string,
  typed: string | undefined,
  least: number,
  most = Number.MAX_SAFE_INTEGER,
): number | undefined {
  if (typed === undefined) return undefined;
  if (/^\d+$/.test(typed) && Number(typed) >= least && Number(typed) <= most) return Number(typed);
  throw new InputError(`${name} "${typed}" is not a whole number from ${least} to ${most}.`);
}

export function historyRoutes(parts: RouteParts): Routes {
  const { dataDir, id } = parts.config().gateway;
  const lane = new QueryLane(dataDir, parts.stopped);
  const detailOf = alarmDetails(parts, lane);
  const download = csvDownloads(dataDir);
  const now = (): number => Math.floor(parts.clock.wall(parts.clock.steady()));

  function rangeOf(typed: { from?: string; to?: string }): TimeRange {
    // In a URL, the plus of a time zone that was not escaped reads as a space.
    const [from, to] = [typed.from, typed.to].map((time) => time?.replace(/(T[\d:.]+) (?=\d\d:?\d\d$)/, '$1+'));
    try {
      const range = readTimeRange({ from, to }, now());
      const clamp = (time: number): number => Math.max(0, Math.min(Math.round(time), LAST_TIME));
      return { from: clamp(range.from), to: clamp(range.to) };
    } catch (error) {
      throw error instanceof InputError ? new InputError(error.message.replace(/--(from|to) /g, '$1 ')) : error;
    }
  }

  return {
    async 'GET /api/series'({ query, signal }) {
      const typed = parameters(query, 'points', 'from', 'to', 'width');
      const points = splitList(typed.points ?? '');
      if (points.length === 0) throw new InputError('Name the points, as in ?points=pump.current,radar.level.');
      const range = rangeOf(typed);
      const to = typed.to ? range.to : Math.max(now(), range.from);
      const from = typed.from ? range.from : Math.max(0, to - HOUR);
      const width = wholeNumber('width', typed.width, 1, 4000) ?? 1000;
      const configured = points.filter((point) => parts.config().catalog.names.has(point));
      return asJson(await lane.text('series', { points, configured, from, to, width }, signal));
    },
    async 'GET /api/readings.csv'({ query, signal }) {
      const { points, summary, ...times } = parameters(query, 'points', 'from', 'to', 'summary');
      const { from, to } = rangeOf(times);
      if (summary && !parseDuration(summary)) {
        throw new InputError(`summary "${summary}" is not a period. Write it with its unit, such as 15m or 1h.`);
      }
      await lane.text('points', splitList(points ?? ''), signal);
      const body = download(
        { points, summary, from: iso(from), to: iso(to) },
        AbortSignal.any([signal, parts.stopped]),
      );
      return { type: 'text/csv; charset=utf-8', body, fileName: `${id}-readings.csv` };
    },
    async 'GET /api/alarms'({ query, signal }) {
      const typed = parameters(query, 'limit', 'before');
      const limit = wholeNumber('limit', typed.limit, 1, 1000) ?? 50;
      const before = wholeNumber('before', typed.before, 0) ?? Number.MAX_SAFE_INTEGER;
      return asJson(await lane.text('alarms', { limit, before }, signal));
    },
    'GET /api/alarms/*': async ({ rest, signal }) => ({ json: await detailOf(rest, signal) }),
    async 'GET /api/events'({ query, signal }) {
      const typed = parameters(query, 'limit', 'after');
      const limit = wholeNumber('limit', typed.limit, 1, 1000) ?? 100;
      return asJson(await lane.text('events', { limit, after: wholeNumber('after', typed.after, 0) }, signal));
    },
  };
}
