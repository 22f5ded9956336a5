import type { Command } from 'commander';

/** As typed. They name an instrument that no configuration describes yet. */
export interface TargetOptions {
  readonly port?: string;
  readonly host?: string;
  readonly link?: string;
  readonly baud?: string;
  readonly parity?: string;
  readonly stopBits?: string;
  readonly dataBits?: string;
  readonly unit?: string;
}

export const LINK_HELP = 'rtu or ascii on a serial port; tcp or rtu-over-tcp with --host';

export function addTargetOptions(command: Command): Command {
  return command
    .option('--port <path>', 'the serial port, such as /dev/ttyUSB0')
    .option('--host <host[:port]>', 'the Modbus TCP device or gateway')
    .option('--link <link>', LINK_HELP)
    .option('--baud <rate>', 'the speed of the serial line (default: 9600)')
    .option('--parity <parity>', 'none, even or odd')
    .option('--stop-bits <count>', '1 or 2')
    .option('--data-bits <count>', '7 or 8, for Modbus ASCII')
    .option('--unit <id>', 'the unit id, or slave address (default: 1)');
}
