import { z } from 'zod';
import { choice } from '../../../foundation/choice.ts';
import { InputError } from '../../../foundation/errors.ts';
import type { DetectorContext, FitContext, LearningKind, Row } from '../detector.ts';
import { ABSENT, findRoles } from '../icing/roles.ts';
import { sensorCheck } from '../sensor-check/sensor-check.ts';
import { type Choice, choiceSchema, choose, summarise } from './choice.ts';
import { type CommitteeState, committee } from './committee.ts';
import { fitGuest, GUEST_NAMES, type Guest, guestKind, guestSchema, guestSettings, summariseGuest } from './guests.ts';
import { type HostState, withGuests } from './with-guests.ts';

const settings = z.strictObject({
  with: z
    .array(choice(GUEST_NAMES))
    .optional()
    .describe(
      'Further kinds to run under the same false-alarm budget, each with its default settings. An empty list keeps `icing` out too.',
    ),
});

type Settings = z.infer<typeof settings> & { readonly falseAlarmsPerMonth?: number };
type Parameters = Choice & { guests?: Guest[] };

/** Icing is only on offer: where it cannot be trained, the user is told why and the rest goes ahead. */
function chooseIcing(rows: readonly Row[], falseAlarmsPerMonth: number | undefined, context: FitContext): Guest[] {
  let inputs: number[] | undefined;
  try {
    inputs = Object.values(findRoles(context.inputs, {})).filter((input) => input !== ABSENT);
    return [fitGuest({ kind: 'icing', inputs, isChosen: true }, rows, falseAlarmsPerMonth, context)];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (inputs) context.note?.(`Icing is not watched for. ${error.message} Its settings need the kind icing.`);
    return [];
  }
}

function fitGuests(rows: readonly Row[], { with: asked, falseAlarmsPerMonth }: Settings, context: FitContext): Guest[] {
  // A guest that sets its own threshold has no say in the shared one.
  const kinds = [...new Set(asked)].filter((name) => !(context.isTrial && guestKind(name).ownThreshold));
  const guests = kinds.map((kind, at) => {
    const part: FitContext = Object.create(context, {
      onProgress: { value: (share: number) => context.onProgress?.((at + share) / kinds.length) },
    });
    return fitGuest({ kind, inputs: [...context.inputs.keys()], isChosen: false }, rows, falseAlarmsPerMonth, part);
  });
  const mayChoose = !context.isTrial && asked?.length !== 0 && !kinds.includes('icing');
  return mayChoose ? [...guests, ...chooseIcing(rows, falseAlarmsPerMonth, context)] : guests;
}

export const auto: LearningKind<Settings, Parameters> = {
  name: 'auto',
  learns: true,
  settings,
  parameters: (inputCount) =>
    choiceSchema(inputCount).extend({ guests: z.array(guestSchema(inputCount)).max(GUEST_NAMES.length).optional() }),
  leastThreshold: 1,
  scalesItself: true,
  needsLabels: (typed) => (typed.with ?? []).some((name) => guestKind(name).needsLabels?.(guestSettings(name))),
  leastRows(typed, interval) {
    // A guest is calibrated on half of the rows that it is given.
    const ofGuests = (typed.with ?? []).map((name) => 2 * guestKind(name).leastRows(guestSettings(name), interval));
    return Math.max(sensorCheck.leastRows({}, interval), ...ofGuests);
  },
  fit(rows, typed, context) {
    const guests = fitGuests(rows, typed, context);
    return { ...choose(rows, context), ...(guests.length > 0 && { guests }) };
  },
  detector(parameters, context) {
    const hostOf = (own: DetectorContext) => committee(parameters, own as DetectorContext<CommitteeState>);
    return parameters.guests
      ? withGuests(hostOf, parameters.guests, context as DetectorContext<HostState>)
      : hostOf(context);
  },
  summary: (parameters, inputs) => [
    ...summarise(parameters, inputs),
    ...(parameters.guests ?? []).flatMap((guest) => summariseGuest(guest, inputs)),
  ],
};
