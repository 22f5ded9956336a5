import type { Command } from 'commander';
import type { RawReadOptions } from '../../commissioning/raw-read.ts';
import { configOption } from '../config-option.ts';
import { addTargetOptions } from '../target-options.ts';

const RAW_KEYS = [
  'register',
  'table',
  'address',
  'expect',
  'port',
  'host',
  'link',
  'baud',
  'parity',
  'stopBits',
  'dataBits',
  'unit',
  'timeout',
];

export function addRead(program: Command): void {
  const command = program
    .command('read')
    .description('poll once and show each value, or show one register as every type')
    .argument('[device]', 'one device of the configuration (default: all)')
    .addOption(configOption())
    .option('--json', 'print one JSON object a device')
    .option('--trace', 'show the bytes sent and received')
    .optionsGroup('To see a register as every type and byte order:')
    .option('--register <number>', "the manual's number, such as 40101")
    .option('--table <table>', 'holding, input, coil or discrete (default: holding)')
    .option('--address <number>', 'the zero-based address on the wire')
    .option('--expect <value>', "what the instrument's display shows, to find the type and scale that give it")
    .option('--timeout <duration>', "the wait for a reply (default: the device's, or 1s)")
    .optionsGroup('To read a register without a configuration:');
  addTargetOptions(command).action(async (device: string | undefined, options: RawReadOptions) => {
    if (RAW_KEYS.some((key) => key in options)) {
      const { readRaw } = await import('../../commissioning/raw-read.ts');
      await readRaw(device, options);
    } else {
      const { readDevices } = await import('../../commissioning/read.ts');
      await readDevices(device, options);
    }
  });
}
