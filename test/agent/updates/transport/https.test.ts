import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { downloadRelease, startFetching } from '../../../../agent/updates/transport/https.ts';
import { quietLog } from '../../../rigs/agent-parts.ts';
import { until } from '../../../rigs/picket.ts';
import { startReleaseServer } from '../../../rigs/release-server.ts';
import { damaged, makeReceiver, makeRelease } from './plain-staging.ts';

vi.mock('../../../../agent/updates/staging.ts', () => import('./plain-staging.ts'));
vi.setConfig({ testTimeout: 40_000 });

async function expectDownload(web, site = makeReceiver().site, url = web.url) {
  expect(readFileSync(await downloadRelease(url, site, { ca: web.ca })).equals(web.file)).toBe(true);
}

function fetching(web, receiver) {
  const stop = startFetching({ url: web.url, ca: web.ca, every: 20 }, receiver, quietLog);
  onTestFinished(stop);
  return stop;
}

async function untilIdle(web) {
  const before = web.requests.length;
  await until(() => web.requests.slice(before).filter(({ status }) => status === 304).length >= 3);
}

test.each([300, 16384, 16385, 200_000])('a release of %i bytes arrives, with or without Range', async (size) => {
  const web = await startReleaseServer(makeRelease(size));
  await expectDownload(web);
  expect(web.sent).toBe(size);
  web.ranges = false;
  await expectDownload(web);
});

test('a download that is cut again and again resumes', async () => {
  const web = await startReleaseServer(makeRelease(300_000));
  web.mostBytes = 100_000;
  await expectDownload(web);
  expect(web.sent).toBeLessThan(450_000);
});

test('a release that is replaced on the way is not mixed with the next, nor left behind', async () => {
  const web = await startReleaseServer(makeRelease(300_000));
  const receiver = makeReceiver();
  web.mostBytes = 100_000;
  web.onCut = () => Object.assign(web, { file: makeRelease(250_000, '2.0.0'), mostBytes: Infinity });
  await expectDownload(web, receiver.site);
  expect(receiver.stored()).toEqual([250_000]);
});

test('a restarted agent resumes, and reports nothing about the release that it has staged', async () => {
  const web = await startReleaseServer(makeRelease(300_000));
  const receiver = makeReceiver();
  web.mostBytes = 150_000;
  const stop = fetching(web, receiver);
  await until(() => receiver.stored()[0] > 150_000);
  stop();
  web.mostBytes = Infinity;
  fetching(web, receiver);
  await untilIdle(web);
  expect([receiver.site.staged, receiver.reports, receiver.stored()]).toEqual([['1.0.0'], [], []]);
  expect(web.sent).toBeLessThan(340_000);
});

test('an unsigned file costs its head, and is reported once across restarts', async () => {
  const web = await startReleaseServer(randomBytes(300_000));
  const receiver = makeReceiver();
  const stop = fetching(web, receiver);
  await untilIdle(web);
  expect(web.sent).toBe(16384);
  stop();
  fetching(web, receiver);
  await untilIdle(web);
  expect([receiver.reports, receiver.stored()]).toEqual([[expect.stringMatching(/not signed/)], []]);
});

test('a damaged release is fetched twice, then left until the file is mended', async () => {
  const release = makeRelease(100_000);
  const web = await startReleaseServer(damaged(release));
  const receiver = makeReceiver();
  fetching(web, receiver);
  await untilIdle(web);
  expect([web.sent, receiver.reports, receiver.stored()]).toEqual([200_000, [expect.stringMatching(/damaged/)], []]);
  web.file = release;
  await until(() => receiver.site.staged.length === 1);
});

test('a certificate from the future does not stop a download, and its server gets no secret', async () => {
  const script = [
    'touch index; echo 01 > serial',
    "printf '[ca]\\ndefault_ca=c\\n[c]\\ndatabase=index\\nserial=serial\\npolicy=p\\n[p]\\nCN=supplied\\n' > conf",
    'openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout web.key -out csr',
    'openssl ca -batch -config conf -selfsign -keyfile web.key -in csr -out web.crt -outdir . -md sha256 -notext' +
      ' -startdate 20900101000000Z -enddate 20910101000000Z',
  ].join('\n');
  const web = await startReleaseServer(makeRelease(50_000), (cwd) => {
    execFileSync('sh', ['-ec', script], { cwd, stdio: 'pipe' });
  });
  await expectDownload(web, undefined, `${web.url.replace('//', '//me:secret@')}?token=secret`);
  expect(web.requests).toEqual(Array(2).fill({ url: '/latest.release', login: undefined, status: 206 }));
});

test('an untrusted server is refused, and only a trusted one gets the login', async () => {
  const web = await startReleaseServer(makeRelease(1000));
  const url = `${web.url.replace('//', '//me:secret@')}?token=secret`;
  const { message } = await downloadRelease(url, makeReceiver().site).catch((error) => error);
  expect(message).toMatch(/not from a trusted authority/);
  expect(message).not.toMatch(/secret/);
  await expectDownload(web, undefined, url);
  expect(web.requests).toEqual([{ url: '/latest.release?token=secret', login: expect.any(String), status: 206 }]);
});
