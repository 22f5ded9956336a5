-- PostgreSQL tables for Picket's messages. See docs/dashboards.md.

CREATE TABLE events (
  gateway text, id text, time timestamptz NOT NULL, type text NOT NULL,
  alarm text, monitor text, priority text, message text, body jsonb NOT NULL,
  PRIMARY KEY (gateway, id)
);
CREATE INDEX ON events (time);

-- Not keyed by message: after a crash, a repeated value may come in one with another id.
-- The time tells apart the numbers that a gateway uses again after its card is restored from an image.
CREATE TABLE readings (
  gateway text, journal text, seq bigint, point text, time timestamptz NOT NULL, value float8,
  PRIMARY KEY (gateway, journal, seq, point, time)
);
CREATE INDEX ON readings (gateway, point, time);

CREATE TABLE summaries (
  gateway text, journal text, seq bigint, point text, time timestamptz NOT NULL,
  min float8, mean float8, max float8, count integer,
  PRIMARY KEY (gateway, journal, seq, point, time)
);
CREATE INDEX ON summaries (gateway, point, time);

CREATE TABLE sites (gateway text PRIMARY KEY, status jsonb NOT NULL);

-- Insert each MQTT message here. It is unpacked into the tables above, and stays only if it cannot be read.
CREATE TABLE inbox (time timestamptz DEFAULT now(), topic text, value text, problem text);

CREATE FUNCTION unpack() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  -- The broker's ACL vouches for the topic, not for the payload.
  site text := split_part(NEW.topic, '/', 2);
  body jsonb;
BEGIN
  body := NEW.value::jsonb;
  CASE split_part(NEW.topic, '/', 3)
  WHEN 'events' THEN
    INSERT INTO events
    VALUES (site, body->>'id', (body->>'time')::timestamptz, body->>'type',
            body->>'alarm', body->>'monitor', body->>'priority', body->>'message', body)
    ON CONFLICT DO NOTHING;
  WHEN 'status' THEN
    -- A last will has no alarms, so those last known are kept.
    INSERT INTO sites VALUES (site, body)
    ON CONFLICT (gateway) DO UPDATE SET status = CASE WHEN body ? 'time' THEN body ELSE sites.status || body END;
  WHEN 'telemetry' THEN
    INSERT INTO summaries
    SELECT site, body->>'journal', (body->>'seq')::bigint, point, (body->>'from')::timestamptz, min, mean, max, count
    FROM jsonb_to_recordset(body->'points') AS p (point text, min float8, mean float8, max float8, count integer)
    ON CONFLICT DO NOTHING;
    INSERT INTO readings
    SELECT site, body->>'journal', (s.seq->>(n::int - 1))::bigint, s.device || '.' || c.key,
           s.time + (s.offsets->>(n::int - 1))::float8 * interval '1 ms', cell::float8
    FROM jsonb_to_recordset(body->'series') AS s (device text, time timestamptz, offsets jsonb, seq jsonb, "values" jsonb),
         jsonb_each(s."values") AS c,
         jsonb_array_elements_text(c.value) WITH ORDINALITY AS v (cell, n)
    ON CONFLICT DO NOTHING;
  END CASE;
  RETURN NULL;
EXCEPTION WHEN data_exception OR not_null_violation OR case_not_found OR program_limit_exceeded THEN
  NEW.problem := SQLERRM;
  RETURN NEW;
END $$;

CREATE TRIGGER unpack BEFORE INSERT ON inbox FOR EACH ROW EXECUTE FUNCTION unpack();

CREATE VIEW standing_alarms AS
SELECT gateway, (status->>'online')::boolean AS online, a.*
FROM sites, jsonb_to_recordset(status->'alarms') AS a (monitor text, priority text, since timestamptz, message text, held text);
