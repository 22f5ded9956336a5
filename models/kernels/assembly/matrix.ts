// Float32 matrix kernels. Strides are in bytes, and a row is padded to a whole number of four-lane vectors.

function addProduct(sum: v128, left: v128, right: v128): v128 {
  return f32x4.add(sum, f32x4.mul(left, right));
}

/**
 * `out = start + left x right`, over `rows` by `width` bytes of `out`.
 *
 * `left` is read one number at a time, so swapping its two strides transposes it for nothing. `start` is `out` to
 * accumulate, or one row with a stride of 0 for a bias. Every sum runs in the same order whatever the tile, so a row's
 * result does not depend on the batch that it is in.
 */
export function multiplyMatrices(
  out: usize,
  outStride: usize,
  start: usize,
  startStride: usize,
  left: usize,
  leftStride: usize,
  leftStep: usize,
  right: usize,
  rightStride: usize,
  rows: usize,
  width: usize,
  depth: usize,
): void {
  const tiledRows = rows & ~3;
  const tiledWidth = width & ~31;
  const rightSpan = depth * rightStride;
  const leftStride2 = leftStride * 2;
  const leftStride3 = leftStride * 3;
  // Tiles of 4 by 8: eight sums, two vectors of `right` and a broadcast fit the 16 registers of x86-64.
  for (let column: usize = 0; column < tiledWidth; column += 32) {
    for (let row: usize = 0; row < tiledRows; row += 4) {
      const from = start + row * startStride + column;
      let low0 = v128.load(from);
      let high0 = v128.load(from, 16);
      let low1 = v128.load(from + startStride);
      let high1 = v128.load(from + startStride, 16);
      let low2 = v128.load(from + 2 * startStride);
      let high2 = v128.load(from + 2 * startStride, 16);
      let low3 = v128.load(from + 3 * startStride);
      let high3 = v128.load(from + 3 * startStride, 16);
      let leftAt = left + row * leftStride;
      let rightAt = right + column;
      const end = rightAt + rightSpan;
      do {
        const low = v128.load(rightAt);
        const high = v128.load(rightAt, 16);
        let factor = v128.load32_splat(leftAt);
        low0 = addProduct(low0, factor, low);
        high0 = addProduct(high0, factor, high);
        factor = v128.load32_splat(leftAt + leftStride);
        low1 = addProduct(low1, factor, low);
        high1 = addProduct(high1, factor, high);
        factor = v128.load32_splat(leftAt + leftStride2);
        low2 = addProduct(low2, factor, low);
        high2 = addProduct(high2, factor, high);
        factor = v128.load32_splat(leftAt + leftStride3);
        low3 = addProduct(low3, factor, low);
        high3 = addProduct(high3, factor, high);
        leftAt += leftStep;
        rightAt += rightStride;
      } while (rightAt < end);
      const to = out + row * outStride + column;
      v128.store(to, low0);
      v128.store(to, high0, 16);
      v128.store(to + outStride, low1);
      v128.store(to + outStride, high1, 16);
      v128.store(to + 2 * outStride, low2);
      v128.store(to + 2 * outStride, high2, 16);
      v128.store(to + 3 * outStride, low3);
      v128.store(to + 3 * outStride, high3, 16);
    }
  }
  // What the tiles left, a row at a time: 16 columns wide, then 4.
  for (let row: usize = tiledWidth < width ? 0 : tiledRows; row < rows; row++) {
    const from = start + row * startStride;
    const to = out + row * outStride;
    let column: usize = row < tiledRows ? tiledWidth : 0;
    for (; column + 64 <= width; column += 64) {
      let sum0 = v128.load(from + column);
      let sum1 = v128.load(from + column, 16);
      let sum2 = v128.load(from + column, 32);
      let sum3 = v128.load(from + column, 48);
      let leftAt = left + row * leftStride;
      for (let rightAt = right + column, end = rightAt + rightSpan; rightAt < end; rightAt += rightStride) {
        const factor = v128.load32_splat(leftAt);
        sum0 = addProduct(sum0, factor, v128.load(rightAt));
        sum1 = addProduct(sum1, factor, v128.load(rightAt, 16));
        sum2 = addProduct(sum2, factor, v128.load(rightAt, 32));
        sum3 = addProduct(sum3, factor, v128.load(rightAt, 48));
        leftAt += leftStep;
      }
      v128.store(to + column, sum0);
      v128.store(to + column, sum1, 16);
      v128.store(to + column, sum2, 32);
      v128.store(to + column, sum3, 48);
    }
    for (; column < width; column += 16) {
      let sum = v128.load(from + column);
      let leftAt = left + row * leftStride;
      for (let rightAt = right + column, end = rightAt + rightSpan; rightAt < end; rightAt += rightStride) {
        sum = addProduct(sum, v128.load32_splat(leftAt), v128.load(rightAt));
        leftAt += leftStep;
      }
      v128.store(to + column, sum);
    }
  }
}

export function transposeMatrix(
  out: usize,
  outStride: usize,
  source: usize,
  sourceStride: usize,
  rows: usize,
  columns: usize,
): void {
  for (let column: usize = 0; column < columns; column++) {
    let from = source + 4 * column;
    for (let to = out + column * outStride, end = to + 4 * rows; to < end; to += 4) {
      store<f32>(to, load<f32>(from));
      from += sourceStride;
    }
  }
}

export function addRows(
  out: usize,
  outStride: usize,
  source: usize,
  sourceStride: usize,
  rows: usize,
  width: usize,
): void {
  for (let row: usize = 0; row < rows; row++) {
    const to = out + row * outStride;
    const from = source + row * sourceStride;
    for (let column: usize = 0; column < width; column += 16) {
      v128.store(to + column, f32x4.add(v128.load(to + column), v128.load(from + column)));
    }
  }
}

export function copyRows(
  out: usize,
  outStride: usize,
  source: usize,
  sourceStride: usize,
  rows: usize,
  width: usize,
): void {
  for (let row: usize = 0; row < rows; row++) {
    const to = out + row * outStride;
    const from = source + row * sourceStride;
    for (let column: usize = 0; column < width; column += 16) v128.store(to + column, v128.load(from + column));
  }
}
