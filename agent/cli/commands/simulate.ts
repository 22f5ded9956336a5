import type { Command } from 'commander';
import { LINKS } from '../../../drivers/simulator/modbus/links.ts';
import { SITES } from '../../demo/sites.ts';
import type { SimulateOptions } from '../../simulation/settings.ts';

export function addSimulate(program: Command): void {
  const names = Object.keys(SITES);
  program
    .command('simulate')
    .description('Serve a simulated site over Modbus, and print a configuration that polls it')
    .argument('[SITE]', `one of: ${names.join(', ')}`, names[0])
    .option('--link <LINK>', `one of: ${LINKS.join(', ')} (default: modbus-tcp, or modbus-rtu with --tty)`)
    .option('--listen <HOST:PORT>', 'where to listen; port 0 takes a free one (default: 127.0.0.1:5020)')
    .option('--tty <PATH>', 'a serial port to serve on, or a new path at which to make a pty')
    .option('--gateway-tty <PATH>', 'the other end of the cable from an existing --tty, for the configuration')
    .option('--baud <N>', 'the speed of the line (default: 9600 on a tty; TCP is not paced)')
    .option('--parity <PARITY>', 'none, even or odd (default: none)')
    .option('--speed <N>', 'run the plant N times faster than real time', '1')
    .option('--seed <N>', 'the seed of the plant and the faults', '1')
    .option(
      '--fault <NAME[:AMOUNT][=RATE][@UNIT]>',
      'cause a fault; may be repeated',
      (fault: string, earlier: string[] = []) => [...earlier, fault],
    )
    .option('--list-faults', 'list the faults and stop')
    .action(async (site: string, options: SimulateOptions) => {
      const { simulate } = await import('../../simulation/simulate.ts');
      await simulate(site, options);
    });
}
