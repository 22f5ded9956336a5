// Runs one part of the benchmark for main.ts, and sends it the findings.
import type { Findings, Options } from './findings.ts';

type Measure = (options: Options, cleanUp: AsyncDisposableStack) => Promise<Findings>;

const PARTS: Record<string, () => Promise<Measure>> = {
  w1: async () => (await import('./throughput.ts')).measureW1,
  w2: async () => (await import('./throughput.ts')).measureW2,
  sites: async () => (await import('./sites.ts')).measureSites,
  latency: async () => (await import('./latency.ts')).measureLatency,
  detectors: async () => (await import('./detectors.ts')).measureDetectors,
  start: async () => (await import('./start.ts')).measureStart,
};

const [part, options] = process.argv.slice(2);
const cleanUp = new AsyncDisposableStack();
const abandon = (): Promise<void> => cleanUp.disposeAsync().finally(() => process.exit(1));
process.on('disconnect', abandon).on('SIGINT', abandon).on('SIGTERM', abandon);

const measure = await PARTS[part]();
const findings = await measure(JSON.parse(options), cleanUp).finally(() => cleanUp.disposeAsync());
process.send?.(findings, () => process.exit());
