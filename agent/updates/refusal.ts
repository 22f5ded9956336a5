import { InputError } from '../../foundation/errors.ts';

/** Why a gateway refused a release, as its reply numbers it. Only `faulty` speaks against the release itself. */
export const Ground = { faulty: 1, active: 2, unsuited: 3, edited: 4 } as const;

/** Starts the reason in a report's `failed` of a release that never ran. Unlike a failure, that bars nothing. */
export const REFUSED = 'refused: ';

/** The reason in `failed` of a release that did not fail, and may be restored. */
export const REVERTED = 'the office reverted it';

export class Unwanted extends InputError {
  readonly ground: number;

  constructor(message: string, ground: number) {
    super(message);
    this.ground = ground;
  }
}

export const groundOf = (error: unknown): number => (error instanceof Unwanted ? error.ground : Ground.faulty);
