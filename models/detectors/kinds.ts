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

/** Functions, so that the executable can load a kind at its first use: see `scripts/build/replacements.ts`. */
const KIND_BY_NAME: Readonly<Record<string, () => Kind>> = {
  limit: () => limit,
  state: () => state,
  'sensor-check': () => sensorCheck,
  discord: () => discord,
  'moving-pca': () => movingPca,
  'robust-regression': () => robustRegression,
  'one-class-svm': () => oneClassSvm,
  'neural-network': () => neuralNetwork,
  auto: () => auto,
  'any-level': () => anyLevel,
  'wavelet-autoencoder': () => waveletAutoencoder,
  'symbolic-hmm': () => symbolicHmm,
  'precritical-cuts': () => precriticalCuts,
  icing: () => icing,
};

export const DEFAULT_KIND: string = 'auto';

export const KIND_NAMES: readonly string[] = Object.keys(KIND_BY_NAME);

export function kindNamed(name: string): Kind {
  const key = name.trim().toLowerCase();
  if (KIND_NAMES.includes(key)) return KIND_BY_NAME[key]();
  throw new InputError(`There is no detector kind "${name}". ${suggest(name, KIND_NAMES)}`);
}

/** Loads every kind, so it is for scripts and tests. */
export const KINDS: readonly Kind[] = /* @__PURE__ */ KIND_NAMES.map(kindNamed);
