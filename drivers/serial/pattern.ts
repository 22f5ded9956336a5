import { setFlagsFromString } from 'node:v8';

/**
 * Compiles a user's pattern, which must match a whole line, for V8's linear-time engine, so that no line can
 * make it backtrack. Throws a SyntaxError for what that engine cannot run.
 */
export function linearPattern(source: string): RegExp {
  setFlagsFromString('--enable-experimental-regexp-engine');
  const checked = new RegExp(source).source;
  const linear: string = 'l';
  return new RegExp(`^(?:${checked})$`, linear);
}

export function groupNames(source: string): string[] {
  return Object.keys(linearPattern(`${linearPattern(source).source}|`).exec('')?.groups ?? {});
}
