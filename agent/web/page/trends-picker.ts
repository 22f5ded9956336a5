import { type ComponentChild, h } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { PointStatus } from '../../status/status.ts';
import { presentWords } from './chart-figure.ts';
import { counted } from './format.ts';
import { muted } from './parts.ts';

export const MOST_CHARTS = 12;
const MOST_LISTED = 50;

interface PickerProps {
  readonly points: readonly PointStatus[];
  readonly chosen: readonly string[];
  readonly choose: (points: readonly string[]) => void;
}

/** The chosen points, and a search of the others that lists only its first matches: a site may have thousands. */
export function PointPicker({ points, chosen, choose }: PickerProps): ComponentChild {
  const [isOpen, setOpen] = useState(chosen.length === 0);
  const [search, setSearch] = useState('');
  const opener = useRef<HTMLButtonElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const isFull = chosen.length >= MOST_CHARTS;
  const toggle = (point: string): void => {
    if (chosen.includes(point)) choose(chosen.filter((other) => other !== point));
    else if (!isFull) choose([...chosen, point]);
  };
  const words = search.toLowerCase().split(/\s+/);
  const matches = isOpen ? points.filter(({ point }) => words.every((word) => point.toLowerCase().includes(word))) : [];

  const chip = (point: string): ComponentChild => {
    const onClick = (): void => {
      toggle(point);
      opener.current?.focus();
    };
    return h('button', { key: point, class: 'chip', 'aria-label': `Remove ${point}`, onClick }, point, ' ×');
  };
  const choice = (reading: PointStatus): ComponentChild => {
    const checked = chosen.includes(reading.point);
    const onChange = (): void => toggle(reading.point);
    return h(
      'label',
      { key: reading.point },
      h('input', { type: 'checkbox', checked, disabled: isFull && !checked, onChange }),
      h('span', { class: 'grow' }, reading.point),
      h('span', { class: 'muted' }, presentWords(reading)),
    );
  };
  const open = (): void => {
    setOpen(!isOpen);
    requestAnimationFrame(() => field.current?.focus());
  };
  const onKeyDown = ({ key, target }: KeyboardEvent): void => {
    if (key === 'Enter' && target === field.current && matches.length > 0) toggle(matches[0].point);
    if (key !== 'Escape') return;
    setOpen(false);
    opener.current?.focus();
  };
  const onInput = (): void => setSearch(field.current?.value ?? '');
  const tally =
    matches.length > MOST_LISTED
      ? `The first ${MOST_LISTED} of ${counted(matches.length, 'point')}. Type to narrow them.`
      : `${counted(matches.length, 'point')} found.`;
  return h(
    'div',
    { class: 'picker', onKeyDown },
    h(
      'div',
      { class: 'buttons' },
      h('button', { ref: opener, 'aria-expanded': isOpen, onClick: open }, isOpen ? 'Done' : 'Choose points'),
      isOpen ? chosen.map(chip) : muted(`${chosen.length} of ${counted(points.length, 'point')}`),
    ),
    isOpen && [
      h('input', {
        ref: field,
        type: 'search',
        placeholder: 'Find a point',
        'aria-label': 'Find a point',
        onInput,
        value: search,
      }),
      h('div', { class: 'choices' }, matches.slice(0, MOST_LISTED).map(choice)),
      muted(tally, isFull && ` Up to ${MOST_CHARTS} are drawn at once: remove one to add another.`),
    ],
  );
}
