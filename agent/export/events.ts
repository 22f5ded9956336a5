import { describeEvent, type Event } from '../alarms/event.ts';
import { printable } from '../log.ts';
import { type Database, openForReading } from '../store/database.ts';
import { eventReader } from '../store/journal-reader.ts';

const PAGE_EVENTS = 1000;

export function* eventBodies(database: Database): Generator<string> {
  const read = eventReader(database);
  for (let page = read(0, PAGE_EVENTS); page.length > 0; page = read(page[page.length - 1].seq, PAGE_EVENTS)) {
    for (const { body } of page) yield body;
  }
}

function* readableLines(bodies: Iterable<string>): Generator<string> {
  let journal: string | undefined;
  for (const body of bodies) {
    const event: Event = JSON.parse(body);
    if (journal && journal !== event.journal) yield `A new journal begins, ${event.journal}: numbers start again.`;
    journal = event.journal;
    yield printable(`${event.time} ${describeEvent(event)}`);
  }
}

export function* eventLines(dataDir: string, asJson: boolean): Generator<string> {
  const database = openForReading(dataDir);
  if (!database) return;
  yield* asJson ? eventBodies(database) : readableLines(eventBodies(database));
  database.close();
}
