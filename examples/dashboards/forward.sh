#!/bin/bash
# Carries each message to the inbox table of schema.sql, with Mosquitto's and PostgreSQL's own clients.
# Arguments go to mosquitto_sub; psql reads PGHOST, PGDATABASE and so on. Ends when either side does.
set -eu
export LC_ALL=C.UTF-8
psql -Xqc 'SELECT FROM inbox LIMIT 0' >/dev/null

exec 3< <(exec mosquitto_sub "$@" -c -i forward:picket -q 1 -F '%t %x' \
  -t 'picket/+/events' -t 'picket/+/telemetry' -t 'picket/+/status')
subscriber=$!
trap 'kill $subscriber 2>/dev/null' EXIT

# Only a plain topic and hexadecimal digits reach the SQL.
message='^(picket/[[:alnum:]_-]+/[a-z]+) ([0-9a-f]+)$'
insert="INSERT INTO inbox (topic, value) VALUES ('\1', convert_from(decode('\2', 'hex'), 'UTF8'));"
psql -Xq < <(sed -nuE "s|$message|$insert|p" <&3)
