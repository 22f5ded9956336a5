import type { Statement } from 'better-sqlite3';
import type { Database } from '../database.ts';

export type Tally =
  /** The last frame that is in a segment, or was. */
  'compacted' | 'summary bytes' | `dropped ${string}` | `reported ${string}` | `cursor ${string}`;

/** The database, with each statement prepared once. */
export class Tables {
  readonly database: Database;
  readonly #statements = new Map<string, Statement>();
  readonly #transaction: (work: () => unknown) => unknown;

  constructor(database: Database) {
    this.database = database;
    this.#transaction = database.transaction((work) => work());
  }

  run(sql: string, ...values: unknown[]): number {
    return this.#prepared(sql).run(...values).changes;
  }

  rows<Row extends unknown[]>(sql: string, ...values: unknown[]): Row[] {
    return this.#prepared(sql)
      .raw()
      .all(...values) as Row[];
  }

  value(sql: string, ...values: unknown[]): number | undefined {
    return this.rows<[number | null]>(sql, ...values)[0]?.[0] ?? undefined;
  }

  tally(name: Tally): number | undefined {
    return this.value('SELECT value FROM tallies WHERE name = ?', name);
  }

  setTally(name: Tally, value: number): void {
    this.run('INSERT INTO tallies VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value', name, value);
  }

  addTo(name: Tally, amount: number): void {
    if (amount !== 0) this.setTally(name, (this.tally(name) ?? 0) + amount);
  }

  atomically<Result>(work: () => Result): Result {
    return this.#transaction(work) as Result;
  }

  #prepared(sql: string): Statement {
    const known = this.#statements.get(sql);
    if (known) return known;
    const statement = this.database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
