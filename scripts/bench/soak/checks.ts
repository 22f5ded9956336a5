import type { Event } from '../../../agent/alarms/event.ts';
import type { Status } from '../../../agent/status/status.ts';
import type { World } from './calendar.ts';
import type { Usage } from './driven-agent.ts';
import { brokenEpisodes, episodesOf, gapsIn } from './event-audit.ts';
import { describeSize, larger } from './folder-size.ts';
import { growthOf, type Month, mebibytes } from './month.ts';
import type { ReadingAudit } from './reading-audit.ts';
import { MAX_SIZE } from './station.ts';
import { START } from './true-time.ts';

/** In a shorter run, the agent is still warming up, and may neither fill its store nor train. */
export const LONG_RUN_DAYS = 180;
const MOST_RSS_GROWTH = 4 * 2 ** 20;
const MOST_DATA_GROWTH = 0.5 * 2 ** 20;
/** A connection or a query's process comes and goes. */
const MOST_DESCRIPTOR_GROWTH = 3;
const TROUBLE = ['store.failed', 'store.damaged', 'model.failed'];

export interface Check {
  readonly name: string;
  readonly figure: string;
  /** Empty if it passed. */
  readonly faults: readonly string[];
}

export interface Findings extends World {
  readonly days: number;
  readonly months: readonly Month[];
  readonly happened: ReadonlyMap<string, number>;
  /** At the end. */
  readonly status: Status;
  readonly readings: ReadingAudit;
  readonly unsent: readonly string[];
  readonly damage: readonly string[];
}

const limited = (name: string, figure: string, isSound: boolean): Check => ({
  name,
  figure,
  faults: isSound ? [] : [figure],
});

export function checksOf(findings: Findings): Check[] {
  const { days, months, happened, status, office, gateway, visitor, readings, unsent, damage } = findings;
  const events = [...office.fromBroker.values()];
  const flat = (name: string, measure: keyof Usage, most: number): Check => {
    const growth = growthOf(months, measure);
    return limited(
      `${name} flat`,
      `Grew by ${measure === 'descriptors' ? growth : `${mebibytes(growth)} MiB`}`,
      growth <= most,
    );
  };
  const caught = (fault: string, monitor: string): Check => {
    const [faults, alarms] = [happened.get(fault), episodesOf(events, monitor)];
    return limited(`One \`${monitor}\` alarm for each fault`, `${alarms} for ${faults}`, alarms === faults);
  };
  const largest = months.map(({ fullest }) => fullest).reduce(larger);
  const { readings: dropped = 0, unstored = 0 } = status.store.dropped ?? {};
  const trainings = events.filter(
    ({ type, message }) => type === 'model.trained' && message.startsWith('bearing'),
  ).length;
  const forWebhook = events.filter(({ held }) => !held);

  const isUnmarkedOutlier = ({ time, clock }: Event): boolean =>
    !clock && (Date.parse(time) < START || Date.parse(time) > findings.time.get());

  const ofLongRun = (): Check[] => [
    flat('RSS', 'rss', MOST_RSS_GROWTH),
    flat('Data', 'data', MOST_DATA_GROWTH),
    flat('Descriptors', 'descriptors', MOST_DESCRIPTOR_GROWTH),
    limited('Retention worked', `${dropped} readings dropped`, dropped > 0),
    limited('The monitor that learns went on training', `${trainings} models`, trainings >= days / 60),
  ];
  return [
    ...(days >= LONG_RUN_DAYS ? ofLongRun() : []),
    limited('Data folder under `maxSize`', `At most ${describeSize(largest)}`, largest.bytes <= MAX_SIZE),
    { name: 'Every event at the broker', figure: `${status.seq} events`, faults: gapsIn(events, status) },
    {
      name: 'Every event that is not held at the webhook',
      figure: `${forWebhook.length} events`,
      faults: forWebhook.filter(({ id }) => !office.fromWebhook.has(id)).map(({ seq }) => `event ${seq} is missing`),
    },
    {
      name: 'Each alarm raised once and cleared once',
      figure: `${episodesOf(events)} alarms`,
      faults: brokenEpisodes(events, status),
    },
    {
      name: 'Events on a wrong clock are marked',
      figure: `${events.filter(({ clock }) => clock).length} marked`,
      faults: events.filter(isUnmarkedOutlier).map(({ seq, type, time }) => `event ${seq}, ${type}, is dated ${time}`),
    },
    caught('pump1-tripped', 'trip'),
    caught('dead radar', 'silent:radar'),
    { name: 'Database whole', figure: `${months.length} integrity checks`, faults: damage },
    {
      name: 'Values as served, at their true times',
      figure: `${readings.stored} stored, ${readings.sent} sent`,
      faults: readings.stored > 0 ? readings.faults : ['nothing is stored'],
    },
    limited('No reading lost before the store', `${unstored} lost`, unstored === 0),
    { name: 'Telemetry has all that is stored', figure: 'Yes', faults: unsent },
    { name: 'Requests answered', figure: `${visitor.requests} requests`, faults: visitor.failures },
    {
      name: 'No errors',
      figure: 'None',
      faults: [
        gateway.errors,
        ...events.filter(({ type }) => TROUBLE.includes(type)).map(({ message }) => message),
      ].filter(Boolean),
    },
  ];
}
