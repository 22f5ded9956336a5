import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../../foundation/errors.ts';
import { scratchFolder } from '../../rigs/picket.ts';
import { type Options, read } from './files.ts';

const TIMES = ['2024-03-05T23:30:00.000Z', '2024-03-05T23:45:00.000Z', '2024-03-06T00:00:00.000Z'];
const CLEAN = {
  columns: ['level', 'flow'],
  times: TIMES,
  values: [
    [1.5, 2.25, 3],
    [1200.5, 980, 0],
  ],
};
const ROWS = ['2024-03-05 23:30,1.5,1200.5', '2024-03-05 23:45,2.25,980', '2024-03-06 00:00,3,0'];
const BODY = ROWS.join('\n');
const FILE = `time,level,flow\n${BODY}\n`;
const timed = (times: unknown[], name = 'time') =>
  `${name};level\n${times.map((time, row) => `${time};${row}`).join('\n')}`;
const levels = (cells: string[]) =>
  `time;level\n${cells.map((cell, row) => `2024-03-05 10:0${row};${cell}`).join('\n')}`;

describe('a file reads like the clean one', () => {
  test.each(
    Object.entries({
      'a byte-order mark and CRLF': `\ufeff${FILE.replaceAll('\n', '\r\n')}`,
      tabs: FILE.replaceAll(',', '\t'),
      'semicolons and decimal commas': FILE.replaceAll(',', ';').replaceAll('.', ','),
      'quotes after spaces': FILE.replace(/[^,\n]+/g, ' "$&"'),
      'thousands separators': FILE.replace('1200.5', '"1,200.5"'),
      'empty rows': `\ntime,level,flow\n,,\n${ROWS.join('\n \n')}\n,,\n`,
      'a title and details': `Well 14,,\nExported,2024-04-01,\n2024-04-01,,\n\n${FILE}`,
      'group names and units': `,Well,Well\ntime,level,flow\nUTC,m,l/s\n${BODY}`,
      'a logger preamble': `TOA5,site,CR1000\nTIMESTAMP,RECORD,level,flow\nTS,RN,m,\n,,Smp,Avg\n${BODY.replaceAll(/:\d\d/g, '$&,7')}`,
      'a note and a total': `time,level,flow\n${ROWS[0]}\nsensor cleaned\n${ROWS[1]}\n${ROWS[2]}\nTotal,6.75,2180.5`,
      'a closing table of totals': `date,time,level,flow\n${BODY.replaceAll(' ', ',')}\n,level,flow\nMax,3,1200.5`,
      'comments of several lines': `time,level,flow,note\n${ROWS.join(',"Cleaned, rinsed\n2024-03-05 10:00, pump, valve, ok\n1,2,3,4"\n')},`,
      'a repeated header and row': `time,level,flow\n${ROWS[0]}\n${FILE}`,
      'the newest row first': `time,level,flow\n${ROWS.toReversed().join('\n')}`,
      'date and time apart': `date,time,level,flow\n${BODY.replaceAll(' ', ',')}`,
      'an index column': `,time,level,flow\n${ROWS.map((row, index) => `${index},${row}`).join('\n')}`,
    }),
  )('with %s', async (_, text) => expect(await read(text)).toMatchObject(CLEAN));
});

describe('times', () => {
  test.each([
    ['05/03/2024 23:30', '05/03/2024 23:45', '06/03/2024 00:00'],
    ['3/5/24 11:30 PM', '3/5/24 11:45 PM', '3/6/24 12:00 AM'],
    ['24-03-05 23:30', '24-03-05 23:45', '24-03-06 00:00'],
    ['5-Mar-24 23:30:00', '5-Mar-24 23:45:00', '5-Mar-24 24:00:00'],
    ['March 5, 2024 23:30', 'Tue, 05 Mar 2024 23:45:00 GMT', '20240306T000000Z'],
    ['2024-03-06T05:00:00+05:30', '2024-03-05T18:45:00-0500', '2024-03-06T00:00:00.000Z'],
    [1709681400, 1709682300, 1709683200],
    [1709681400000, 1709682300000, 1709683200000],
    [202403052330, 202403052345, 202403060000],
    [45356.9791667, 45356.9895833, 45357],
  ])('are read from %s', async (...times) => expect((await read(timed(times))).times).toEqual(TIMES));

  test('one late row settles the order of day and month', async () => {
    expect((await read(timed(['01/02/2024', '02/02/2024', '02/13/2024']))).times[0]).toMatch('2024-01-02');
  });

  test('an order that nothing settles is asked for', async () => {
    const text = timed(['01/02/2024', '01/03/2024']);
    await expect(read(text)).rejects.toThrow(/well.csv:2: "01\/02\/2024" could be .*--date-order/);
    expect((await read(text, { dateOrder: 'dmy' })).times[0]).toMatch('2024-02-01');
  });

  test.each([
    ['24/03/05 24/03/06 24/03/07', '2024-03-05'],
    ['24/03/07 24/03/06 24/03/05', '2024-03-05'],
    ['24-03-05 24-03-12 24-03-19', '2024-03-05'],
    ['24.02.28 24.02.29 24.03.01', '2024-02-28'],
    ['23/11/15 23/12/15 24/01/15', '2023-11-15'],
    ['13/03/24 14/03/24 15/03/24', '2024-03-13'],
    ['15/11/23 15/12/23 15/01/24', '2023-11-15'],
    ['01/01/21 01/01/22 01/01/23', '2021-01-01'],
    ['15.03.24', '2024-03-15'],
  ])('the short dates %s start on %s', async (dates, first) => {
    expect((await read(timed(dates.split(' ')))).times[0]).toMatch(first);
  });

  test.each(['24/03/05', '24/01/15 24/02/15 24/03/15', '01/03/24 02/03/24'])('%s needs its order given', (dates) =>
    expect(read(timed(dates.split(' ')))).rejects.toThrow('--date-order'),
  );

  test.each([
    ['Date;Time;AM/PM', '3/5/2024;11:30;PM', '3/5/2024;11:45;pm', '3/6/2024;12:00;AM'],
    ['Time;', '2024-03-05 11:30;p. m.', '2024-03-05 11:45;p. m.', '2024-03-06 12:00;a. m.'],
    ['Date;AmPm;Time', '2024-03-05;P;11:30', '2024-03-05;P;23:45', '2024-03-06;A;0:00'],
    ['Time;Shift', '2024-03-05 23:30;PM', '2024-03-05 23:45;PM', '2024-03-06 00:00;PM'],
    [
      'Date;Time',
      '3/5/2024 0:00:00;12/30/1899 23:30:00',
      '3/5/2024 0:00:00;12/30/1899 23:45:00',
      '3/6/2024;12/30/1899',
    ],
    ['At;Day', '1899-12-30 23:30;2024-03-05', '1899-12-30 23:45;2024-03-05', '00:00;2024-03-06'],
    ['Date;Time', '5.3.24;1900-01-00 23:30', '5.3.24;1900-01-00 23:45', '6.3.24;1900-01-00 00:00'],
  ])('are put together from the columns %s', async (names, ...times) => {
    expect(await read(timed(times, names))).toMatchObject({ columns: ['level'], times: TIMES, values: [[0, 1, 2]] });
  });

  test('the same hours before and after noon are rows of their own', async () => {
    const rows = ['12:30;AM', '1:30;AM', '12:30;PM', '1:30;PM'].map((clock) => `2024-03-05;${clock}`);
    const { columns, times } = await read(timed(rows, 'Date;Time;Half'));
    expect(columns).toEqual(['level']);
    expect(times.map((time) => time.slice(11, 13))).toEqual(['00', '01', '12', '13']);
    await expect(read(timed([...rows, '2024-03-05;2:30;'], 'Date;Time;Half'))).rejects.toThrow(/:6: .*no AM or PM/);
  });

  test('a time on day zero stands as it is without a column of dates', async () => {
    expect((await read(timed(['1900-01-01 10:00', '1900-01-01 11:00']))).times[1]).toMatch('1900-01-01T11');
  });

  test('a day written with a short year is the same day as its sample', async () => {
    const file = 'Date,Sampled,pH\n13/03/24,2024-03-13 14:22,7\n14/03/24,2024-03-14 03:02,8';
    expect((await read(file)).times[1]).toMatch('03:02');
  });

  test.each(['Start Time;level;End Time;flow', 'Sample Date;level;Analysis Date;flow'])(
    '%s is one table',
    async (names) => {
      const file = `${names}\n${TIMES[0]};1;${TIMES[1]};5\n${TIMES[1]};2;${TIMES[2]};6`;
      expect(await read(file)).toMatchObject({ columns: CLEAN.columns, times: TIMES.slice(0, 2) });
    },
  );

  test('the hour repeated in autumn is told apart by the order of the rows', async () => {
    const text = timed(['01:30', '02:00', '02:30', '02:00', '02:30', '03:00'].map((clock) => `2024-10-27 ${clock}`));
    const { times, values } = await read(text, { timezone: 'Europe/Oslo' });
    expect(times.map((time) => time.slice(11, 16))).toEqual(['23:30', '00:00', '00:30', '01:00', '01:30', '02:00']);
    expect(values).toEqual([[0, 1, 2, 3, 4, 5]]);
  });

  test('two rows of one time do not start the repeated hour, unless rows are an hour apart', async () => {
    const clocksOf = async (clocks: string[]) => {
      const rows = clocks.map((clock) => `2024-10-27 ${clock},1`);
      const { times } = await read(['time,level', ...rows].join('\n'), { timezone: 'Europe/Oslo' });
      return times.map((time) => time.slice(11, 16)).join(' ');
    };
    expect(await clocksOf(['01:30', '02:00', '02:00', '02:30', '02:00', '02:30'])).toBe(
      '23:30 00:00 00:30 01:00 01:30',
    );
    expect(await clocksOf(['01:00', '02:00', '02:00', '03:00'])).toBe('23:00 00:00 01:00 02:00');
  });

  test.each([
    ['Date Time GMT+01:00', '2024-03-06 00:30'],
    ['Date;"Time, GMT+01:00"', '2024-03-06;00:30'],
    ['Time (UTC + 1)', '2024-03-06 00:30'],
    ['time_utc\u221201:00', '2024-03-05 22:30'],
    ['Time (UTC+1)', '202403060030'],
  ])('the zone in the header %s is used', async (name, time) => {
    expect((await read(timed([time], name))).times).toEqual([TIMES[0]]);
  });

  test("a daily table is timed by its dates, not by the times of each day's maximum", async () => {
    const file = (day: number) =>
      `TIMESTAMP,WS_Max,WS_TMx\n2024-03-05 00:00:00,5,2024-03-0${day} 14:22\n2024-03-06 00:00:00,6,2024-03-0${day + 1} 03:02`;
    expect((await read(file(4))).times[1]).toBe(TIMES[2]);
    expect((await read(file(5).replace('WS_TMx', 'Sampled'))).times[1]).toMatch('03:02');
  });

  test('signals that each have a time column are read only where those agree', async () => {
    const file = (second: string) =>
      `Level Time;Level;Flow Time;Flow\n${TIMES[0]};1;${TIMES[0]};5\n${TIMES[1]};2;${second};6`;
    expect((await read(file(TIMES[1]))).columns).toEqual(['Level', 'Flow']);
    expect((await read(file(TIMES[2]).replace('Level Time', 'Time'))).columns).toEqual(['Level', 'Flow']);
    await expect(read(file(TIMES[2]))).rejects.toThrow(/:3: "Flow" has its own times/);
    expect((await read(file(TIMES[2]), { columns: ['Level'] })).times[1]).toBe(TIMES[1]);
    expect((await read(file(TIMES[2]), { columns: ['Flow'], time: 'Flow Time' })).times[1]).toBe(TIMES[2]);
  });

  test.each([
    ['time (ms);level\n400000000;1.5\n400001000;2', 1000],
    ['time (s);level\n999;1.5\n1,000;2', 1000],
    ['time (s);level\n1;1,5\n1,250;2', 250],
    ['time (s);level\n1709681400000;1.5\n1709681401000;2', 1000],
  ])('the rows of %j are %i ms apart', async (text, step) => {
    const [first, second] = (await read(text)).times.map(Date.parse);
    expect(second - first).toBe(step);
  });

  test('without a time column, the interval spaces the rows, missing ones included', async () => {
    const { times, values } = await read('T,flow\ndegC,l/s\n1,2\nNaN,NaN\nBad,Timeout\n3,4\n', { interval: 1000 });
    expect(times.at(-1)).toBe('2000-01-01T00:00:03.000Z');
    expect(values[0]).toEqual([1, NaN, NaN, 3]);
  });

  test("two devices' rows of one time become one row", async () => {
    const text = `time,a.x,b.y\n${TIMES[0]},1,\n${TIMES[0]},,2\n${TIMES[1]},,\n`;
    expect((await read(text)).values).toEqual([
      [1, NaN],
      [2, NaN],
    ]);
  });
});

describe('values', () => {
  test.each([
    [
      ['1.5', 'Bad', 'NaN', '-9999', '#DIV/0!', 'I/O Timeout', ''],
      [1.5, NaN, NaN, NaN, NaN, NaN, NaN],
    ],
    [
      ['ON', 'off', 'TRUE', '0'],
      [1, 0, 1, 0],
    ],
    [
      ['4.2', 'OFF'],
      [4.2, NaN],
    ],
    [
      ['1,234', '0,5'],
      [1.234, 0.5],
    ],
    [
      ['1,234', '0.5'],
      [1234, 0.5],
    ],
    [
      ['1.234', '987,5'],
      [1234, 987.5],
    ],
  ])('%j is read as %j', async (cells, values) => expect((await read(levels(cells))).values).toEqual([values]));

  test('a code for "no reading" does not turn ON and OFF into missing values', async () => {
    expect((await read(levels(['ON', '255', 'OFF']), { missing: [255] })).values).toEqual([[1, NaN, 0]]);
  });

  test.each([
    [0, 192],
    ['Bad', 'Good'],
  ])('a quality column that starts with a long stretch of %s is heeded', async (bad, good) => {
    const outage = bad === 0 ? 600 : 1100;
    const rows = Array.from({ length: 1200 }, (_, row) => [1.7e9 + row, ...(row < outage ? [0, bad] : [5, good])]);
    const { columns, values } = await read(['time,Level,Level Quality', ...rows].join('\n'));
    expect(columns).toEqual(['Level']);
    expect(values[0].filter(Number.isFinite)).toEqual(Array(1200 - outage).fill(5));
  });

  test("a gate's quality column grades the gate, and is no input", async () => {
    const text = `time,Level,Pump,Pump Quality\n${TIMES[0]},1,1,192\n${TIMES[1]},2,0,0\n${TIMES[2]},3,1,192`;
    expect(await read(text, { flags: ['Pump'] })).toMatchObject({ columns: ['Level'], flags: [[1, NaN, 1]] });
  });

  test("in Picket's own export, -9999 is the value that the gateway judged", async () => {
    expect((await read(`time,well.level\n${TIMES[0]},-9999\n`)).values).toEqual([[-9999]]);
  });

  test('columns are chosen in any letter case, and flags are no inputs', async () => {
    expect(await read(FILE, { flags: ['FLOW'] })).toMatchObject({ columns: ['level'], flags: [CLEAN.values[1]] });
  });
});

describe('a refusal names the place and the cause', () => {
  test.each<[string, string, RegExp, Options?]>([
    ['an empty file', '', /empty/],
    ['only a header', 'time,level\n', /no rows/],
    ['times in an unknown spelling', 'time,level\nweek 1,1\nweek 2,2\n', /--interval/],
    ['times without a unit', timed([0, 1, 2]), /:2: .*unit/],
    ['a bad time', `${FILE}2024-03-06 25:00,1,2`, /:5: "2024-03-06 25:00" is not a time/],
    ['a day that does not exist', `${FILE}2024-02-30 10:00,1,2`, /:5: .*not a date/],
    ['a skipped hour', timed(['2024-03-31 02:30']), /never happened/, { timezone: 'Europe/Oslo' }],
    ['a damaged number', levels(['1', 'about 2', '3']), /:3: "about 2" in column "level"/],
    ['a doubtful comma', levels(['1,234', '2,345']), /:2: .*--decimal/],
    ['a bare decimal comma', `${FILE}2024-03-06 00:15,1,5,2`, /:5: this row has 4 cells/],
    ['a row that was cut off', `${FILE}2024-03-06 00:15,1`, /:5: this row has 2 cells/],
    ['a stray quote', FILE.replace('2.25', '"2.25'), /:3: a quote/],
    ['other words for AM and PM', timed(['2024-03-05 1:30;vorm.'], 'Time;AM/PM'), /:2: .*no AM or PM/],
    ['two ditto marks', `time,level,flow,note\n${ROWS[0]},"\n${ROWS[1]},\n${ROWS[2]},"\n`, /:2: a quote/],
    [
      'ditto marks on neighbouring rows',
      `note,time,level,flow\nok,${ROWS[0]}\n",${ROWS[1]}\n",${ROWS[2]}`,
      /:3: a quote/,
    ],
    ['ditto marks in a file without times', 'level;note;flow\n1;ok;5\n2;";6\n3;";7\n4;;8', /:3: a quote/],
    ['a changed header', `${FILE}time,flow,level\n2024-03-07 00:00,1,2`, /:5: a second header/],
    ['a renamed and reordered header', `${FILE}stamp,flow,level\n2024-03-07 00:00,1,2`, /:5: a second header/],
    ['lost seconds', timed(Array(6).fill('2024-03-05 10:00')), /repeat a time/],
    ['a misspelt column', FILE, /Did you mean "level"/, { columns: ['levle'] }],
    ['a label in words', levels(['0', 'fault']), /:3: "fault"/, { columns: [], flags: ['level'] }],
    ['an endless line', 'x'.repeat(3 * 2 ** 20), /longer than 1 MiB/],
    ['a damaged workbook', 'PK\x03\x04\0\0', /damaged workbook/],
  ])('for %s', (_, text, message, options) => expect(read(text, options)).rejects.toThrow(message));
});

test('rows and quotes survive the joins between blocks', async () => {
  const values = Array.from({ length: 20_000 }, (_, row) => row / 8);
  const text = ['time,level,note', ...values.map((value, row) => `${1.7e9 + row},"${value}","a,\r\nb"`), 'x9,1'];
  expect((await read(text.slice(0, -1).join('\r\n'))).values).toEqual([values]);
  await expect(read(text.join('\r\n'))).rejects.toThrow(':40002:');
});

test('any numbers come back exactly, in time order, whatever the separator', async () => {
  const folder = scratchFolder();
  const value = fc.double({ noNaN: true, min: -900, max: 1e30 }).map((number) => number + 0);
  const rows = fc.uniqueArray(fc.tuple(fc.integer({ min: 0, max: 4e12 }), value), {
    minLength: 1,
    selector: ([time]) => time,
  });
  const property = fc.asyncProperty(rows, fc.constantFrom(',', ';', '\t', '|'), async (written, separator) => {
    const lines = written.map(([time, number]) => new Date(time).toISOString() + separator + number);
    const { values } = await read([`time${separator}level`, ...lines].join('\n'), {}, folder);
    expect(values).toEqual([written.toSorted(([one], [other]) => one - other).map(([, number]) => number)]);
  });
  await fc.assert(property, { seed: 1 });
});

test('a damaged file is read or refused, and never crashes the reader', async () => {
  const folder = scratchFolder();
  const edit = fc.tuple(
    fc.nat(FILE.length),
    fc.nat(30),
    fc.string({ unit: fc.constantFrom(...'019,;.:"\n -x#'), maxLength: 4 }),
  );
  const property = fc.asyncProperty(fc.array(edit, { maxLength: 4 }), async (edits) => {
    const text = edits.reduce((file, [at, cut, put]) => file.slice(0, at) + put + file.slice(at + cut), FILE);
    await read(text, {}, folder).catch((error) => expect(error).toBeInstanceOf(InputError));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
