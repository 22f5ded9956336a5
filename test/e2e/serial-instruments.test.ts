import { expect, onTestFinished, test } from 'vitest';
import { crcCharacters } from '../../drivers/serial/sdi12/messages.ts';
import { parseLines, picket, startPicket, until } from '../rigs/picket.ts';
import { startPtyPair } from '../rigs/pty.ts';
import { instrumentEnd, sensorEnd, writeConfig } from '../rigs/serial-instrument.ts';

test('text, binary and SDI-12 instruments are read from their profiles and exported', async () => {
  const [mast, tank, well] = await Promise.all([startPtyPair(), startPtyPair(), startPtyPair()]);
  const sendWind = await instrumentEnd(mast.instrument);
  const sendDistance = await instrumentEnd(tank.instrument);
  const timer = setInterval(() => {
    sendWind('\x02Q,229,002.74,M,00,\x0316\r\n');
    sendDistance('\xff\x07\xa1\xa7');
  }, 100);
  onTestFinished(() => clearInterval(timer));
  const page = '0+1.25+3.75+12.5+30+0';
  const replies: Record<string, string> = {
    '0MC!': '00005',
    '0D0!': page + crcCharacters(page),
    '0I!': '014VEGA    PSC 21001',
  };
  await sensorEnd(well.instrument, (command, send) => send(`${replies[command]}\r\n`));
  const config = writeConfig(
    {
      mast: { type: 'serial', path: mast.gateway },
      tank: { type: 'serial', path: tank.gateway },
      well: { type: 'sdi12', path: well.gateway },
    },
    {
      wind: { bus: 'mast', profile: 'gill-windsonic', timeout: '20s' },
      sonar: { bus: 'tank', profile: 'dfrobot-a02yyuw', timeout: '20s' },
      radar: { bus: 'well', profile: 'vega-vegapuls-c21-sdi12', timeout: '20s' },
    },
  );
  const latest = async () => {
    const { stdout } = await picket(['export', '-c', config, '--format', 'jsonl']);
    const frames = parseLines(stdout);
    return Object.fromEntries(frames.map(({ device, values }) => [device, values]));
  };

  const agent = startPicket(['run', '-c', config]);
  await until(async () => Object.keys(await latest()).length === 3);
  agent.kill('SIGTERM');
  expect(await agent.exited).toMatchObject({ code: 0 });
  expect(await latest()).toEqual({
    wind: { direction: 229, speed: 2.74, status: 0 },
    sonar: { distance: 1953 },
    radar: { stage: 1.25, distance: 3.75, temperature: 12.5, reliability: 30, status: 0 },
  });
});
