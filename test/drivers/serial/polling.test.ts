import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { crcCharacters } from '../../../drivers/serial/sdi12/messages.ts';
import { scratchFolder, until } from '../../rigs/picket.ts';
import { startPtyPair } from '../../rigs/pty.ts';
import { instrumentEnd, loadBus, openDevices, sensorEnd, shown } from '../../rigs/serial-instrument.ts';

const one = { timeout: '300ms', points: { a: { field: 1 } } };
const three = { timeout: '300ms', points: { a: { field: 1 }, b: { field: 2 }, c: { field: 3 } } };
const page = (text: string) => `${text}${crcCharacters(text)}\r\n`;
const firstValues = (poll: () => Promise<unknown[]>) =>
  until(async () => {
    const values = await poll();
    return typeof values[0] === 'number' && values;
  });

test('a streamed reading is given once, through an adapter that is absent, comes, goes and returns', async () => {
  const folder = scratchFolder();
  const [poll] = openDevices({ type: 'serial', path: join(folder, 'gateway') }, [one]);
  for (const value of [12.5, 13.5]) {
    await until(async () => (await poll())[0] === 'no-link');
    const cable = await startPtyPair(folder);
    const send = await instrumentEnd(cable.instrument);
    await until(async () => (await poll())[0] === 'timeout');
    send(`.5\r\n${value}\r\n`);
    expect(await firstValues(poll)).toEqual([value]);
    expect(await poll()).toEqual(['timeout']);
    // The instrument's own cable comes back in the middle of a line.
    await poll();
    send('2.5\r\n');
    await until(async () => (await poll())[0] === 'bad-reply');
    await cable.unplug();
  }
});

test('a question is answered through an echo, and traced', async () => {
  const cable = await startPtyPair();
  await instrumentEnd(cable.instrument, (text, send) => send(`${text}4.5\r\n`));
  const directions = new Set();
  const trace = (direction: string) => void directions.add(direction);
  const polls = openDevices(
    { type: 'serial', path: cable.gateway },
    [
      { ...one, request: '1\\r' },
      { ...one, request: '?Q' },
    ],
    { trace },
  );
  for (const poll of polls) expect(await firstValues(poll)).toEqual([4.5]);
  expect([...directions]).toEqual(['sent', 'received']);
});

test.each([
  ['without', ''],
  ['with', '\xff'],
])('a binary answer that begins with its request is read %s an echo', async (_, echo) => {
  const cable = await startPtyPair();
  await instrumentEnd(cable.instrument, (_text, send) => send(`${echo}\xff\x07\xa1\xa7`));
  const device = { profile: 'dfrobot-a02yyuw', request: 'FF', timeout: '300ms' };
  const [poll] = openDevices({ type: 'serial', path: cable.gateway }, [device]);
  expect(await firstValues(poll)).toEqual([1953]);
});

test("a late answer is never taken for a neighbour's", async () => {
  const cable = await startPtyPair();
  let owed = '';
  await instrumentEnd(cable.instrument, (text, send) => {
    if (text === 'A\r') owed = '111\r\n';
    else {
      send(owed);
      owed = '';
      setTimeout(send, 20, '222\r\n');
    }
  });
  const [slow, quick] = openDevices({ type: 'serial', path: cable.gateway }, [
    { ...one, request: 'A\r' },
    { ...one, request: 'B\r' },
  ]);
  expect(await slow()).toEqual(['timeout']);
  expect(await firstValues(quick)).toEqual([222]);
});

async function sdi12(answer: (command: string) => string, devices: object[]) {
  const cable = await startPtyPair();
  const commands: string[] = [];
  await sensorEnd(cable.instrument, (command, send) => {
    commands.push(command);
    send(command[1] === 'I' ? `${command[0]}14ACME    LEVEL 100\r\n` : answer(command));
  });
  return { commands, polls: openDevices({ type: 'sdi12', path: cable.gateway }, devices) };
}

test('an M measurement ends at the service request and is read from several pages, through an echo', async () => {
  const replies: Record<string, string> = {
    '0MC2!': '09993\r\n0\r\n',
    '0D0!': page('0+3.14-2'),
    '0D1!': page('0-9999'),
  };
  const { polls } = await sdi12(
    (command) => `\0${command}${replies[command]}`,
    [{ ...three, timeout: '20s', measurement: 'm2' }],
  );
  expect(await polls[0]()).toEqual([3.14, -2, 'invalid']);
});

test('a C measurement leaves the bus to other sensors', async () => {
  const replies: Record<string, string> = {
    'aC!': 'a00201\r\n',
    'aD0!': 'a+1\r\n',
    '1M!': '10001\r\n',
    '1D0!': '1+2\r\n',
  };
  const sensor = { ...one, timeout: '5s', crc: false };
  const { polls, commands } = await sdi12(
    (command) => replies[command],
    [
      { ...sensor, address: 'a', measurement: 'C' },
      { ...sensor, address: 1 },
    ],
  );
  expect(await Promise.all(polls.map((poll) => poll()))).toEqual([[1], [2]]);
  expect(commands).toEqual(['aC!', '1M!', '1D0!', 'aD0!']);
});

test('a late page is never taken for the next page', async () => {
  const cable = await startPtyPair();
  const replies: Record<string, string> = {
    '0MC!': '00003\r\n',
    '0I!': '014ACME    LEVEL 100\r\n',
    '0D0!': page('0+1'),
    '0D1!': page('0+2'),
    '0D2!': page('0+3'),
  };
  let hasStalled = false;
  let owed = '';
  await sensorEnd(cable.instrument, (command, send) => {
    send(owed);
    owed = command === '0D0!' && !hasStalled ? replies[command] : '';
    if (owed) hasStalled = true;
    else setTimeout(send, 20, replies[command]);
  });
  const [poll] = openDevices({ type: 'sdi12', path: cable.gateway }, [{ ...three, timeout: '1s' }]);
  expect(await poll()).toEqual([1, 2, 3]);
});

test.each([
  ['a bad CRC', '0+3.15OqZ\r\n', 'bad-reply'],
  ["another sensor's reply", page('1+3.14'), 'bad-reply'],
  ['more values than announced', page('0+1+2'), 'bad-reply'],
  ['an aborted measurement', page('0'), 'refused'],
  ['silence', '', 'timeout'],
])('%s gives no SDI-12 value', async (_, reply, quality) => {
  const { polls } = await sdi12((command) => (command === '0MC!' ? '00001\r\n' : reply), [{ ...one, retries: 1 }]);
  expect(await polls[0]()).toEqual([quality]);
});

test('a silent SDI-12 sensor whose neighbour has left is asked at every poll', async () => {
  const cable = await startPtyPair();
  const sensors = [0, 1].map((address) => ({ ...one, address, timeout: '100ms', retries: 0 }));
  const { bus, devices } = loadBus({ type: 'sdi12', path: cable.gateway }, sensors);
  let sent = 0;
  const open = bus.driver.open(bus, { trace: () => void sent++ });
  onTestFinished(() => open.close());
  const [staying, leaving] = devices.map((device) => open.attach(device));
  leaving.release?.();
  await until(async () => shown(await staying.poll())[0] === 'timeout');
  const before = sent;
  for (let poll = 0; poll < 3; poll++) await staying.poll();
  expect(sent - before).toBe(3);
});

test('the plan names each SDI-12 measurement and its least time on the wire', () => {
  const points = { a: { field: 1 }, b: { field: 1, measurement: 'C1' } };
  const { bus, devices } = loadBus({ type: 'sdi12', path: 'absent' }, [{ address: 2, points }]);
  const { requests, wireTimes } = bus.driver.plan(bus, devices);
  expect(requests.get('d0')?.map((line) => line.split(' ')[0])).toEqual(['2MC!', '2CC1!']);
  expect(wireTimes?.get('d0')).toBeCloseTo(424, 0);
});
