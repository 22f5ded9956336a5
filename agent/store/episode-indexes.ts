// A query uses an index on an expression only if it spells that expression alike. Changing one takes a new migration.

/** A damaged event has no fields, so that it cannot stop a migration or a salvage. */
const field = (name: string): string => `iif(json_valid(body), body ->> '${name}', NULL)`;

export const EVENT_ALARM = field('alarm');
export const EVENT_TIME = field('time');
export const EVENT_RAISED = field('raised');
/** `start` or `end` of an episode, `correction` of the clock, or null. */
export const EVENT_ROLE = `(CASE ${field('type')}
  WHEN 'alarm.raised' THEN iif(body ->> 'raised' IS NULL, 'start', NULL) WHEN 'alarm.held' THEN 'start'
  WHEN 'alarm.cleared' THEN 'end' WHEN 'alarm.ended' THEN 'end' WHEN 'clock.corrected' THEN 'correction' END)`;

export const EPISODE_INDEXES = `
  CREATE INDEX event_alarms ON events (${EVENT_ALARM}) WHERE ${EVENT_ALARM} IS NOT NULL;
  CREATE INDEX event_roles ON events (${EVENT_ROLE}) WHERE ${EVENT_ROLE} = 'start' OR ${EVENT_ROLE} = 'correction';
  CREATE INDEX episode_ends ON events (${EVENT_TIME}, ${EVENT_RAISED}) WHERE ${EVENT_ROLE} = 'end';
`;
