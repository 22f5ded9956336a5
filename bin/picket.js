#!/usr/bin/env node
// The npm package's command. It runs on whichever Node the host has, and hands over to the one that Picket pins.
import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const FORWARDED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR2'];

function pinnedRuntime() {
  const name = `node-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/node`);
  } catch {
    if (Number.parseInt(process.versions.node, 10) === 24) return process.execPath;
    console.error(
      `Picket needs Node 24, and its own copy (${name}) is not installed. ` +
        'On 64-bit Linux, install Picket again without --omit=optional.',
    );
    process.exit(1);
  }
}

const entry = fileURLToPath(new URL('from-source.js', import.meta.url));
const flags = ['--optimize-for-size', '--disable-warning=ExperimentalWarning'];
const child = spawn(pinnedRuntime(), [...flags, entry, ...process.argv.slice(2)], { stdio: 'inherit' });

for (const signal of FORWARDED_SIGNALS) process.on(signal, () => child.kill(signal));
child.on('error', (error) => {
  console.error(`Cannot start Picket: ${error.message}`);
  process.exit(1);
});
child.on('exit', (code, signal) => {
  if (signal === null) process.exit(code);
  process.removeAllListeners(signal);
  process.exitCode = 1;
  process.kill(process.pid, signal);
});
