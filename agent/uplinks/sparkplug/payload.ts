import protobuf from 'protobufjs/minimal.js';

export const DataType = { Int32: 3, Int64: 4, Double: 10, Boolean: 11, String: 12 } as const;
export type DataType = (typeof DataType)[keyof typeof DataType];

export const REBIRTH = 'Node Control/Rebirth';

/** A number is an Int32. */
export type Properties = Readonly<Record<string, string | number | boolean>>;

export interface Metric {
  readonly name: string;
  readonly type: DataType;
  readonly time: number;
  readonly value: number | boolean | string | null;
  readonly historical?: boolean;
  readonly properties?: Properties;
}

const varint = (field: number): number => field << 3;
const fixed64 = (field: number): number => (field << 3) | 1;
const delimited = (field: number): number => (field << 3) | 2;

// The field numbers of sparkplug_b.proto, each with its wire type.
const PAYLOAD = { timestamp: varint(1), metric: delimited(2), seq: varint(3) };
const METRIC = {
  name: delimited(1),
  timestamp: varint(3),
  datatype: varint(4),
  isHistorical: varint(5),
  isNull: varint(7),
  properties: delimited(9),
  int: varint(10),
  long: varint(11),
  double: fixed64(13),
  boolean: varint(14),
  string: delimited(15),
};
const PROPERTY_SET = { key: delimited(1), value: delimited(2) };
const PROPERTY = { type: varint(1), int: varint(3), boolean: varint(7), string: delimited(8) };

/** One Sparkplug B payload, built a metric at a time. Times and Int64 values are exact up to 2^53. */
export class Payload {
  readonly #writer = protobuf.Writer.create();

  constructor(metrics: readonly Metric[] = []) {
    for (const metric of metrics) this.add(metric);
  }

  /** The size of the metrics so far. */
  get bytes(): number {
    return this.#writer.len;
  }

  add({ name, type, time, value, historical, properties }: Metric): void {
    const writer = this.#writer.uint32(PAYLOAD.metric).fork();
    writer.uint32(METRIC.name).string(name);
    writer.uint32(METRIC.timestamp).uint64(time);
    // The specification discourages the type outside births, but Eclipse Tahu's JavaScript decoder needs it.
    writer.uint32(METRIC.datatype).uint32(type);
    if (historical) writer.uint32(METRIC.isHistorical).bool(true);
    if (properties) writeProperties(writer, properties);
    if (value === null) writer.uint32(METRIC.isNull).bool(true);
    else if (typeof value === 'string') writer.uint32(METRIC.string).string(value);
    else if (typeof value === 'boolean') writer.uint32(METRIC.boolean).bool(value);
    else if (type === DataType.Double) writer.uint32(METRIC.double).double(value);
    else if (type === DataType.Int64) writer.uint32(METRIC.long).int64(value);
    else writer.uint32(METRIC.int).uint32(value);
    writer.ldelim();
  }

  /** A node's death has neither a time nor a sequence number. */
  finish(header?: { readonly time: number; readonly seq: number }): Buffer {
    if (header) this.#writer.uint32(PAYLOAD.timestamp).uint64(header.time).uint32(PAYLOAD.seq).uint32(header.seq);
    return this.#writer.finish() as Buffer;
  }
}

function writeProperties(writer: protobuf.Writer, properties: Properties): void {
  writer.uint32(METRIC.properties).fork();
  for (const key of Object.keys(properties)) writer.uint32(PROPERTY_SET.key).string(key);
  for (const value of Object.values(properties)) {
    writer.uint32(PROPERTY_SET.value).fork().uint32(PROPERTY.type);
    if (typeof value === 'string') writer.uint32(DataType.String).uint32(PROPERTY.string).string(value);
    else if (typeof value === 'boolean') writer.uint32(DataType.Boolean).uint32(PROPERTY.boolean).bool(value);
    else writer.uint32(DataType.Int32).uint32(PROPERTY.int).uint32(value);
    writer.ldelim();
  }
  writer.ldelim();
}

/** Whether a command sets Node Control/Rebirth to true. Bytes that are no payload ask for nothing. */
export function asksForRebirth(command: Buffer): boolean {
  try {
    const reader = protobuf.Reader.create(command);
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      if (tag !== PAYLOAD.metric) reader.skipType(tag & 7);
      else if (isRebirth(protobuf.Reader.create(reader.bytes()))) return true;
    }
    return false;
  } catch {
    return false;
  }
}

function isRebirth(metric: protobuf.Reader): boolean {
  let name = '';
  let value = false;
  while (metric.pos < metric.len) {
    const tag = metric.uint32();
    if (tag === METRIC.name) name = metric.string();
    else if (tag === METRIC.boolean) value = metric.bool();
    else metric.skipType(tag & 7);
  }
  return name === REBIRTH && value;
}
