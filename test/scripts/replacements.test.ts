import { execFileSync } from 'node:child_process';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { ROOT } from '../../scripts/build/files.ts';
import { replaceModules } from '../../scripts/build/replacements.ts';

test('in the bundle, MQTT packets of many lengths leave no memory behind', async () => {
  const contents = `
    const { generate, writeToStream } = require('mqtt-packet');
    writeToStream.cacheNumbers = false;
    for (let length = 1000; length < 6000; length++) generate({ cmd: 'publish', topic: 't', payload: 'x'.repeat(length) });
    gc();
    gc();
    console.log(process.memoryUsage().arrayBuffers);`;
  const options = { bundle: true, write: false, platform: 'node', plugins: [replaceModules] };
  const { outputFiles } = await build({ ...options, stdin: { contents, resolveDir: ROOT } });
  const kept = execFileSync(process.execPath, ['--expose-gc'], { input: outputFiles[0].text });
  expect(Number(kept)).toBeLessThan(2e6);
});
