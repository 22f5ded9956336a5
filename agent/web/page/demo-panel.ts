import { type ComponentChild, h } from 'preact';
import { useState } from 'preact/hooks';
import type { DemoPanel, DemoRequest } from '../api.ts';
import { ask, usePoll } from './gateway.ts';
import { badge, muted, notice, rowsCard, titledRow } from './parts.ts';

export function DemoView(): ComponentChild {
  const { data, error } = usePoll<DemoPanel>('api/demo', 2000);
  const [refusal, setRefusal] = useState<string>();
  const button = (label: string, request: DemoRequest, subject: string): ComponentChild => {
    const onClick = (): Promise<void> =>
      ask('api/demo', request).then(
        () => setRefusal(undefined),
        ({ message }) => setRefusal(message),
      );
    return h('button', { type: 'button', 'aria-label': `${label}: ${subject}`, onClick }, label);
  };
  return [
    h(
      'div',
      null,
      h('h1', null, 'Demo'),
      data && muted(`The gateway is real, and its plant is simulated: ${data.title}.`),
    ),
    notice('bad', refusal ?? error),
    data &&
      h(
        'div',
        { class: 'columns' },
        rowsCard('Plant and link', [
          titledRow(
            'Plant',
            data.faults.some(({ active }) => active) ? badge('bad', 'faulty') : badge('good', 'healthy'),
            muted('A repair ends every fault.'),
            button('Repair', { repair: true }, 'the plant'),
          ),
          titledRow(
            'Link',
            data.linkUp ? badge('good', 'up') : badge('warn', 'cut'),
            muted('While it is cut, alarms wait on the gateway.'),
            button(data.linkUp ? 'Cut' : 'Restore', { link: !data.linkUp }, 'the link'),
          ),
        ]),
        rowsCard(
          'Break something',
          data.faults.map(({ id, label, active }) =>
            titledRow(label, active && badge('bad', 'active'), null, !active && button('Inject', { fault: id }, label)),
          ),
        ),
      ),
  ];
}
