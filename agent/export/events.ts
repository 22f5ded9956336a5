import { describeEvent, type Event } from '../alarms/event.ts';
import { printable } from '../log.ts';
import { openForReading } from '../store/database.ts';
import { eventReader } from '../store/journal-reader.ts';

const PAGE_EVENTS = 1000;

export function* eventLines(dataDir: string, asJson: boolean): Generator<string> {
  const database = openForReading(dataDir);
  if (!database) return;
  let journal: string | undefined;
  const read = eventReader(database);
  for (let page = read(0, PAGE_EVENTS); page.length > 0; page = read(page[page.length - 1].seq, PAGE_EVENTS)) {
    if (asJson) yield* page.map(({ body }) => body);
    for (const event of asJson ? [] : page.map(({ body }): Event => JSON.parse(body))) {
      if (journal && journal !== event.journal) yield `A new journal begins, ${event.journal}: numbers start again.`;
      journal = event.journal;
      yield printable(`${event.time} ${describeEvent(event)}`);
    }
  }
  database.close();
}
