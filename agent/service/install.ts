import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isSea } from 'node:sea';
import { InputError, OperationError } from '../../foundation/errors.ts';
import { systemReason } from '../../foundation/files.ts';
import { printLines } from '../cli/output.ts';
import { shellWord } from '../commissioning/target.ts';
import {
  BOOT_LINK,
  CONFIG,
  DATA_FOLDER,
  DATA_LINK,
  type Entry,
  EXECUTABLE,
  FIRST_STEPS,
  FORGET_SCRIPT,
  STOP_SCRIPT,
  serviceEntries,
  setUpScript,
  UNIT,
} from './layout.ts';
import { isPresent, place } from './place.ts';

export interface InstallOptions {
  /** A folder that stands for the gateway's `/`. With it, no command is run and nothing else is touched. */
  readonly root?: string;
  readonly remove?: boolean;
}

const START_AT_BOOT: Entry = { path: BOOT_LINK, linkTo: UNIT };

export async function install({ root, remove }: InstallOptions): Promise<void> {
  if (root === undefined) checkMachine();
  else checkStage(root);
  const top = resolve(root ?? '/');
  refuseIfPackaged(top);
  const isLive = root === undefined;
  await printLines(remove ? removeService(top, isLive) : await addService(top, isLive));
}

async function addService(root: string, isLive: boolean): Promise<string[]> {
  if (!isSea()) throw new InputError('Only the built executable can install itself. Make it with "npm run build".');
  const lines: string[] = [];
  for (const entry of [...serviceEntries(process.execPath), START_AT_BOOT]) {
    const path = join(root, entry.path);
    const placement = await place(root, entry).catch((error: unknown) => {
      throw cannotChange(path, error);
    });
    lines.push(`${placement.padEnd(9)} ${path}`);
  }
  if (!lstatSync(join(root, DATA_LINK)).isSymbolicLink()) {
    lines.push(
      `The service cannot write to ${DATA_LINK}. Move its files to ${DATA_FOLDER}, delete it, and install again.`,
    );
  }
  if (!isLive) {
    return [
      ...lines,
      'The files are staged, and nothing was started. Next:',
      `  sudo systemd-sysusers --root=${shellWord(root)} picket.conf`,
      ...(existsSync(join(root, CONFIG)) ? [] : [`  copy a configuration to ${join(root, CONFIG)}`]),
    ];
  }
  runScript(`first_install=no\n${setUpScript()}`);
  lines.push(`The service runs as the user "picket" at every boot, and keeps its data in ${DATA_FOLDER}.`);
  if (!existsSync(CONFIG)) return [...lines, 'It waits for a configuration. Next:', ...FIRST_STEPS];
  return [...lines, 'To see how it runs:', '  systemctl status picket', `  sudo picket status -c ${CONFIG}`];
}

function removeService(root: string, isLive: boolean): string[] {
  const paths = [START_AT_BOOT, ...serviceEntries(process.execPath).reverse()]
    .filter((entry) => !entry.isSetting)
    .map((entry) => join(root, entry.path))
    .filter(isPresent);
  if (paths.length === 0) return ['Picket is not installed. Nothing was changed.'];
  if (isLive && existsSync(UNIT)) runScript(STOP_SCRIPT);
  for (const path of paths) {
    try {
      rmSync(path);
    } catch (error) {
      throw cannotChange(path, error);
    }
  }
  if (isLive) runScript(FORGET_SCRIPT);
  return [
    ...paths.map((path) => `removed   ${path}`),
    `The data in ${DATA_FOLDER}, the configuration and the user "picket" are kept.`,
  ];
}

function checkMachine(): void {
  if (process.geteuid?.() !== 0) throw new InputError('Installing or removing the service needs root. Use sudo.');
  if (!['/usr/bin/systemctl', '/bin/systemctl'].some((path) => existsSync(path))) {
    throw new OperationError('This machine has no systemd. Have its own init system start "picket run".');
  }
}

/** An unset shell variable must not turn staging into a change to this machine. */
function checkStage(root: string): void {
  if (root === '' || (existsSync(root) && realpathSync(root) === '/')) {
    throw new InputError('--root needs a folder other than /. Leave it out to install on this machine.');
  }
}

function refuseIfPackaged(root: string): void {
  const list = join(root, 'var/lib/dpkg/info/picket.list');
  if (existsSync(list) && readFileSync(list, 'utf8').split('\n').includes(EXECUTABLE)) {
    throw new InputError('Picket was installed from a .deb. Upgrade it with apt, or run "sudo apt remove picket".');
  }
}

function cannotChange(path: string, error: unknown): OperationError {
  const isReadOnly = (error as NodeJS.ErrnoException).code === 'EROFS';
  const advice = isReadOnly ? ' Make the root writable for now: sudo mount -o remount,rw /' : '';
  return new OperationError(`Cannot change ${path}: ${systemReason(error)}.${advice}`);
}

function runScript(script: string): void {
  const { status } = spawnSync('/bin/sh', ['-ec', script], { stdio: 'inherit' });
  if (status !== 0) throw new OperationError('The step above failed. Mend its cause, then run this command again.');
}
