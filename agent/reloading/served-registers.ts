import { isDeepStrictEqual } from 'node:util';
import type { Log } from '../../foundation/log.ts';
import type { StandingAlarm } from '../alarms/event.ts';
import type { Config } from '../config/config.ts';
import type { ServedParts } from '../modbus-server/register-map.ts';
import type { RunningModbusServer } from '../modbus-server/server.ts';
import type { Status } from '../status/status.ts';

export interface RegisterParts extends Omit<ServedParts, 'standing'> {
  readonly alarms: () => readonly StandingAlarm[];
  readonly log: Log;
}

/** The Modbus server of the present config, if it has one. */
export class ServedRegisters {
  readonly #parts: RegisterParts;
  #config: Config | undefined;
  #server: RunningModbusServer | undefined;

  constructor(parts: RegisterParts) {
    this.#parts = parts;
  }

  /** An unchanged server keeps its clients. */
  async follow(config: Config): Promise<void> {
    const isSame = isDeepStrictEqual(this.#config?.modbusServer, config.modbusServer);
    this.#config = config;
    if (isSame) return;
    await this.stop();
    if (!config.modbusServer) return;
    const { startModbusServer } = await import('../modbus-server/server.ts');
    this.#server = await startModbusServer(config.modbusServer, { ...this.#parts, standing: () => this.#standing() });
  }

  health(): Status['modbusServer'] {
    return this.#server && { problem: this.#server.problem() };
  }

  async stop(): Promise<void> {
    await this.#server?.stop();
    this.#server = undefined;
  }

  /** A well's register shows any of its alarms. */
  #standing(): Map<string, StandingAlarm> {
    const wellOf = (monitor: string): string =>
      this.#config?.wells.find(({ name }) => monitor.startsWith(`${name}:`))?.name ?? monitor;
    return new Map(
      this.#parts.alarms().flatMap((alarm) => [
        [alarm.monitor, alarm],
        [wellOf(alarm.monitor), alarm],
      ]),
    );
  }
}
