import { type ComponentChild, h } from 'preact';
import type { AlarmList, Episode } from '../api.ts';
import { alarmLink, formatSpan, formatTime } from './format.ts';
import { usePoll } from './gateway.ts';
import { badge, card, HOLD_WORDS, muted, notice, priorityTone, type ViewProps } from './parts.ts';

/** `now` is the gateway's time. */
export function alarmRow(episode: Omit<Episode, 'blame'>, now: string, button?: ComponentChild): ComponentChild {
  const { alarm, monitor, priority, message, raised, cleared, held, acknowledged } = episode;
  return h(
    'li',
    { key: alarm },
    h(
      'a',
      { class: 'grow alarm', href: alarmLink(alarm) },
      h(
        'div',
        { class: 'buttons' },
        h('h3', null, monitor),
        badge(cleared || held ? 'quiet' : priorityTone(priority), cleared ? `${priority}, cleared` : priority),
        held && badge('info', HOLD_WORDS[held]),
      ),
      h('p', null, message),
      muted(
        h('span', null, formatTime(raised)),
        h('span', null, `${cleared ? 'Lasted' : 'Standing for'} ${formatSpan(raised, cleared ?? now)}`),
        acknowledged && h('span', null, `Acknowledged by ${acknowledged.by}`),
      ),
    ),
    button,
  );
}

export function AlarmHistory({ status, query }: ViewProps): ComponentChild {
  const before = query.get('before');
  const path = `api/alarms?limit=50${before ? `&before=${encodeURIComponent(before)}` : ''}`;
  const { data, error } = usePoll<AlarmList>(path, 5000);
  const toTop = (): void => scrollTo(0, 0);
  return [
    h('h1', null, 'Alarm history'),
    notice('bad', error),
    data &&
      card(
        before ? 'Older alarms' : 'Newest first',
        data.alarms.length === 0
          ? muted('No alarm is on record.')
          : h(
              'ul',
              { class: 'rows' },
              data.alarms.map((episode) => alarmRow(episode, status.time)),
            ),
      ),
    h(
      'div',
      { class: 'buttons' },
      before && h('a', { class: 'button', href: '#/alarms', onClick: toTop }, 'Newest'),
      data?.next !== undefined &&
        h('a', { class: 'button', href: `#/alarms?before=${data.next}`, onClick: toTop }, 'Older'),
    ),
  ];
}
