import { z } from 'zod';
import { PRIORITIES, type StandingAlarm } from '../../alarms/event.ts';
import type { SiteReport } from '../../remote/report.ts';
import { parseObject } from '../../remote/requests.ts';
import type { Office } from './office.ts';

/** What the office knows of a gateway. A field is absent where it is not known, as `alarms` is after a bare will. */
export interface Site extends Partial<SiteReport> {
  readonly gateway: string;
  readonly online: boolean;
  /** In place of `alarms`, where they were too many for the broker. */
  readonly alarmCount?: number;
  /** Epoch milliseconds: when its report arrived or, for a retained one, the time that it states. */
  readonly lastHeard?: number;
}

/** A malformed field counts as absent, so that it cannot hide the rest of a site. */
const lenient = <Value>(schema: z.ZodType<Value>) => schema.optional().catch(undefined);
const text = lenient(z.string());
const count = z.int().nonnegative();
const texts = lenient(z.array(z.string()));
const textsByName = lenient(z.record(z.string(), z.string()));

const alarmSchema = z.object({
  alarm: z.string().catch(''),
  monitor: z.string().catch('?'),
  priority: z.enum(PRIORITIES).catch('high'),
  since: z.string().catch(''),
  message: z.string().catch(''),
  asset: text,
  held: text,
  group: text,
  acknowledged: lenient(z.object({ by: z.string(), time: z.string() })),
}) as z.ZodType<StandingAlarm>;

const reportSchema = z.object({
  online: z.boolean(),
  version: text,
  time: text,
  journal: lenient(z.string().max(100)),
  seq: lenient(count),
  alarms: lenient(z.array(alarmSchema)),
  alarmCount: lenient(count),
  problems: texts,
  backlog: lenient(z.object({ events: count, frames: lenient(count) })),
  heartbeat: lenient(z.number().positive()),
  config: text,
  models: textsByName,
  trial: text,
  staged: texts,
  failed: textsByName,
  installedConfig: text,
  edited: lenient(z.boolean()),
  arch: text,
});
const keptSchema = z.object({ report: reportSchema });
type Report = Omit<Site, 'gateway'>;

/** The payload as `schema` reads it, or undefined if it is anything else. */
export function readPayload<Value>(schema: z.ZodType<Value>, payload: Buffer): Value | undefined {
  return schema.safeParse(parseObject(payload)).data;
}

/** The topic says who speaks, because that is what a broker's ACL guards. */
export const gatewayOf = (topic: string): string => topic.split('/')[1];

const isWill = ({ online, time, seq }: Report): boolean => !online && time === undefined && seq === undefined;

function heard(report: Report, retained: boolean): Report {
  const now = Date.now();
  return { ...report, lastHeard: retained ? Math.min(Date.parse(report.time ?? ''), now) || undefined : now };
}

function merged(gateway: string, status: Report, whole: Report | undefined): Site {
  if (!isWill(status)) return { gateway, ...status };
  // The whole report goes first: its `seq` means nothing under another journal id.
  return { gateway, ...status, ...whole, online: false };
}

/**
 * Every site that has a status at the broker, kept up to date. `onChange` is called for each report, the retained ones
 * included, and with no site when one is forgotten.
 */
export async function followSites(
  office: Office,
  onChange?: (gateway: string, site: Site | undefined, retained: boolean) => void,
): Promise<Map<string, Site>> {
  const sites = new Map<string, Site>();
  const statuses = new Map<string, Report>();
  const wholes = new Map<string, Report>();

  const update = (gateway: string, status: Report, retained: boolean): void => {
    const site = merged(gateway, status, wholes.get(gateway));
    statuses.set(gateway, status);
    sites.set(gateway, site);
    onChange?.(gateway, site, retained);
  };
  const keep = (gateway: string, report: Report, retained: boolean): Report => {
    const known = wholes.get(gateway);
    // A reconnection brings the same report again, which is not hearing from the site.
    const isRepeat = retained && known !== undefined && known.time === report.time;
    const whole = isRepeat ? { ...report, lastHeard: known.lastHeard } : heard(report, retained);
    wholes.set(gateway, whole);
    return whole;
  };

  await office.subscribe('picket/+/status', (payload, topic, retained) => {
    const gateway = gatewayOf(topic);
    if (payload.length === 0) {
      statuses.delete(gateway);
      wholes.delete(gateway);
      if (sites.delete(gateway)) onChange?.(gateway, undefined, retained);
      return;
    }
    const status = readPayload(reportSchema, payload);
    if (status) update(gateway, isWill(status) ? status : keep(gateway, status, retained), retained);
  });
  await office.subscribe('picket/+/replies', (payload, topic, retained) => {
    const gateway = gatewayOf(topic);
    const status = statuses.get(gateway);
    // A live copy says nothing that the status does not.
    if (!retained || !status || !isWill(status)) return;
    const report = readPayload(keptSchema, payload)?.report;
    const known = wholes.get(gateway);
    if (!report || (report.time ?? '') < (known?.time ?? '')) return;
    keep(gateway, report, true);
    update(gateway, status, true);
  });
  return sites;
}
