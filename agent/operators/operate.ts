import { formatDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { type AlarmDesk, describeSilence } from '../alarms/desk.ts';
import type { Monitors } from '../monitors/monitors.ts';
import type { MonitorConfig } from '../monitors/section.ts';
import { type Action, parseAction } from './action.ts';

export interface Workplace {
  readonly desk: AlarmDesk;
  readonly monitors: Pick<Monitors, 'relearn' | 'restore' | 'acceptAsNormal'>;
  readonly configs: readonly Pick<MonitorConfig, 'name' | 'asset' | 'priority' | 'isRule'>[];
  readonly devices: readonly string[];
}

type Of<Name> = Extract<Action, { action: Name }>;

const signature = ({ by, reason }: Action): string => `by ${by}${reason ? `: ${reason}` : ''}`;

function known(target: string, noun: string, choices: readonly string[]): string {
  if (choices.includes(target)) return target;
  throw new InputError(`There is no ${noun} "${target}". ${suggest(target, [...new Set(choices)])}`);
}

function acknowledge(action: Of<'ack'>, { desk }: Workplace): string {
  const { target, by, reason } = action;
  const standing = [...desk.standing.values()];
  const chosen = standing.filter(({ alarm, monitor, held }) =>
    target ? target === alarm || target === monitor : !held,
  );
  if (target && chosen.length === 0) {
    const advice =
      standing.length > 0
        ? suggest(
            target,
            standing.map(({ monitor }) => monitor),
          )
        : 'None stands.';
    throw new InputError(`"${target}" has no standing alarm. ${advice}`);
  }
  const fresh = chosen.filter(({ acknowledged }) => !acknowledged);
  for (const { alarm, monitor, priority, held } of fresh) {
    desk.report({
      type: 'alarm.acknowledged',
      alarm,
      monitor,
      priority,
      held,
      by,
      reason,
      message: `${monitor} was acknowledged ${signature(action)}`,
    });
  }
  return fresh.length > 0
    ? `Acknowledged ${fresh.map(({ monitor }) => monitor).join(', ')}.`
    : 'Nothing is left to acknowledge.';
}

/** The target is an episode, or a monitor for its latest one. */
function markNormal(action: Of<'ack'>, { desk, monitors, configs }: Workplace): string {
  const { target, by, reason } = action;
  if (!target) throw new InputError('Name the monitor or the alarm that was normal.');
  const owner = configs.find(({ name }) => desk.stretches.episodesOf(name).some(({ alarm }) => alarm === target));
  const monitor =
    owner?.name ??
    known(
      target,
      'monitor',
      configs.map(({ name }) => name),
    );
  if (configs.some(({ name, isRule }) => name === monitor && isRule)) {
    throw new InputError(`${monitor} is a rule and learns nothing. Change its settings, or shelve it.`);
  }
  const episode = desk.stretches.episodesOf(monitor).findLast(({ alarm }) => !owner || alarm === target);
  if (!episode) throw new InputError(`${monitor} has raised no alarm that it can learn from.`);
  const wasNormal = episode.isNormal;
  desk.stretches.noteEpisode(monitor, { ...episode, isNormal: true });
  try {
    const outcome = monitors.acceptAsNormal(monitor);
    desk.report({
      type: 'alarm.normal',
      alarm: episode.alarm,
      monitor,
      by,
      reason,
      message: `An alarm of ${monitor} was marked as normal ${signature(action)}`,
    });
    return outcome;
  } catch (error) {
    desk.stretches.noteEpisode(monitor, { ...episode, isNormal: wasNormal });
    throw error;
  }
}

function silence(action: Of<'shelve' | 'maintenance'>, { desk, configs, devices }: Workplace): string {
  const { by, reason } = action;
  const kind = action.action === 'shelve' ? 'shelf' : 'maintenance';
  const choices =
    kind === 'shelf'
      ? [...configs.map(({ name }) => name), ...devices.map((device) => `silent:${device}`), ...desk.standing.keys()]
      : [...configs.map(({ asset }) => asset), ...devices];
  const inForce = desk.silences.list().flatMap((active) => (active.kind === kind && active.target) || []);
  const target =
    action.target && known(action.target, kind === 'shelf' ? 'monitor' : 'asset', [...choices, ...inForce]);
  const subject = describeSilence({ kind, target });
  const now = desk.clock.wall(desk.clock.steady());

  const previous = desk.silences.end({ kind, target });
  if (previous && kind === 'maintenance') desk.stretches.noteMaintenance(target, { from: previous.from, to: now });
  if (action.for === undefined) {
    if (!previous)
      throw new InputError(
        `${subject} is not in force.${inForce.length > 0 ? ` It is for: ${inForce.join(', ')}.` : ''}`,
      );
    desk.report({ type: `${kind}.ended`, by, reason, message: `${subject} was ended ${signature(action)}` });
    desk.alarms.review();
    return `${subject} has ended.`;
  }
  const begun = { kind, target, by, reason, from: now, to: now + action.for } as const;
  desk.silences.begin(begun);
  if (kind === 'maintenance') desk.stretches.noteMaintenance(target, begun);
  const until = new Date(begun.to).toISOString();
  desk.report({
    type: `${kind}.started`,
    by,
    reason,
    until,
    message: `${subject} was set for ${formatDuration(action.for)} ${signature(action)}`,
  });
  return `${subject} lasts until ${until}.${kind === 'maintenance' ? ' Limit and state alarms stay live.' : ''}`;
}

function relearn(action: Of<'relearn'>, { desk, monitors, configs }: Workplace): string {
  const { by, reason, restore } = action;
  const monitor = known(
    action.target,
    'monitor',
    configs.map(({ name }) => name),
  );
  const outcome = restore ? monitors.restore(monitor) : monitors.relearn(monitor);
  const deed = restore ? 'was given its previous model' : 'was told to learn afresh';
  desk.report({
    type: restore ? 'model.restored' : 'model.reset',
    monitor,
    by,
    reason,
    message: `${monitor} ${deed} ${signature(action)}`,
  });
  return outcome;
}

/** Carries out an operator's request and journals it. Returns a sentence for them, or throws an InputError. */
export function operate(request: unknown, workplace: Workplace): string {
  const action = parseAction(request);
  if (action.action === 'ack') return (action.normal ? markNormal : acknowledge)(action, workplace);
  return action.action === 'relearn' ? relearn(action, workplace) : silence(action, workplace);
}
