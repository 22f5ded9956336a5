// The fused LSTM cell, in float32. A row of gates holds four runs of `width` bytes: input, forget, candidate, output.

/** A minimax ratio of polynomials, good to float32's precision, and cheaper than an exponential. */
function hyperbolicTangent(input: v128): v128 {
  const clamped = f32x4.pmin(f32x4.pmax(input, f32x4.splat(-7.9)), f32x4.splat(7.9));
  const square = f32x4.mul(clamped, clamped);
  let above = f32x4.add(f32x4.splat(2.00018790482477e-13), f32x4.mul(square, f32x4.splat(-2.76076847742355e-16)));
  above = f32x4.add(f32x4.splat(-8.60467152213735e-11), f32x4.mul(square, above));
  above = f32x4.add(f32x4.splat(5.12229709037114e-8), f32x4.mul(square, above));
  above = f32x4.add(f32x4.splat(1.48572235717979e-5), f32x4.mul(square, above));
  above = f32x4.add(f32x4.splat(6.37261928875436e-4), f32x4.mul(square, above));
  above = f32x4.add(f32x4.splat(4.89352455891786e-3), f32x4.mul(square, above));
  let below = f32x4.add(f32x4.splat(1.18534705686654e-4), f32x4.mul(square, f32x4.splat(1.19825839466702e-6)));
  below = f32x4.add(f32x4.splat(2.268434632439e-3), f32x4.mul(square, below));
  below = f32x4.add(f32x4.splat(4.89352518554385e-3), f32x4.mul(square, below));
  return f32x4.div(f32x4.mul(clamped, above), below);
}

function gate(sum: v128): v128 {
  const half = f32x4.splat(0.5);
  return f32x4.add(half, f32x4.mul(half, inline.always(hyperbolicTangent(f32x4.mul(half, sum)))));
}

/** One step. The sums in `gates` are replaced by their activations; `squashed` takes the tanh of the new cells. */
export function lstmCell(
  gates: usize,
  earlierCells: usize,
  cells: usize,
  squashed: usize,
  states: usize,
  rows: usize,
  width: usize,
): void {
  for (let row: usize = 0; row < rows; row++) {
    for (let column: usize = 0; column < width; column += 16) {
      const at = gates + 4 * row * width + column;
      const unit = row * width + column;
      const input = inline.always(gate(v128.load(at)));
      const forget = inline.always(gate(v128.load(at + width)));
      const candidate = inline.always(hyperbolicTangent(v128.load(at + 2 * width)));
      v128.store(at, input);
      v128.store(at + width, forget);
      v128.store(at + 2 * width, candidate);
      v128.store(at + 3 * width, inline.always(gate(v128.load(at + 3 * width))));
      v128.store(
        cells + unit,
        f32x4.add(f32x4.mul(forget, v128.load(earlierCells + unit)), f32x4.mul(input, candidate)),
      );
    }
  }
  // A second pass, because one long chain of dependent steps would leave the processor waiting.
  for (let row: usize = 0; row < rows; row++) {
    for (let column: usize = 0; column < width; column += 16) {
      const unit = row * width + column;
      const tangent = inline.always(hyperbolicTangent(v128.load(cells + unit)));
      v128.store(squashed + unit, tangent);
      v128.store(states + unit, f32x4.mul(tangent, v128.load(gates + (4 * row + 3) * width + column)));
    }
  }
}

/** A gradient that fades through many steps would end as slow subnormal numbers. */
function flushed(gradient: v128): v128 {
  return v128.and(gradient, f32x4.gt(f32x4.abs(gradient), f32x4.splat(1e-15)));
}

/** Replaces the activations in `gates` by the gradients of their sums, and takes `cellGradients` one step back. */
export function lstmCellBackward(
  gates: usize,
  earlierCells: usize,
  squashed: usize,
  stateGradients: usize,
  cellGradients: usize,
  rows: usize,
  width: usize,
): void {
  const one = f32x4.splat(1);
  for (let row: usize = 0; row < rows; row++) {
    for (let column: usize = 0; column < width; column += 16) {
      const at = gates + 4 * row * width + column;
      const unit = row * width + column;
      const input = v128.load(at);
      const forget = v128.load(at + width);
      const candidate = v128.load(at + 2 * width);
      const output = v128.load(at + 3 * width);
      const tangent = v128.load(squashed + unit);
      const exposed = f32x4.mul(inline.always(flushed(v128.load(stateGradients + unit))), output);
      const throughState = f32x4.mul(exposed, f32x4.sub(one, f32x4.mul(tangent, tangent)));
      const cell = inline.always(flushed(f32x4.add(v128.load(cellGradients + unit), throughState)));
      const admitted = f32x4.mul(cell, input);
      const kept = f32x4.mul(cell, forget);
      v128.store(at, f32x4.mul(f32x4.mul(admitted, candidate), f32x4.sub(one, input)));
      v128.store(at + width, f32x4.mul(f32x4.mul(kept, v128.load(earlierCells + unit)), f32x4.sub(one, forget)));
      v128.store(at + 2 * width, f32x4.mul(admitted, f32x4.sub(one, f32x4.mul(candidate, candidate))));
      v128.store(at + 3 * width, f32x4.mul(f32x4.mul(exposed, tangent), f32x4.sub(one, output)));
      v128.store(cellGradients + unit, kept);
    }
  }
}
