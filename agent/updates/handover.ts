/** What the launcher tells the program that it hands over to. Launchers are never updated remotely: only add to this. */
export interface Handover {
  /** The command that starts the installed program again. */
  readonly launcher: readonly [file: string, args: string[]];
  readonly installed: { readonly version: string; readonly runtime: string };
  /** The code's version, where it is a release's. */
  readonly version?: string;
  /** Paths of verified files. Models are by file name. */
  readonly bundle?: string;
  readonly config?: string;
  readonly models: Readonly<Record<string, string>>;
  /** The release on trial, if one is. */
  readonly trial?: string;
  /** Releases that the launcher has seen and could not try. */
  readonly deferred?: readonly string[];
}

export const HANDOVER_VARIABLE = 'PICKET_RELEASE';

export function handover(): Handover | undefined {
  const text = process.env[HANDOVER_VARIABLE];
  return text ? JSON.parse(text) : undefined;
}
