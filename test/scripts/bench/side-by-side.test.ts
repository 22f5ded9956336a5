import { tmpdir } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { against, formatFindings } from '../../../scripts/bench/side-by-side/findings.ts';
import { Program } from '../../../scripts/bench/side-by-side/program.ts';

test('a narrow miss never reads as the target, and a missing peer is not judged', () => {
  const contest = { work: 'W1', unit: 'ms', ours: 10, peer: 'Other', target: 2 };
  const table = formatFindings([{ rows: [against({ ...contest, theirs: 19.99 }), against(contest)], notes: [] }]);
  expect(table).toContain('| 1.99x | 2x | **missed** |');
  expect(table).toContain('| Other not run |  | 2x | not judged |');
});

test("a program is charged for its children's memory and CPU time", async () => {
  const child = `const held = Buffer.alloc(2e8, 1); while (process.cpuUsage().user + process.cpuUsage().system < 2e5);
    console.log('ready'); process.stdin.resume().on('end', () => held)`;
  const parent = `child_process.spawn(process.execPath, ['-e', ${JSON.stringify(child)}], { stdio: ['pipe', 1, 2] })`;
  const program = new Program(process.execPath, ['-e', parent], tmpdir());
  onTestFinished(() => program.stop());
  await program.until('child', () => program.output.includes('ready'));
  expect(program.cpu()).toBeGreaterThan(190);
  await program.stop();
  expect(program.peakMib).toBeGreaterThan(190);
});
