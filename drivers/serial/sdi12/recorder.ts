import { formatDuration, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { Quality } from '../../frame.ts';
import { quote } from '../format.ts';
import type { SerialLine } from '../line.ts';
import { lineSplitter } from '../lines.ts';
import { Turns } from '../turns.ts';
import { type Announcement, isIdentification, parseAnnouncement, parsePage, startCommand } from './messages.ts';

export interface Sensor {
  readonly address: string;
  readonly crc: boolean;
  readonly timeout: Milliseconds;
  readonly retries: number;
}

export class Failure {
  readonly quality: number;
  readonly problem: string;

  constructor(quality: number, problem: string) {
    this.quality = quality;
    this.problem = problem;
  }
}

const PAGES = 10;
const KEPT_LINES = 16;
/** Lets a service request sent at the last moment pass through the adapter. */
const SERVICE_MARGIN: Milliseconds = 200;

/** The data recorder's side of one SDI-12 bus. The adapter makes the break and the 1200-baud signal. */
export class Recorder {
  sensorCount = 0;
  readonly #line: SerialLine;
  readonly #commandEnd: string;
  readonly #wire = new Turns();
  /** A command to a sensor aborts its running measurement. */
  readonly #sensors = new Map<string, Turns>();
  /** Addresses from which a late reply may still come. */
  readonly #owing = new Set<string>();
  #heard: string[] = [];
  #command = '';
  #splitter = this.#newSplitter();

  constructor(line: SerialLine, commandEnd: string) {
    this.#line = line;
    this.#commandEnd = commandEnd;
    line.listeners.add({ onBytes: (bytes) => this.#splitter.push(bytes, line.lastHeard), onLost() {} });
  }

  /** The values of one measurement, such as `M` or `C2`. */
  measure(sensor: Sensor, measurement: string): Promise<string[] | Failure> {
    const turns = this.#sensors.get(sensor.address) ?? new Turns();
    this.#sensors.set(sensor.address, turns);
    const command = startCommand(sensor.address, measurement, sensor.crc);
    if (measurement.startsWith('C')) return turns.take(() => this.#measureConcurrently(sensor, command));
    return turns.take(() => this.#wire.take(() => this.#measureAlone(sensor, command)));
  }

  async #measureAlone(sensor: Sensor, command: string): Promise<string[] | Failure> {
    const announced = await this.#start(sensor, command);
    if (announced instanceof Failure) return announced;
    const hasRequestedService = (): boolean => this.#heard.includes(sensor.address);
    if (announced.seconds > 0) await this.#line.wait(announced.seconds * SECOND + SERVICE_MARGIN, hasRequestedService);
    return this.#collect(sensor, announced);
  }

  async #measureConcurrently(sensor: Sensor, command: string): Promise<string[] | Failure> {
    const announced = await this.#wire.take(() => this.#start(sensor, command));
    if (announced instanceof Failure) return announced;
    if (announced.seconds > 0) await this.#line.wait(announced.seconds * SECOND + SERVICE_MARGIN);
    // An adapter that was lost meanwhile cut that wait short.
    if (!this.#line.isOpen) return new Failure(Quality['no-link'], this.#line.problem);
    return this.#wire.take(() => this.#collect(sensor, announced));
  }

  async #start(sensor: Sensor, command: string): Promise<Announcement | Failure> {
    await this.#line.open();
    const announced = await this.#ask(sensor, command, parseAnnouncement);
    if (!(announced instanceof Failure) || announced.quality !== Quality.timeout || !sensor.crc) return announced;
    return new Failure(announced.quality, `${announced.problem}; a sensor older than SDI-12 1.3 needs "crc: false"`);
  }

  /** Values are known only by their place, so all are dropped unless exactly the announced number came. */
  async #collect(sensor: Sensor, { count }: Announcement): Promise<string[] | Failure> {
    const values: string[] = [];
    for (let page = 0; page < PAGES && values.length < count; page++) {
      const more = await this.#ask(sensor, `${sensor.address}D${page}!`, (line) => parsePage(line, sensor.crc));
      if (more instanceof Failure) return more;
      if (more.length === 0) break;
      values.push(...more);
    }
    if (values.length === count) return values;
    this.#owing.add(sensor.address);
    const quality = values.length === 0 ? Quality.refused : Quality['bad-reply'];
    return new Failure(quality, `sensor ${sensor.address} announced ${count} values and gave ${values.length}`);
  }

  /**
   * A page does not carry its number, so a late one could pass for the next. Replies keep their order, though:
   * once a sensor has identified itself, no earlier reply is still to come.
   */
  async #ask<Reply>(
    sensor: Sensor,
    command: string,
    parse: (line: string) => Reply | undefined,
  ): Promise<Reply | Failure> {
    const { address, retries } = sensor;
    for (let attempt = 0; ; attempt++) {
      const fence = this.#owing.has(address)
        ? await this.#exchange(sensor, `${address}I!`, (line) => isIdentification(line) || undefined)
        : undefined;
      const reply = fence instanceof Failure ? fence : await this.#exchange(sensor, command, parse);
      if (!(reply instanceof Failure)) {
        this.#owing.delete(address);
        return reply;
      }
      this.#owing.add(address);
      if (attempt >= retries || reply.quality === Quality['no-link']) return reply;
    }
  }

  async #exchange<Reply>(
    { address, timeout }: Sensor,
    command: string,
    parse: (line: string) => Reply | undefined,
  ): Promise<Reply | Failure> {
    const line = this.#line;
    this.#heard = [];
    this.#command = command;
    // The end of a reply that is under way must not pass for a whole one.
    this.#splitter = this.#newSplitter();
    const findReply = (): string | undefined => this.#heard.find((text) => text[0] === address && parse(text));
    if (line.isOpen) line.write(Buffer.from(command + this.#commandEnd));
    await line.wait(timeout, () => findReply() !== undefined);

    const reply = findReply();
    if (reply !== undefined) {
      this.#heard.splice(0, this.#heard.indexOf(reply) + 1);
      return parse(reply) as Reply;
    }
    if (!line.isOpen) return new Failure(Quality['no-link'], line.problem);
    const [other] = this.#heard;
    if (other)
      return new Failure(Quality['bad-reply'], `the reply ${quote(other)} to ${command} is damaged or not its own`);
    return new Failure(Quality.timeout, `no reply to ${command} within ${formatDuration(timeout)}`);
  }

  #newSplitter(): ReturnType<typeof lineSplitter> {
    const onLine = (text: string): void => {
      // A break is heard as a zero byte, and an adapter may echo the command.
      const sounded = text.replace(/^\0+/, '');
      const reply = sounded.startsWith(this.#command) ? sounded.slice(this.#command.length) : sounded;
      if (reply) this.#heard = [...this.#heard.slice(1 - KEPT_LINES), reply];
    };
    return lineSplitter({ onLine, onDamage() {} }, true);
  }
}
