import { formatDuration, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { InputError, OperationError } from '../../foundation/errors.ts';
import { alignColumns, counted, printLines } from '../cli/output.ts';
import { heldPortAdvice } from './port-advice.ts';
import { planScan, type ScanOptions, type ScanPlan, type Setting } from './scan-plan.ts';
import { type Found, type SearchResult, search } from './scan-search.ts';
import { listSerialPorts, stableNameOf } from './serial-ports.ts';
import { flowYaml, shellWord } from './target.ts';

/** With this many ids asked and all of them answered, one device is answering for all. */
const LEAST_TO_DOUBT = 33;

export async function scan(options: ScanOptions): Promise<void> {
  if (options.port === undefined && options.host === undefined) {
    if (Object.values(options).some(Boolean))
      throw new InputError('Give the serial port to search, or --host. "picket scan" alone lists the ports.');
    return printLines(describePorts());
  }
  const plan = planScan({ ...options, port: options.port && stableNameOf(options.port) });
  console.error(
    `Trying ${counted(plan.unitIds.length, 'unit id')}, with reads only. Ctrl-C stops and shows what was found.`,
  );
  const stop = new AbortController();
  process.once('SIGINT', () => stop.abort());
  const progress = progressLine();
  let announced = 0;
  const result = await search(plan, {
    signal: stop.signal,
    onProgress: (setting, unitId, remaining) => progress.show(`${nameOf(setting)}, unit ${unitId}`, remaining),
    onFound({ unitId, setting }) {
      progress.clear();
      if (++announced < LEAST_TO_DOUBT / 2) console.error(`Unit ${unitId} answers at ${nameOf(setting)}.`);
    },
  });
  progress.clear();

  if (result.found.length > 0) await printLines(describeFound(plan, result));
  if (result.lost)
    throw new OperationError([`The scan stopped: ${result.lost}.`, ...heldPortAdvice(result.lost)].join('\n'));
  if (result.found.length === 0) throw new OperationError(adviceOnSilence(options, result).join('\n'));
}

function describePorts(): string[] {
  const ports = listSerialPorts();
  if (ports.length === 0) return ['No serial port was found. Plug the adapter in; "dmesg" shows whether Linux saw it.'];
  const rows = ports.map(({ path, stablePath = '' }) => [path, stablePath]);
  const next = `  picket scan ${shellWord(ports[0].stablePath ?? ports[0].path)}`;
  return ['Serial ports:', ...alignColumns(rows, '  '), '', 'To find the instruments on one:', next];
}

/** A terminal's line is redrawn; a log gets a line now and then. */
function progressLine(): { show(text: string, remaining: Milliseconds): void; clear(): void } {
  const { isTTY } = process.stderr;
  const clear = (): void => void (isTTY && process.stderr.write('\r\x1b[K'));
  let due = 0;
  return {
    clear,
    show(text, remaining) {
      if (performance.now() < due) return;
      due = performance.now() + (isTTY ? 100 : 5 * SECOND);
      clear();
      const left = formatDuration(Math.ceil(remaining / SECOND) * SECOND);
      process.stderr.write(`${text}; up to ${left} left${isTTY ? '' : '\n'}`);
    },
  };
}

function nameOf({ options: { host, baud, parity, dataBits } }: Setting): string {
  return host ?? `${baud} baud, parity ${parity}${dataBits ? `, ${dataBits} data bits` : ''}`;
}

function describeFound({ unitIds }: ScanPlan, { found, garbled }: SearchResult): string[] {
  let units = found;
  const notes: string[] = [];
  if (found.length >= LEAST_TO_DOUBT && found.length >= unitIds.length - 2) {
    const withData = found.filter(({ proof }) => proof === 'data');
    const isTelling = withData.length > 0 && withData.length < LEAST_TO_DOUBT;
    units = isTelling ? withData : found.slice(0, 1);
    notes.push(
      isTelling
        ? 'Every other id gets an exception.'
        : 'Every id is answered, so this is likely one device that ignores the id.',
    );
  }
  const groups = Map.groupBy(units, ({ setting }) => setting);
  if (groups.size > 1) notes.push('A bus has one setting. Change the instruments so that they all share it.');
  for (const setting of groups.keys().filter((one) => garbled.has(one))) {
    notes.push(`Damaged replies came at ${nameOf(setting)}. Two instruments may share an id, or the wiring is poor.`);
  }
  return [
    ...[...groups].flatMap(([setting, group]) => describeGroup(setting, group)),
    ...notes.flatMap((note) => ['', note]),
  ].slice(1);
}

function describeGroup(setting: Setting, group: readonly Found[]): string[] {
  const units = group.toSorted((a, b) => a.unitId - b.unitId);
  const bus = 'path' in setting.bus ? 'rs485' : 'plc';
  const flags = Object.entries({ ...setting.options, unit: String(units[0].unitId) })
    .flatMap(([key, value]) =>
      value === undefined ? [] : [`--${key.replace('dataBits', 'data-bits')}`, shellWord(value)],
    )
    .join(' ');
  return [
    '',
    `Found ${counted(units.length, 'unit')} at ${nameOf(setting)}: ${units.map(({ unitId }) => unitId).join(', ')}`,
    '',
    'buses:',
    `  ${bus}: ${flowYaml(setting.bus)}`,
    'devices:   # each needs a profile or points',
    ...units.map(
      ({ unitId, isSlow }) => `  unit${unitId}: ${flowYaml({ bus, unitId })}${isSlow ? '   # slow to answer' : ''}`,
    ),
    '',
    'Next, read a register from the manual, or start a configuration:',
    `  picket read ${flags} --register 40001`,
    `  picket init ${flags}`,
  ];
}

function adviceOnSilence({ host }: ScanOptions, { garbled }: SearchResult): string[] {
  const [noisy] = garbled;
  const advice = host
    ? ['For a plain serial server, try --link rtu-over-tcp.']
    : ["Check the instrument's power, swap the A and B wires, or try --link ascii."];
  if (noisy)
    advice.unshift(
      `Bytes came at ${nameOf(noisy)}, but no sound reply. Look for a second master, or two instruments with one id.`,
    );
  return [
    'No unit answered.',
    ...advice,
    'A device may also need a longer --timeout, or a --register from its manual.',
  ];
}
