import { createReadStream } from 'node:fs';

/** A block's cells are all alive at once, and those of a larger one outlive the young heap and are copied. */
export const BLOCK_BYTES = 16 * 1024;

/** The file's text, with every kind of line end made `\n`. */
export async function* textBlocks(
  path: string,
  encoding: string | undefined,
  onBytes: (read: number) => void,
): AsyncGenerator<string> {
  const file = createReadStream(path, { highWaterMark: BLOCK_BYTES });
  const decoder = new TextDecoder(encoding);
  let endedInReturn = false;
  for await (const bytes of file) {
    const block = decoder.decode(bytes, { stream: true });
    const text = endedInReturn ? block.replace(/^\n/, '') : block;
    endedInReturn = block.endsWith('\r');
    onBytes(file.bytesRead);
    yield text.replace(/\r\n?/g, '\n');
  }
}
