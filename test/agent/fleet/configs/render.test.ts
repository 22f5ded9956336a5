import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { summariseText } from '../../../../agent/fleet/configs/knowledge.ts';
import { renderConfigs } from '../../../../agent/fleet/configs/render.ts';
import { fillTemplate, readTemplate } from '../../../../agent/fleet/configs/template.ts';
import { writeConfigs } from '../../../../agent/fleet/configs/write-files.ts';
import { scratchFolder } from '../../../rigs/picket.ts';

const EXAMPLE = join(import.meta.dirname, '../../../../examples/fleet');
const same = (text) => text;

function example({ template = same, values = same } = {}) {
  const folder = scratchFolder();
  cpSync(EXAMPLE, folder, { recursive: true });
  const files = { template: join(folder, 'station.yaml'), values: join(folder, 'sites.csv'), out: join(folder, 'out') };
  writeFileSync(files.template, template(readFileSync(files.template, 'utf8')));
  writeFileSync(files.values, values(readFileSync(files.values, 'utf8')));
  return files;
}

const filled = (yaml, text, marks = []) =>
  fillTemplate(
    readTemplate('t.yaml', Buffer.from(`gateway: { id: a }\n${yaml}`)),
    { id: 'a', cells: new Map([['x', { text, place: '' }]]) },
    new Set(marks),
  );

test('each site gets its own values, the defaults, and only the parts that it has', async () => {
  const [first, , third, last] = (await renderConfigs(example())).map(({ text }) => parse(text));
  expect(first.monitors['high-level']).toMatchObject({ above: 4.2, for: '30s' });
  expect(first.devices.pump2).toEqual({ ...first.devices.pump1, unitId: 3 });
  expect(third.buses.plc).toMatchObject({ host: '192.0.2.13', port: 5020 });
  expect(Object.keys(third.monitors)).toEqual(['high-level', 'pump1-trip']);
  expect(last.gateway.id).toBe('007');
});

test('a sheet with a title, semicolons, decimal commas and other capitals says the same', async () => {
  const values = (text) =>
    `\ufeffSite list\n\n${text.replaceAll(',', ';').replace(/;(\d)\.(\d+);/g, ';$1,$2;')};;;\n`
      .replace('high level', 'High_Level')
      .replaceAll('\n', '\r\n');
  expect(await renderConfigs(example({ values }))).toEqual(await renderConfigs(example()));
});

test('among semicolons, 1.200 is not taken for 1.2', async () => {
  const values = (text) => text.replaceAll(',', ';').replace(/;\d\.\d+;/g, ';1.200;');
  await expect(renderConfigs(example({ values }))).rejects.toThrow(/may be 1.2 or 1200/);
});

test.each([
  [
    '3.85',
    'tall',
    /^ps-02: \S+station.yaml:\d+: monitors.high-level.above must be a number.*csv:3, column "high level"/,
  ],
  ['3.85', '', /^ps-02: .*The cell is blank.*csv:3, column "high level"/],
  ['3.85', '3,85', /csv:3: this row has more cells/],
  ['3.85', '"3,850"', /may be 3.85 or 3850/],
  ['3.85', '"3.85', /csv:3: a quote/],
  ['ps-02', 'ps-01', /csv:3: ps-01 is also on line 2/],
  ['ps-02', '../x', /csv:3: the id/],
  [',no', ',maybe', /^ps-03: .*"onlyIf" needs yes, no/],
  ['delay', 'delya', /station.yaml:\d+: .* has no column "delay". Did you mean "delya"/],
])('"%s" typed as "%s" is refused, with its place', async (from, to, message) => {
  await expect(renderConfigs(example({ values: (text) => text.replace(from, to) }))).rejects.toThrow(message);
});

test("a mistake in the template is told once, at the template's line although parts above it are left out", async () => {
  const files = example({ template: (text) => text.replace('username:', 'usrname:') });
  const line = readFileSync(files.template, 'utf8').split('usrname')[0].split('\n').length;
  const { message } = await renderConfigs(files).catch(same);
  expect(message).toMatch(new RegExp(`^ps-01, ps-02, ps-03 and 1 more: \\S+:${line}: .*no key "usrname"`));
});

test('models, secrets and bodies that are only on the gateway do not hide other mistakes', async () => {
  const more = (extra) => (text) =>
    `${text.replace('monitors:\n', `monitors:\n  odd: { model: pump.model, inputs: [pump1.current], ${extra} }\n`)}
  hook: { type: webhook, url: "\${HOOK_URL}", secret: "\${HOOK_SECRET}" }
  chat: { type: webhook, url: "https://chat.example.com/x", body: "\${file:body.json}" }\n`;
  expect(await renderConfigs(example({ template: more('shadow: true') }))).toHaveLength(4);
  await expect(renderConfigs(example({ template: more('priority: huge') }))).rejects.toThrow(/priority cannot be/);
});

test('what the template says is written as it was typed', () => {
  const { text } = filled('a: [007, 1.10, 0x1F, "1", ~, true]\nb:\nc: &c { k: 1 }\nd: { <<: *c }\ne: <<x|>>\n', '');
  expect(text).toContain('[ 007, 1.10, 0x1F, "1", ~, true ]');
  expect(parse(text, { merge: true })).toMatchObject({ b: null, d: { k: 1 } });
  expect(parse(text)).not.toHaveProperty('e');
});

test('quotes keep a cell as text, and a comparison chooses a part', () => {
  expect(parse(filled('a: "<<x>>"\nb: <<x>>\nc: level * <<x>>', '4,2').text)).toMatchObject({
    a: '4,2',
    b: 4.2,
    c: 'level * 4.2',
  });
  const { a, b } = parse(filled('a: { onlyIf: <<x>> = duplex, k: 1 }\nb: { onlyIf: <<x>> != duplex }', 'Duplex').text);
  expect([a, b]).toEqual([{ k: 1 }, undefined]);
});

test('a cell never changes the structure, nor adds a reference', () => {
  const pieces = [...': #,[]{}"\'&*!|>%@`\\$-?~\n', ': ', '- ', '${', 'null', '<<x>>', 'a', '1', 'é', '---'];
  const cell = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((some) => some.join(''));
  const yaml = 'a: <<x>>\nb: { c: <<x>>, d: [<<x>>, z] }\ne: $<<x>><<x>>\nf: |\n  one <<x>>\n';
  let accepted = 0;
  const check = (text) => {
    const result = filled(yaml, text);
    if (result.mistakes.length > 0) return;
    accepted++;
    const value = /^-?1+$/.test(text) ? Number(text) : text;
    const data = {
      gateway: { id: 'a' },
      a: value,
      b: { c: value, d: [value, 'z'] },
      e: `$${text}${text}`,
      f: `one ${text}\n`,
    };
    expect(parse(result.text)).toEqual(data);
    expect(result.text).not.toContain('${');
  };
  fc.assert(
    fc.property(
      cell.filter((text) => !/^-?1*,1*$/.test(text)),
      check,
    ),
    { seed: 1, numRuns: 400 },
  );
  expect(accepted).toBeGreaterThan(200);
});

test('comments, order, layout and line ends do not change the fingerprint, and a secret does', () => {
  const print = (text) => summariseText(text, 'a').fingerprint;
  const base = print('a: { b: 4.0, password: one }\nupdates: { trial: 1m }');
  expect(print('# note\r\na:\r\n  password: "one"\r\n  b: 4 # m\r\n')).toBe(base);
  expect(print('a: { b: 4.0, password: two }')).not.toBe(base);
  expect(print('a: { b: 40, password: one }')).not.toBe(base);
});

test('no secret is among the settings, even under a misspelt key', () => {
  const uplink = 'password: SECRET, pasword: SECRET, secret:SECRET, headers: { A: SECRET }, url: "https://h/SECRET"';
  const { settings } = summariseText(`uplinks: { u: { type: mqtt, ${uplink} } }`, 'a');
  expect(JSON.stringify(settings)).not.toContain('SECRET');
  expect(settings['uplinks.u.type']).toBe('mqtt');
});

test('render replaces its own files, and never one that was edited', async () => {
  const files = example();
  await writeConfigs(files);
  await writeConfigs(files);
  const path = join(files.out, 'ps-01.yaml');
  writeFileSync(path, readFileSync(path, 'utf8').replace('4.2', '4.3'));
  await expect(writeConfigs(files)).rejects.toThrow(/ps-01.yaml was written or edited by hand/);
});
