/** Resolves at the first SIGTERM or SIGINT. Later ones are ignored, so that stopping is never cut short. */
export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    process.on('SIGTERM', resolve);
    process.on('SIGINT', resolve);
  });
}
