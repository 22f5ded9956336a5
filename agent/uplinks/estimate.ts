import type { Bytes } from '../../foundation/byte-size.ts';
import { DAY, type Milliseconds } from '../../foundation/duration.ts';
import type { PointAddress } from '../polling/point-catalog.ts';
import type { Broker } from './mqtt/broker.ts';
import type { UplinkConfig } from './section.ts';
import { LARGEST } from './telemetry/pace.ts';
import { POINTS_PER_MESSAGE } from './telemetry/summaries.ts';

/** IPv4 and TCP with timestamps. */
const PACKET_HEADERS: Bytes = 52;
const PACKET_PAYLOAD: Bytes = 1400;
const TLS_RECORD: Bytes = 22;
/** A float32 and its comma. A 16-bit reading takes about half. */
const VALUE: Bytes = 9.3;
/** A frame's `seq` and offset. */
const RAW_FRAME: Bytes = 13;
/** The keys and time of a series, and the topic, id and origin of a message. */
const RAW_SERIES: Bytes = 80;
const ENVELOPE: Bytes = 150;
const WINDOW_TIMES: Bytes = 80;
/** One point's summary, without its name. */
const SUMMARY_ROW: Bytes = 75;
/** A Sparkplug metric sent by alias, with its time and a double. */
const SPARKPLUG_METRIC: Bytes = 21;
/** A status with no alarms, and its topic. */
const REPORT: Bytes = 300;

interface Traffic {
  readonly messages: number;
  readonly bytes: Bytes;
}

/** A day's bytes on the link, both ways and with TCP/IP, when nothing alarms and the link stays up. */
export function estimateDay(uplink: UplinkConfig, points: readonly PointAddress[]): Bytes {
  if (uplink.type === 'webhook') return 0;
  const { messages, bytes } = dailyTelemetry(uplink, points);
  // Any acknowledged message puts off the next ping.
  const pings = messages < DAY / uplink.keepalive ? DAY / uplink.keepalive : 0;
  // Every second full packet is acknowledged.
  const headers = 1.5 * PACKET_HEADERS * (bytes / PACKET_PAYLOAD);
  // A report goes twice: as the status, and as the copy that outlasts the will.
  const reports = uplink.type === 'mqtt' ? (2 * DAY) / uplink.heartbeat : 0;
  return bytes + headers + reports * REPORT + (messages + pings + reports) * exchange(uplink);
}

/** A request, its answer, and TCP's acknowledgement of each. */
function exchange({ secure }: Broker): Bytes {
  return 4 * PACKET_HEADERS + 2 * (2 + (secure ? TLS_RECORD : 0));
}

function dailyTelemetry(uplink: Exclude<UplinkConfig, { type: 'webhook' }>, points: readonly PointAddress[]): Traffic {
  if (!uplink.telemetry) return { messages: 0, bytes: 0 };
  if (uplink.type !== 'mqtt') return sparkplug(points, uplink.telemetry === 'raw' ? 0 : uplink.telemetry);
  return uplink.telemetry === 'raw' ? raw(points, uplink.batch) : summaries(points, uplink.telemetry);
}

function raw(points: readonly PointAddress[], batch: Milliseconds): Traffic {
  const feeds = [...Map.groupBy(points, ({ feed }) => feed).values()];
  const readings = sum(feeds, (feed) => (DAY / feed[0].every) * (RAW_FRAME + VALUE * feed.length));
  const batches = Math.min(DAY / batch, Math.max(0, ...feeds.map(([{ every }]) => DAY / every)));
  const messages = Math.max(batches, readings / LARGEST);
  const names = sum(feeds, (feed) => {
    const [{ device, every }] = feed;
    const series = RAW_SERIES + device.length + sum(feed, ({ name }) => name.length - device.length + 4);
    return Math.min(messages, DAY / every) * series;
  });
  return { messages, bytes: readings + names + messages * ENVELOPE };
}

function summaries(points: readonly PointAddress[], interval: Milliseconds): Traffic {
  const messages = (DAY / interval) * Math.ceil(points.length / POINTS_PER_MESSAGE);
  const rows = sum(points, ({ name, every }) => (DAY / Math.max(interval, every)) * (SUMMARY_ROW + name.length));
  return { messages, bytes: rows + messages * (ENVELOPE + WINDOW_TIMES) };
}

/** As if every value changed at every poll. */
function sparkplug(points: readonly PointAddress[], interval: Milliseconds): Traffic {
  const changes = ({ every }: PointAddress): number => DAY / Math.max(interval, every);
  const messages = sum(points, (point) => (point.index === 0 ? changes(point) : 0));
  return { messages, bytes: SPARKPLUG_METRIC * sum(points, changes) };
}

function sum<Item>(items: readonly Item[], amount: (item: Item) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}
