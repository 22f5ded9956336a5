/** Bad usage, config or input: the user can mend it. Printed without a stack trace; exit code 2. */
export class InputError extends Error {}

/** The request was sound but could not be carried out. Printed without a stack trace; exit code 1. */
export class OperationError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `work`, putting `subject` before the message of an InputError that it throws. */
export function withSubject<Value>(subject: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${subject} ${error.message}`) : error;
  }
}
