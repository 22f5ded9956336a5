/** Whether a subscription's filter, with its `+` and `#` wildcards, covers a topic. */
export function covers(filter: string, topic: string): boolean {
  const wanted = filter.split('/');
  const levels = topic.split('/');
  const isOpenEnded = wanted.at(-1) === '#';
  if (isOpenEnded) wanted.pop();
  if (isOpenEnded ? levels.length < wanted.length : levels.length !== wanted.length) return false;
  return wanted.every((level, index) => level === '+' || level === levels[index]);
}

export function isWild(filter: string): boolean {
  return /[+#]/.test(filter);
}
