import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { anyLevel } from './any-level/any-level.ts';
import { auto } from './auto/auto.ts';
import type { Kind } from './detector.ts';
import { discord } from './discord/discord.ts';
import { icing } from './icing/index.ts';
import { limit } from './limit.ts';
import { movingPca } from './moving-pca/index.ts';
import { neuralNetwork } from './neural-network/index.ts';
import { oneClassSvm } from './one-class-svm/index.ts';
import { precriticalCuts } from './precritical-cuts/index.ts';
import { robustRegression } from './robust-regression/index.ts';
import { sensorCheck } from './sensor-check/sensor-check.ts';
import { state } from './state.ts';
import { symbolicHmm } from './symbolic-hmm/index.ts';
import { waveletAutoencoder } from './wavelet-autoencoder/index.ts';

export const KINDS: readonly Kind[] = [
  limit,
  state,
  sensorCheck,
  discord,
  movingPca,
  robustRegression,
  oneClassSvm,
  neuralNetwork,
  auto,
  anyLevel,
  waveletAutoencoder,
  symbolicHmm,
  precriticalCuts,
  icing,
];

export const DEFAULT_KIND: string = auto.name;

export const KIND_NAMES: readonly string[] = KINDS.map((kind) => kind.name);

export function kindNamed(name: string): Kind {
  const kind = KINDS.find((candidate) => candidate.name === name.trim().toLowerCase());
  if (kind) return kind;
  throw new InputError(`There is no detector kind "${name}". ${suggest(name, KIND_NAMES)}`);
}
