import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { readAsset } from '../../../agent/assets.ts';
import type { Status } from '../../../agent/status/status.ts';
import { type Database, openForReading } from '../../../agent/store/database.ts';
import { serveOnTcp } from '../../../drivers/simulator/modbus/tcp-server.ts';
import { DAY, MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { calendarOf } from './calendar.ts';
import { type Check, checksOf, LONG_RUN_DAYS } from './checks.ts';
import { episodesOf } from './event-audit.ts';
import { type FolderSize, larger, sizeOf } from './folder-size.ts';
import { Gateway } from './gateway.ts';
import type { Month } from './month.ts';
import { type Office, openOffice } from './office.ts';
import { ReadingAudit } from './reading-audit.ts';
import { configOf, MODEL, Station } from './station.ts';
import { START, TrueTime } from './true-time.ts';
import { Visitor } from './visitor.ts';

const MONTHS = 12;
/** In real time. */
const LONGEST_CATCHING_UP: Milliseconds = MINUTE;
/** In real time. The log is at its largest only for the length of a checkpoint. */
const WEIGH_EVERY: Milliseconds = 100;

export interface Plan {
  /** Runs entry.ts. */
  readonly command: readonly string[];
  readonly folder: string;
  readonly days: number;
  readonly seed: number;
  readonly onMonth?: (month: Month) => void;
}

export async function soak({
  command,
  folder,
  days,
  seed,
  onMonth,
}: Plan): Promise<{ happened: Map<string, number>; checks: Check[] }> {
  await using cleanup = new AsyncDisposableStack();
  const time = cleanup.adopt(new TrueTime(folder), (opened) => opened.close());
  const station = new Station(seed, days, () => time.get());
  const bus = cleanup.adopt(await serveOnTcp(station.bus), (server) => server.close());
  const readings = new ReadingAudit(station);
  const office = await openOffice(readings.seeTelemetry, cleanup);
  const gateway = cleanup.adopt(new Gateway(command, folder), (running) => running.kill());
  const visitor = new Visitor(gateway);
  const dataDir = join(folder, 'data');

  let edition = 0;
  const editConfig = (): void => {
    const config = configOf({ ...office.ports, bus: bus.port }, edition++, Math.min(14, Math.ceil(days / 8)));
    writeFileSync(join(folder, 'picket.yaml'), stringify(config));
  };
  function readStore<Result>(read: (database: Database) => Result): Result {
    const database = openForReading(dataDir) as Database;
    try {
      return read(database);
    } finally {
      database.close();
    }
  }

  const months: Month[] = [];
  const damage: string[] = [];
  let fullest: FolderSize | undefined;
  function weigh(): FolderSize {
    const size = sizeOf(dataDir);
    fullest = larger(size, fullest ?? size);
    return fullest;
  }
  async function endMonth(): Promise<void> {
    // At this speed, the frames that wait for the next commit take megabytes.
    if (days >= LONG_RUN_DAYS) await sleep(2 * SECOND);
    const usage = await gateway.measure();
    readStore((database) => {
      const verdict = String(database.pragma('integrity_check', { simple: true }));
      if (verdict !== 'ok') damage.push(verdict);
      readings.seeStore(database);
    });
    const month = {
      ...usage,
      number: months.length + 1,
      starts: gateway.starts,
      fullest: weigh(),
      modelBytes: sizeOf(dataDir).parts.get('models') ?? 0,
      events: office.fromBroker.size,
      alarms: episodesOf([...office.fromBroker.values()]),
      droppedReadings: (await gateway.status()).store.dropped?.readings ?? 0,
    };
    fullest = undefined;
    months.push(month);
    onMonth?.(month);
  }

  const world = { station, office, gateway, visitor, time, random: seededRandom(seed), editConfig };
  const monthEnds = Array.from({ length: MONTHS }, (_, index) => ({
    time: START + ((index + 1) * days * DAY) / MONTHS,
    name: undefined,
    act: endMonth,
  }));
  const happened = new Map<string, number>();
  writeFileSync(join(folder, MODEL), readAsset(`models/pretrained/${MODEL}`));
  editConfig();
  await gateway.start();
  cleanup.use(setInterval(weigh, WEIGH_EVERY));
  for (const { time: due, name, act } of [...calendarOf(world, days * DAY), ...monthEnds].sort(
    (a, b) => a.time - b.time,
  )) {
    await gateway.runUntil(due);
    await act();
    if (name) happened.set(name, (happened.get(name) ?? 0) + 1);
  }

  const { status, unsent } = await catchUp(gateway, office, () => readStore((database) => readings.unsent(database)));
  await gateway.stop();
  return { happened, checks: checksOf({ ...world, days, months, happened, status, readings, unsent, damage }) };
}

/** The store commits and the uplinks try again by real time, so they are given some with the clock at rest. */
async function catchUp(
  gateway: Gateway,
  office: Office,
  findUnsent: () => string[],
): Promise<{ status: Status; unsent: string[] }> {
  for (const deadline = performance.now() + LONGEST_CATCHING_UP; ; ) {
    await sleep(SECOND);
    const status = await gateway.status();
    const unsent = findUnsent();
    const isSent =
      unsent.length === 0 && office.fromBroker.size >= status.seq && status.uplinks.every(({ backlog }) => !backlog);
    if (isSent || performance.now() > deadline) return { status, unsent };
  }
}
