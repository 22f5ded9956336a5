import { createReadStream } from 'node:fs';

/** A block's cells are all alive at once, and those of a larger one outlive the young heap and are copied. */
export const BLOCK_BYTES = 16 * 1024;
/** Each read waits for another thread, so one serves many blocks. */
const READ_BYTES = 16 * BLOCK_BYTES;

/** The file's text, with every kind of line end made `\n`. */
export async function* textBlocks(
  path: string,
  encoding: string | undefined,
  onBytes: (read: number) => void,
): AsyncGenerator<string> {
  const file = createReadStream(path, { highWaterMark: READ_BYTES });
  const decoder = new TextDecoder(encoding);
  let endedInReturn = false;
  for await (const bytes of file) {
    onBytes(file.bytesRead);
    for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
      const block = decoder.decode(bytes.subarray(at, at + BLOCK_BYTES), { stream: true });
      const text = endedInReturn ? block.replace(/^\n/, '') : block;
      endedInReturn = block.endsWith('\r');
      yield text.replace(/\r\n?/g, '\n');
    }
  }
}
