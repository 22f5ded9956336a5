import { InputError } from '../../../foundation/errors.ts';
import { suggest } from '../../../foundation/suggestion.ts';

export const ROLES = ['curtailment', 'heating', 'status', 'temperature', 'wind', 'power'] as const;
export type Role = (typeof ROLES)[number];
/** The index of each role's input, or ABSENT. */
export type Roles = Record<Role, number>;
export const ABSENT = -1;

const NEEDED: Partial<Record<Role, string>> = {
  wind: 'wind speed',
  power: 'active power',
  temperature: 'air temperature',
};
const LIMIT = /\b(limit|set ?point)\b/;
const PART = /\b(gear\w*|bearing|oil|gen|generator|motor|moto|stator|winding|nacelle|blade|pitch\d*|int|internal)\b/;
const SPREAD = /\b(min|max|std|stdev|sd|gust)\b/;

const FITS: Record<Role, (words: string) => boolean> = {
  curtailment: (words) => /\b(curtail|derat)/.test(words) || (LIMIT.test(words) && /\bpower\b/.test(words)),
  heating: (words) => /\b(heat(ing|er|ed)?|ips|(de|anti) ?ic(e|ing))\b/.test(words) && !/\btemp/.test(words),
  status: (words) => /\b(status|state|fault|faulted)\b/.test(words),
  temperature: (words) => /\b(temp\w*|tmp|ambient)\b/.test(words) && !PART.test(words),
  wind: (words) => /\b(wind ?speed|wind|ws|anemometer)\b/.test(words) && !/\b(dir\w*|angle|vane)\b/.test(words),
  power: (words) => /\b(power|kw|mw)\b/.test(words) && !/reactive|apparent|theoretical|expected|factor/.test(words),
};

/** `t1.windSpeed` and `Wind speed [m/s]` both hold `wind speed`. The device's name says nothing of the role. */
function wordsOf(name: string): string {
  return name
    .replace(/^[\w-]+\.(?=[a-z][\w-]*$)/i, '')
    .replace(/([a-z])([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, ' ');
}

export function isLimit(name: string): boolean {
  return LIMIT.test(wordsOf(name));
}

/** The name may leave out the device or the unit. */
function inputNamed(role: Role, wanted: string, inputs: readonly string[]): number {
  if (inputs.includes(wanted)) return inputs.indexOf(wanted);
  const bare = (name: string): string => wordsOf(name.replace(/\s*[[(].*$/, '')).trim();
  const alike = inputs.filter((name) => bare(name) === bare(wanted));
  if (alike.length === 1) return inputs.indexOf(alike[0]);
  throw new InputError(`Setting "${role}": there is no input "${wanted}". ${suggest(wanted, inputs)}`);
}

export function findRoles(inputs: readonly string[], chosen: Partial<Record<Role, string>>): Roles {
  const roles = Object.fromEntries(ROLES.map((role) => [role, ABSENT])) as Roles;
  for (const role of ROLES) {
    const wanted = chosen[role];
    if (wanted === undefined) continue;
    const input = inputNamed(role, wanted, inputs);
    const other = ROLES.find((candidate) => roles[candidate] === input);
    if (other) throw new InputError(`"${inputs[input]}" cannot be both "${other}" and "${role}". Change one setting.`);
    roles[role] = input;
  }
  for (const role of ROLES.filter((candidate) => roles[candidate] === ABSENT)) {
    const free = inputs.filter((_, input) => !Object.values(roles).includes(input));
    const found = free.filter((name) => FITS[role](wordsOf(name)) && !SPREAD.test(wordsOf(name)));
    if (found.length > 1) {
      const names = found.map((name) => `"${name}"`).join(' or ');
      throw new InputError(
        `icing cannot tell whether ${names} is the ${role} input. Name it in the setting "${role}".`,
      );
    }
    if (found.length === 0 && NEEDED[role]) {
      throw new InputError(
        `icing needs ${NEEDED[role]}, and finds none among ${inputs.join(', ')}. Add it, or name it in the setting "${role}".`,
      );
    }
    roles[role] = inputs.indexOf(found[0]);
  }
  return roles;
}
