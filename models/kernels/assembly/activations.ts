// Float32 activations and their slopes, over whole vectors. The codes are places in `ACTIVATIONS`.

const LOGISTIC = 1;
const TANH = 2;
const RELU = 3;
const GAUSSIAN = 4;

/** e^x as 2^n e^r with |r| <= ln(2)/2, and a Taylor series for e^r. The clamp keeps slow subnormal numbers out. */
function exponential(exponent: v128): v128 {
  const clamped = f32x4.pmin(f32x4.pmax(exponent, f32x4.splat(-30)), f32x4.splat(30));
  const power = f32x4.nearest(f32x4.mul(clamped, f32x4.splat(Mathf.LOG2E)));
  const rest = f32x4.sub(clamped, f32x4.mul(power, f32x4.splat(Mathf.LN2)));
  let series = f32x4.add(f32x4.splat(1.0 / 120), f32x4.mul(rest, f32x4.splat(1.0 / 720)));
  series = f32x4.add(f32x4.splat(1.0 / 24), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(1.0 / 6), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(0.5), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(1), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(1), f32x4.mul(rest, series));
  // Adding 2^23 leaves the biased exponent in the low bits.
  const scale = i32x4.shl(f32x4.add(power, f32x4.splat(8388608 + 127)), 23);
  return f32x4.mul(series, scale);
}

function logistic(input: v128): v128 {
  const one = f32x4.splat(1);
  return f32x4.div(one, f32x4.add(one, exponential(f32x4.neg(input))));
}

export function activate(code: i32, outputs: usize, inputs: usize, bytes: usize): void {
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    const input = v128.load(inputs + offset);
    let output = input;
    if (code === RELU) output = f32x4.pmax(input, f32x4.splat(0));
    else if (code === GAUSSIAN) output = inline.always(exponential(f32x4.neg(f32x4.mul(input, input))));
    else if (code === LOGISTIC) output = inline.always(logistic(input));
    else if (code === TANH) {
      const growth = inline.always(exponential(f32x4.add(input, input)));
      output = f32x4.div(f32x4.sub(growth, f32x4.splat(1)), f32x4.add(growth, f32x4.splat(1)));
    }
    v128.store(outputs + offset, output);
  }
}

/** Adds the outputs' gradients, times the activation's slope, to the inputs' gradients. */
export function activateBackward(
  code: i32,
  inputGradients: usize,
  outputGradients: usize,
  inputs: usize,
  outputs: usize,
  bytes: usize,
): void {
  const one = f32x4.splat(1);
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    const output = v128.load(outputs + offset);
    let slope = one;
    if (code === RELU) slope = v128.and(one, f32x4.gt(output, f32x4.splat(0)));
    else if (code === GAUSSIAN) slope = f32x4.mul(f32x4.mul(f32x4.splat(-2), v128.load(inputs + offset)), output);
    else if (code === LOGISTIC) slope = f32x4.mul(output, f32x4.sub(one, output));
    else if (code === TANH) slope = f32x4.sub(one, f32x4.mul(output, output));
    const gradient = f32x4.mul(slope, v128.load(outputGradients + offset));
    v128.store(inputGradients + offset, f32x4.add(v128.load(inputGradients + offset), gradient));
  }
}
