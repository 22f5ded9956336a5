/** Damage that SQLite does not notice itself. */
export class DamageError extends Error {}

const codeOf = (error: unknown): string => String((error as NodeJS.ErrnoException | undefined)?.code);

/** What is stored is wrong, so trying again cannot help. */
export function isDamage(error: unknown): boolean {
  return error instanceof DamageError || /^SQLITE_(CORRUPT|NOTADB|IOERR_SHORT_READ)/.test(codeOf(error));
}

export function isDiskFull(error: unknown): boolean {
  return /^(SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)$/.test(codeOf(error));
}

/** The disk is at fault, and not the configuration. */
export function isRefusal(error: unknown): boolean {
  return isDiskFull(error) || /^(SQLITE_IOERR.*|EROFS|EIO)$/.test(codeOf(error));
}
