import Sqlite from 'better-sqlite3';
import { FrameReader } from '../../../../agent/store/readings/frame-reader.ts';
import { Readings } from '../../../../agent/store/readings/readings.ts';
import { migrate } from '../../../../agent/store/schema.ts';
import { frameOf, quietLog } from '../../../rigs/agent-parts.ts';

export const T = Date.UTC(2027, 0, 1);
export const iso = (time) => new Date(time).toISOString();
const POINTS = [{ name: 'flow', unit: 'l/s' }, { name: 'on' }];

/** A store with the device "pump", whose points are "flow" and "on". */
export function storedSite() {
  const database = new Sqlite(':memory:');
  migrate(database, () => {});
  const readings = new Readings(database, { limits: {}, log: quietLog, report() {}, trimEvents: () => 0 });
  let seq = 0;
  const settle = () => {
    database.transaction(() => readings.write())();
    readings.committed();
    while (readings.tidy());
  };
  return {
    database,
    reader: new FrameReader(database),
    poll(from, to, every, valuesAt, points = POINTS) {
      for (let time = from, count = 1; time < to; time += every, count++) {
        readings.add(frameOf('pump', points, T + time, valuesAt(time)));
        if (count % 500 === 0) settle();
      }
      settle();
    },
    journal(event) {
      const body = {
        monitor: 'wear',
        priority: 'high',
        message: event.type,
        seq: ++seq,
        ...event,
        time: iso(T + event.time),
      };
      database.prepare('INSERT INTO events VALUES (?, ?)').run(seq, JSON.stringify(body));
    },
  };
}

/** As `[time since T, value]`. */
export function pairsOf({ steps, values }) {
  let time = -T;
  return steps.map((step, at) => {
    time += step;
    return [time, values[at]];
  });
}
