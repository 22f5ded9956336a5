// What an operator can do. Buttons anywhere hand a deed to the one ActionHost, which asks what it must and sends it.
import { type ComponentChild, Fragment, h } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatTime } from './format.ts';
import { ask } from './gateway.ts';
import { muted, notice } from './parts.ts';

interface Deed {
  readonly label: string;
  readonly request: {
    readonly action: 'ack' | 'shelve' | 'maintenance' | 'relearn';
    readonly target?: string;
    readonly normal?: boolean;
    readonly end?: boolean;
  };
  /** What it is done to, as users call it. */
  readonly subject: string;
  /** What will follow. A deed that has this is confirmed first; the others take one tap. */
  readonly effect?: string;
}

const NAME_KEY = 'picket-operator';
const DURATIONS = ['30 min', '1 hour', '4 hours', '8 hours', '1 day', '7 days', '30 days'];
let begin: (deed: Deed) => void;

const button = (deed: Deed, style?: string): ComponentChild =>
  h(
    'button',
    { type: 'button', class: style, 'aria-label': `${deed.label}: ${deed.subject}`, onClick: () => begin(deed) },
    deed.label,
  );

/** The button stays once it has been used, so that the keyboard's focus does. */
export const acknowledgeButton = (alarm: { alarm: string; monitor: string; acknowledged?: object }): ComponentChild =>
  alarm.acknowledged
    ? h('button', { type: 'button', 'aria-disabled': true }, 'Acknowledged')
    : button(
        { label: 'Acknowledge', subject: alarm.monitor, request: { action: 'ack', target: alarm.alarm } },
        'primary',
      );

export const shelveButton = (monitor: string): ComponentChild =>
  button({
    label: 'Shelve',
    subject: monitor,
    request: { action: 'shelve', target: monitor },
    effect: 'Its alarms are still recorded, but page nobody until the time is up.',
  });

export const normalButton = (
  { alarm, monitor }: { alarm: string; monitor: string },
  retrains: boolean,
): ComponentChild =>
  button({
    label: 'Mark as normal',
    subject: monitor,
    request: { action: 'ack', target: alarm, normal: true },
    effect: `Do this only if nothing was wrong. ${retrains ? 'The monitor will be trained again, taking these readings as healthy. That waits until enough readings are stored, which can take days.' : 'It goes on the record, but this monitor keeps its model.'} A standing alarm is acknowledged, and stands until the monitor finds the readings normal.`,
  });

export const relearnButton = (monitor: string): ComponentChild =>
  button({
    label: 'Relearn',
    subject: monitor,
    request: { action: 'relearn', target: monitor },
    effect: 'The monitor learns what is normal afresh, from now. Do this after a repair, with the machine healthy.',
  });

/** Without an asset, for the whole site. */
export const maintenanceButton = (asset?: string): ComponentChild =>
  button({
    label: 'Start maintenance',
    subject: asset ?? 'the whole site',
    request: { action: 'maintenance', target: asset },
    effect: 'Anomaly alarms are held and nothing is learnt until the time is up. Limit and state alarms stay live.',
  });

export const endButton = (action: 'shelve' | 'maintenance', target?: string): ComponentChild =>
  button({ label: 'End now', subject: target ?? 'the whole site', request: { action, target, end: true } });

function ActionForm({
  deed,
  send,
  close,
}: {
  deed: Deed;
  send(fields: object): Promise<void>;
  close(): void;
}): ComponentChild {
  const dialog = useRef<HTMLDialogElement>(null);
  const [error, setError] = useState<string>();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const name = localStorage.getItem(NAME_KEY) ?? '';
  const isTimed = deed.effect && ['shelve', 'maintenance'].includes(deed.request.action);
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Record<string, string>;
    localStorage.setItem(NAME_KEY, fields.by.trim());
    send({ ...fields, reason: fields.reason || undefined }).then(
      () => dialog.current?.close(),
      ({ message }) => setError(message),
    );
  };
  const options = DURATIONS.map((span) => h('option', { key: span, defaultSelected: span === '4 hours' }, span));
  return h(
    'dialog',
    { ref: dialog, onClose: close, 'aria-labelledby': 'deed' },
    h(
      'form',
      { onSubmit },
      h('h2', { id: 'deed' }, `${deed.label}: ${deed.subject}`),
      muted(deed.effect ?? 'Your name goes on the record. This browser remembers it.'),
      isTimed && h('label', null, 'For', h('select', { name: 'for' }, options)),
      deed.effect && h('label', null, 'Reason (optional)', h('input', { name: 'reason', maxLength: 500 })),
      h(
        'label',
        null,
        'Your name',
        h('input', { name: 'by', required: true, pattern: '.*\\S.*', maxLength: 100, defaultValue: name }),
      ),
      notice('bad', error),
      h(
        'div',
        { class: 'buttons' },
        h('button', { class: 'primary' }, deed.label),
        h('button', { type: 'button', onClick: () => dialog.current?.close() }, 'Cancel'),
      ),
    ),
  );
}

export function ActionHost(): ComponentChild {
  const [deed, setDeed] = useState<Deed>();
  const [outcome, setOutcome] = useState<{ tone: 'good' | 'bad'; text: string }>();
  const isSending = useRef(false);
  // A failure stays until it is dismissed.
  useEffect(() => {
    const timer = outcome?.tone === 'good' ? setTimeout(() => setOutcome(undefined), 8000) : undefined;
    return () => clearTimeout(timer);
  }, [outcome]);
  const send = async ({ request }: Deed, fields: object): Promise<void> => {
    const { message } = await ask<{ message: string }>('api/actions', { ...request, ...fields });
    setOutcome({ tone: 'good', text: message.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/, formatTime) });
  };
  // A second tap on a slow link must not relearn twice, which would lose the previous model.
  const sendOnce = (chosen: Deed, fields: object): Promise<void> => {
    if (isSending.current) return Promise.reject(new Error('Still waiting for the gateway to answer.'));
    isSending.current = true;
    return send(chosen, fields).finally(() => {
      isSending.current = false;
    });
  };
  begin = (chosen) => {
    const by = localStorage.getItem(NAME_KEY);
    if (chosen.effect || !by) setDeed(chosen);
    else send(chosen, { by }).catch(({ message }) => setOutcome({ tone: 'bad', text: message }));
  };
  return h(
    Fragment,
    null,
    deed && h(ActionForm, { deed, send: (fields) => sendOnce(deed, fields), close: () => setDeed(undefined) }),
    h(
      'div',
      { class: 'toast', role: 'status' },
      outcome && [
        notice(outcome.tone, outcome.text),
        h('button', { type: 'button', onClick: () => setOutcome(undefined) }, 'Dismiss'),
      ],
    ),
  );
}
