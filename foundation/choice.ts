import { z } from 'zod';

/** One of a few words, in any letter case: `Holding`, `cdab` and `FLOAT32` mean what they seem to. */
export function choice<const Words extends readonly [string, ...string[]]>(
  words: Words,
): z.ZodType<Words[number], unknown> {
  const canonical = (typed: unknown): unknown =>
    (typeof typed === 'string' && words.find((word) => word.toLowerCase() === typed.trim().toLowerCase())) || typed;
  return z.preprocess(canonical, z.enum(words));
}
