// The shell: the header, the verdict, and the view that the address names.
import { type ComponentChild, h, render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Status } from '../../status/status.ts';
import { ActionHost } from './actions.ts';
import { AlarmHistory } from './alarm-list.ts';
import { AlarmView } from './alarm-view.ts';
import { BusHealth } from './bus-health.ts';
import { DemoView } from './demo-panel.ts';
import { formatSpan, formatTime } from './format.ts';
import { type Polled, usePoll } from './gateway.ts';
import { Overview } from './overview.ts';
import { type IconName, icon } from './parts.ts';
import { TrendsView } from './trends-view.ts';
import { type Verdict, verdictOf } from './verdict.ts';

const POLL_EVERY = 2000;
/** An older answer vouches for nothing. */
const TRUSTED_FOR = 8000;
const TABS = { '': 'Overview', alarms: 'Alarms', trends: 'Trends', buses: 'Buses', demo: 'Demo' };
const VIEWS = { alarms: AlarmHistory, trends: TrendsView, buses: BusHealth, demo: DemoView };
const MARKS = { good: '✓', warn: '▲', bad: '✖', info: '●', quiet: '…' };

/** When the page last came into view, and so began to ask. */
let askingSince = Date.now();

/** Undefined while the last answer can be trusted. */
function doubt({ received = 0, error }: Polled<Status>): Verdict | undefined {
  const now = Date.now();
  const isOld = now - received > TRUSTED_FOR;
  if (document.hidden) return { tone: 'quiet', text: 'Paused', reasons: [] };
  if (!error && !isOld) return undefined;
  if (!error && now - askingSince < TRUSTED_FOR) return { tone: 'quiet', text: 'Checking…', reasons: [] };
  const reasons = [
    'The state of the site is unknown',
    received ? `What is shown below is ${formatSpan(received, now)} old` : '',
    error ?? '',
  ];
  return { tone: 'bad', text: 'No contact with the gateway', reasons: reasons.filter(Boolean) };
}

function viewOf(tab: string, id: string | undefined, status: Status, query: URLSearchParams): ComponentChild {
  if (tab === 'alarms' && id) return h(AlarmView, { key: id, id, status });
  return h(VIEWS[tab as keyof typeof VIEWS] ?? Overview, { status, query });
}

function Shell(): ComponentChild {
  const polled = usePoll<Status>('api/status', POLL_EVERY);
  const status = polled.data;
  const [, redraw] = useState({});
  const [path, query] = location.hash.slice(2).split(/\?(.*)/);
  const [first, id] = path.split('/');
  const tab = Object.hasOwn(VIEWS, first) && (first !== 'demo' || status?.demo) ? first : '';
  const unknown = doubt(polled);
  const verdict = unknown ?? verdictOf(status as Status);
  // Set here and not in an effect, which a hidden tab puts off.
  document.title = `${MARKS[verdict.tone]} ${verdict.text} · ${status?.gateway ?? 'Picket'}`;

  useEffect(() => {
    addEventListener('hashchange', () => redraw({}));
    document.addEventListener('visibilitychange', () => {
      askingSince = Date.now();
      redraw({});
    });
    // Silence sends no event.
    setInterval(() => document.hidden || redraw({}), POLL_EVERY);
  }, []);
  useEffect(() => {
    scrollTo(0, 0);
    if (path) document.querySelector('main')?.focus({ preventScroll: true });
  }, [path]);

  const links = Object.entries(TABS).map(
    ([name, label]) =>
      (name !== 'demo' || status?.demo) &&
      h(
        'a',
        { href: `#/${name}`, 'aria-current': name === tab ? 'page' : undefined },
        icon((name || 'overview') as IconName),
        label,
      ),
  );
  const isLost = unknown?.tone === 'bad';
  return [
    h(
      'header',
      { class: 'top' },
      h(
        'div',
        null,
        h('b', null, status?.gateway ?? 'Picket'),
        status && h('p', { class: 'muted' }, formatTime(status.time)),
      ),
      h('nav', null, links),
    ),
    h(
      'div',
      { class: `verdict ${verdict.tone}${isLost ? ' lost' : tab ? ' brief' : ''}` },
      icon(verdict.tone),
      h(
        'div',
        null,
        h('div', { role: 'status' }, tab ? h('a', { href: '#/' }, verdict.text) : h('h1', null, verdict.text)),
        (!tab || isLost) &&
          h(
            'ul',
            null,
            verdict.reasons.map((reason) => h('li', null, reason)),
          ),
      ),
    ),
    h(
      'main',
      { tabIndex: -1, class: unknown && 'stale' },
      // URLSearchParams decodes without throwing on an address that was cut short.
      status && viewOf(tab, new URLSearchParams(`id=${id ?? ''}`).get('id') ?? '', status, new URLSearchParams(query)),
    ),
    h(ActionHost, null),
  ];
}

render(h(Shell, null), document.body);
