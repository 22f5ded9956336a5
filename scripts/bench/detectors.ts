// `npm run bench:detectors -- --python PATH [NAME...]`: each detector beside its Python peer, on one thread.
// Every file in detectors/ is a case, and exports `compare`.
import { globSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { formatQuantity } from '../../foundation/quantity.ts';
import { type Bench, benchWith, type Comparison } from './python-peer.ts';

const { values, positionals } = parseArgs({
  options: { python: { type: 'string', default: 'python3' } },
  allowPositionals: true,
});

const bench = benchWith(values.python);

console.log('| Work | Picket | Peer | Speed-up | Target |\n|---|---|---|---|---|');
for (const file of globSync(join(import.meta.dirname, 'detectors/*.ts')).sort()) {
  if (positionals.length > 0 && !positionals.includes(basename(file, '.ts'))) continue;
  const { compare }: { compare(bench: Bench): Comparison[] | Promise<Comparison[]> } = await import(file);
  for (const { work, peer, unit, ours, theirs, target } of await compare(bench)) {
    const speedUp = theirs / ours;
    const times = `${formatQuantity(ours, unit, 3)} | ${peer} ${formatQuantity(theirs, unit, 3)}`;
    console.log(
      `| ${work} | ${times} | ${speedUp.toFixed(1)}x | ${target}x, ${speedUp >= target ? 'met' : 'missed'} |`,
    );
  }
}
