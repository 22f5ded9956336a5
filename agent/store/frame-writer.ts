import type { Frame, PointInfo } from '../../drivers/frame.ts';
import type { Database } from './database.ts';
import { encodeReading } from './frame-codec.ts';

/** Returns the function that inserts frames. Call it inside a transaction. */
export function frameWriter(database: Database): (frames: readonly Frame[]) => void {
  const findLayout = database.prepare('SELECT id FROM layouts WHERE device = ? AND points = ?').pluck();
  const addLayout = database.prepare('INSERT INTO layouts (device, points) VALUES (?, ?)');
  const addFrame = database.prepare('INSERT INTO frames (time, layout, data) VALUES (?, ?, ?)');
  const descriptions = new WeakMap<readonly PointInfo[], string>();

  const layoutOf = ({ device, points }: Frame): number | bigint => {
    const description = descriptions.get(points) ?? JSON.stringify(points, ['name', 'unit']);
    descriptions.set(points, description);
    return (findLayout.get(device, description) as number) ?? addLayout.run(device, description).lastInsertRowid;
  };

  return (frames) => {
    // Looked up anew in each transaction, since one that rolls back takes its new layouts with it.
    for (const frame of frames) addFrame.run(frame.time, layoutOf(frame), encodeReading(frame));
  };
}
