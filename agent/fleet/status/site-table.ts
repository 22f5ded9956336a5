import { formatDuration, MINUTE, SECOND } from '../../../foundation/duration.ts';
import { PRIORITIES, type StandingAlarm } from '../../alarms/event.ts';
import { alignColumns, counted, titledTable } from '../../cli/output.ts';
import { printable } from '../../log.ts';
import type { Site } from '../office/sites.ts';

/** Worst first. */
const HEALTHS = ['offline', 'silent', 'degraded', 'ok'] as const;
type Health = (typeof HEALTHS)[number];
const MISSED_HEARTBEATS = 2;
const WIDEST_CELL = 60;

export function healthOf({ online, heartbeat, lastHeard, problems }: Site, now: number): Health {
  if (!online) return 'offline';
  // A broker that crashed publishes no will, and may come back with a status that says online for ever.
  if (heartbeat && lastHeard && now - lastHeard > MISSED_HEARTBEATS * heartbeat + MINUTE) return 'silent';
  return problems?.length ? 'degraded' : 'ok';
}

const paging = ({ alarms = [] }: Site): StandingAlarm[] => alarms.filter(({ held }) => !held);

/** The rank of the highest priority that pages, or -1. */
function urgency(site: Site): number {
  const ranks = paging(site).map(({ priority }) => PRIORITIES.indexOf(priority));
  return ranks.reduce((most, rank) => Math.max(most, rank), site.alarmCount ? PRIORITIES.indexOf('high') : -1);
}

/** Sites in alarm by priority, then by health, then those with a local edit, then by name. */
export function troubledFirst(sites: readonly Site[], now: number): Site[] {
  const byName = new Intl.Collator('en', { numeric: true }).compare;
  return sites
    .map((site) => ({ site, urgency: urgency(site), health: HEALTHS.indexOf(healthOf(site, now)) }))
    .sort(
      (a, b) =>
        b.urgency - a.urgency ||
        a.health - b.health ||
        Number(!a.site.edited) - Number(!b.site.edited) ||
        byName(a.site.gateway, b.site.gateway),
    )
    .map(({ site }) => site);
}

export function siteJson(site: Site, now: number): object {
  const lastHeard = site.lastHeard ? new Date(site.lastHeard).toISOString() : null;
  const { version = null, config = null, alarms = null, backlog = null } = site;
  return { ...site, version, config, alarms, backlog, health: healthOf(site, now), lastHeard };
}

const ago = (time: number | undefined, now: number): string =>
  time ? `${formatDuration(Math.max(SECOND, Math.round((now - time) / SECOND) * SECOND))} ago` : '?';

const clipped = (text: string): string => (text.length > WIDEST_CELL ? `${text.slice(0, WIDEST_CELL - 3)}...` : text);

const versionCell = ({ version = '?', trial }: Site): string => (trial ? `${version} (${trial} on trial)` : version);

function configCell({ config, edited, heartbeat }: Site): string {
  return `${config ?? (heartbeat ? 'installed' : '?')}${edited ? ' (local edit)' : ''}`;
}

function alarmsCell(site: Site): string {
  const { alarms, alarmCount } = site;
  if (!alarms) return String(alarmCount ?? '?');
  const active = paging(site);
  const held = alarms.length - active.length;
  const worst = PRIORITIES[urgency(site)];
  const first = active.find(({ priority }) => priority === worst);
  const parts = [
    first && `${first.monitor} (${worst}${first.acknowledged ? ', acknowledged' : ''})`,
    active.length > 1 && `${active.length - 1} more`,
    held > 0 && `${held} held`,
  ];
  return parts.filter(Boolean).join(', ') || '-';
}

function backlogCell({ backlog }: Site): string {
  if (!backlog) return '?';
  const { events, frames } = backlog;
  return [events && counted(events, 'event'), frames && counted(frames, 'frame')].filter(Boolean).join(', ') || '-';
}

function summary(sites: readonly Site[], now: number): string {
  const healths = sites.map((site) => healthOf(site, now));
  const tally = (label: string, { length }: readonly unknown[]): string[] => (length > 0 ? [`${length} ${label}`] : []);
  const byHealth = HEALTHS.flatMap((health) =>
    tally(
      health,
      healths.filter((other) => other === health),
    ),
  );
  const inAlarm = sites.filter((site) => urgency(site) >= 0).length;
  const edited = tally(
    'edited locally',
    sites.filter((site) => site.edited),
  );
  return `${counted(sites.length, 'site')}: ${byHealth.join(', ')}; ${[`${inAlarm} in alarm`, ...edited].join('; ')}.`;
}

export function siteTable(sites: readonly Site[], now: number): string[] {
  const rows = sites.map((site) =>
    [
      site.gateway,
      healthOf(site, now),
      versionCell(site),
      configCell(site),
      alarmsCell(site),
      backlogCell(site),
      ago(site.lastHeard, now),
      site.problems?.join('; ') ?? '',
    ].map((cell) => printable(clipped(cell))),
  );
  const head = ['SITE', 'HEALTH', 'VERSION', 'CONFIG', 'ALARMS', 'BACKLOG', 'LAST HEARD', 'PROBLEMS'];
  return [...alignColumns([head, ...rows]), '', summary(sites, now)];
}

export function siteDetails(site: Site, now: number, waiting: readonly string[]): string[] {
  const { lastHeard, models = {}, staged = [], failed = {}, problems = [], alarms, journal, seq } = site;
  const facts = [
    ['Site', site.gateway],
    ['Health', healthOf(site, now)],
    ...problems.map((problem) => ['Problem', problem]),
    ['Last heard', lastHeard ? `${new Date(lastHeard).toISOString()}, ${ago(lastHeard, now)}` : '?'],
    ['Version', versionCell(site)],
    ['Config', configCell(site)],
    ...Object.entries(models).map(([name, version]) => ['Model', `${name} ${version}`]),
    ...staged.map((version) => ['Staged', version]),
    ...waiting.map((version) => ['Waiting', `${version}, in the broker until the site is back`]),
    ...Object.entries(failed).map(([version, reason]) => ['Failed', `${version}: ${reason}`]),
    ['Backlog', backlogCell(site)],
    ['Journal', `${journal ?? '?'}${seq === undefined ? '' : `, up to #${seq}`}`],
  ];
  const rows = alarms?.map(({ monitor, priority, since, held, acknowledged, message }) => {
    const state = [held, acknowledged && `acknowledged by ${acknowledged.by}`].filter(Boolean).join(', ');
    return [monitor, priority, `since ${since}`, state, message];
  });
  const title = site.online ? 'Alarms' : 'Alarms when last heard';
  const standing = rows ? titledTable(title, rows) : ['', `${title}: ${alarmsCell(site)}`];
  return [...alignColumns(facts), ...standing].map(printable);
}
