import { describeEvent, type Event } from '../alarms/event.ts';
import { printable } from '../log.ts';
import { openForReading } from '../store/database.ts';
import { eventReader } from '../store/journal-reader.ts';

const PAGE_EVENTS = 1000;

function readable(body: string): string {
  const event: Event = JSON.parse(body);
  return printable(`${event.time} ${describeEvent(event)}`);
}

export function* eventLines(dataDir: string, asJson: boolean): Generator<string> {
  const database = openForReading(dataDir);
  if (!database) return;
  const read = eventReader(database);
  for (let page = read(0, PAGE_EVENTS); page.length > 0; page = read(page[page.length - 1].seq, PAGE_EVENTS)) {
    for (const { body } of page) yield asJson ? body : readable(body);
  }
  database.close();
}
