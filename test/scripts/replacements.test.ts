import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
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
  const options = { bundle: true, write: false, platform: 'node', plugins: [replaceModules()] };
  const { outputFiles } = await build({ ...options, stdin: { contents, resolveDir: ROOT } });
  const kept = execFileSync(process.execPath, ['--expose-gc'], { input: outputFiles[0].text });
  expect(Number(kept)).toBeLessThan(2e6);
});

test('the build fails, and names the replacement, when a library no longer has its text', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'picket-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const library = join(folder, 'node_modules/mqtt-packet');
  mkdirSync(library, { recursive: true });
  const failureWith = (source) => {
    writeFileSync(join(library, 'index.js'), source);
    const plugins = [replaceModules({ isWholeProgram: true })];
    return build({ entryPoints: [join(library, 'index.js')], write: false, logLevel: 'silent', plugins }).catch(String);
  };
  expect(await failureWith('if (num < 16384) lengths[num] = buffer')).toMatch(/Nothing was found.*length cache/);
  expect(await failureWith('if (num < 16384) varByteIntCache[num] = buffer')).not.toMatch(/length cache/);
});
