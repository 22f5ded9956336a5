import assert from 'node:assert/strict';
import type { Status } from '../../agent/status/status.ts';
import type { Guest } from './guest.ts';

const CONFIG = '/etc/picket/picket.yaml';
const DATABASE = '/var/lib/picket/picket.db';
const DROP_IN = '/run/systemd/system/picket.service.d';
const PROCESSES = '/sys/fs/cgroup/system.slice/picket.service/cgroup.procs';

export interface Release {
  readonly file: string;
  readonly version: string;
}
export const GOOD_RELEASE: Release = { file: 'good.release', version: '90.0.0' };
export const CRASHING_RELEASE: Release = { file: 'crashing.release', version: '91.0.0' };

interface UpdateStatus {
  readonly active: string;
  readonly failed: readonly string[];
  readonly trial?: unknown;
  readonly staged?: unknown;
}

function property(guest: Guest, name: string): Promise<string> {
  return guest.run(`systemctl show picket --value -p ${name}`);
}

async function statusWhen(guest: Guest, accept: (status: Status) => boolean): Promise<Status> {
  return JSON.parse(await guest.until(`picket status -c ${CONFIG} --json`, (json) => accept(JSON.parse(json))));
}

/** Waits until systemd counts the service ready and a good reading newer than this call has come. */
async function polling(guest: Guest): Promise<Status> {
  const since = await guest.run('date -u +%FT%T.%3NZ');
  const state = await guest.until('systemctl is-active picket || :', (now) => ['active', 'failed'].includes(now));
  assert.equal(state, 'active');
  return statusWhen(guest, ({ points }) => points.some(({ quality, time }) => quality === 'good' && time > since));
}

/** Applies a release and waits for the end of its trial, whichever way it goes. */
async function tryRelease(guest: Guest, { file, version }: Release): Promise<UpdateStatus> {
  await guest.run(`picket update apply /${file} -c ${CONFIG}`);
  const settled = await guest.until(`picket update status -c ${CONFIG} --json`, (json) => {
    const { active, failed, trial, staged }: UpdateStatus = JSON.parse(json);
    return !trial && !staged && (active === version || failed.includes(version));
  });
  return JSON.parse(settled);
}

async function expectOneProcess(guest: Guest): Promise<void> {
  const mainPid = '$(systemctl show picket --value -p MainPID)';
  await guest.until(`ps -o pid,args -p "$(paste -sd, ${PROCESSES})"; test "$(cat ${PROCESSES})" = ${mainPid}`);
}

async function install(guest: Guest): Promise<void> {
  await guest.run('dpkg -i /picket.deb');
  assert.equal(await guest.run('systemctl is-enabled picket'), 'enabled');
  assert.match(await guest.run('id picket'), /dialout/);
}

async function start(guest: Guest): Promise<void> {
  await guest.run(
    'systemd-run -u simulator -p StandardOutput=file:/run/simulated.yaml -p StandardError=journal picket simulate',
  );
  await guest.until('grep -q ^devices: /run/simulated.yaml');
  await guest.run(`sed 's|dataDir: .*|dataDir: /var/lib/picket|' /run/simulated.yaml > ${CONFIG}`);
  await guest.run(
    `cp /release.pub /etc/picket; echo 'updates: { trustedKeys: [release.pub], trial: 20s }' >> ${CONFIG}`,
  );
  await guest.run('systemctl start picket');
  await polling(guest);
  assert.equal(await guest.run(`ps -o user= -p ${await property(guest, 'MainPID')}`), 'picket');
}

async function reload(guest: Guest): Promise<void> {
  const pid = await property(guest, 'MainPID');
  const added = '  added: { bus: plc, unitId: 1, every: 1s, points: { word: { table: holding, address: 2 } } }';
  await guest.run(`sed -i '/^devices:/a\\${added}' ${CONFIG}; systemctl reload picket`);
  await statusWhen(guest, ({ points }) =>
    points.some((each) => each.point === 'added.word' && each.quality === 'good'),
  );
  assert.equal(await property(guest, 'MainPID'), pid, 'The service restarted.');
}

async function shortenWatchdog(guest: Guest, seconds: number): Promise<void> {
  await guest.run(`mkdir -p ${DROP_IN}; printf '[Service]\\nWatchdogSec=${seconds}\\n' > ${DROP_IN}/watchdog.conf`);
  await guest.run('systemctl daemon-reload; systemctl restart picket');
}

async function watchdog(guest: Guest): Promise<void> {
  await shortenWatchdog(guest, 15);
  const pid = await property(guest, 'MainPID');
  await guest.run('sleep 20');
  assert.equal(await property(guest, 'MainPID'), pid, 'A healthy agent was restarted.');
  await guest.run(`kill -STOP ${pid}`);
  await guest.until('journalctl -u picket | grep "Watchdog timeout"');
  await guest.until('systemctl show picket --value -p MainPID', (now) => now !== pid && now !== '0');
  await polling(guest);
}

async function readOnlyRoot(guest: Guest): Promise<void> {
  await guest.run('mount -o remount,ro /; test ! -w /etc');
  // Longer than an emulated start, and shorter than a whole trial, during which it must still be fed.
  await shortenWatchdog(guest, 25);
  await polling(guest);
}

async function update(guest: Guest): Promise<void> {
  const { active } = await tryRelease(guest, GOOD_RELEASE);
  assert.equal(active, GOOD_RELEASE.version);
  await polling(guest);
  await expectOneProcess(guest);
  assert.equal(await property(guest, 'NRestarts'), '0', 'systemd had to restart the service.');
}

async function rollBack(guest: Guest): Promise<void> {
  const { active, failed } = await tryRelease(guest, CRASHING_RELEASE);
  assert.deepEqual({ active, failed }, { active: GOOD_RELEASE.version, failed: [CRASHING_RELEASE.version] });
  await polling(guest);
  await expectOneProcess(guest);
  assert.equal(await property(guest, 'NRestarts'), '0', 'systemd had to restart the service.');
}

async function remove(guest: Guest): Promise<void> {
  await guest.run('mount -o remount,rw /; cp /usr/bin/picket /tmp/picket; dpkg -r picket');
  await guest.run(`test ! -e /usr/bin/picket; test -s ${DATABASE}`);
  assert.equal(await property(guest, 'ActiveState'), 'inactive');
  assert.match(await guest.run(`/tmp/picket export -c ${CONFIG} --format jsonl | tail -n 20`), /"good"/);
}

/** In order: each step starts from the machine that the one before it left. */
export const STEPS: Record<string, (guest: Guest) => Promise<void>> = {
  'the guest boots to systemd': (guest) => guest.booted(),
  'dpkg installs the package and enables the service': install,
  'the service becomes ready and polls the simulator as its own user': start,
  'systemctl reload adds a device without a restart': reload,
  'the watchdog spares a healthy agent and restarts a frozen one': watchdog,
  'the service starts on a read-only root': readOnlyRoot,
  'a signed update is confirmed, and no launcher stays resident': update,
  'a crashing release rolls back by itself': rollBack,
  'removal stops the service and keeps the readings': remove,
};
