import type { Command } from 'commander';
import type { ScanOptions } from '../../commissioning/scan-plan.ts';
import { LINK_HELP } from '../target-options.ts';

export function addScan(program: Command): void {
  program
    .command('scan')
    .description('list serial ports, or find the Modbus units on one, with their baud rate and parity')
    .argument('[port]', 'the serial port to search, such as /dev/ttyUSB0')
    .option('--port <path>', 'the same as giving the port first')
    .option('--host <host[:port]>', 'search behind one Modbus TCP address instead')
    .option('--link <link>', LINK_HELP)
    .option('--units <ids>', 'the ids to try, such as 1-10,246 (default: all)')
    .option('--baud <rates>', 'the rates to try, such as 9600,19200 (default: 1200 to 115200)')
    .option('--parity <parities>', 'the parities to try (default: none,even,odd)')
    .option('--register <number>', 'the register to ask for, if a device ignores 40001')
    .option('--timeout <duration>', 'the wait for each id (default: 50ms, or 200ms with --host)')
    .action(async (port: string | undefined, options: ScanOptions) => {
      const { scan } = await import('../../commissioning/scan.ts');
      await scan({ ...options, port: port ?? options.port });
    });
}
