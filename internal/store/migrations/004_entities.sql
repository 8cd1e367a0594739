-- Entities and opening hours are derived from records, apart from the crawl's
-- own writes. Each derived fact names its record, and the views join on that, so
-- what is withdrawn is gone from them before it is gone from these tables.

ALTER TABLE pages ADD COLUMN context TEXT NOT NULL DEFAULT '';

-- The last entry of the feed that its retention has deleted.
CREATE TABLE feed_horizon (cursor BIGINT NOT NULL);
INSERT INTO feed_horizon (cursor) VALUES (0);

-- The further columns of seed files.
CREATE TABLE seeds (
  host    {{.Key}} NOT NULL,
  key     {{.Key}} NOT NULL,
  digest  {{.Key}} NOT NULL,
  columns TEXT NOT NULL,
  PRIMARY KEY (host, key)
);
CREATE INDEX seeds_by_digest ON seeds (digest);

-- Pages whose mentions may have changed.
CREATE TABLE entity_queue (
  id   {{.Serial}},
  page {{.Key}} NOT NULL
);
INSERT INTO entity_queue (page) SELECT DISTINCT page FROM records;
INSERT INTO settings (name, value) VALUES ('entity_upkeep', '');

-- A statement is what mentions say, once for all that say the same.
CREATE TABLE statements (
  id     {{.Key}} PRIMARY KEY,
  host   {{.Key}} NOT NULL,
  entity {{.Key}} NOT NULL,
  state  INTEGER NOT NULL,
  data   TEXT NOT NULL
);
CREATE INDEX statements_by_entity ON statements (entity);
CREATE INDEX statements_by_host ON statements (host, entity);
CREATE INDEX statements_to_merge ON statements (host) WHERE state > 0;

CREATE TABLE statement_keys (
  hash      {{.Key}} NOT NULL,
  statement {{.Key}} NOT NULL,
  PRIMARY KEY (hash, statement)
) {{.Clustered}};

-- Of a statement's mentions, the one with the lowest rank is its source.
CREATE TABLE mentions (
  page      {{.Key}} NOT NULL,
  id        {{.Key}} NOT NULL,
  record    TEXT NOT NULL,
  statement {{.Key}} NOT NULL,
  rank      INTEGER NOT NULL,
  offers    TEXT NOT NULL,
  PRIMARY KEY (page, id)
) {{.Clustered}};
CREATE INDEX mentions_by_statement ON mentions (statement, rank, page, id);

CREATE TABLE offer_owners (
  offer     TEXT PRIMARY KEY,
  page      {{.Key}} NOT NULL,
  mention   {{.Key}} NOT NULL,
  statement {{.Key}} NOT NULL
) {{.Clustered}};
CREATE INDEX offer_owners_by_statement ON offer_owners (statement);

-- types is empty for an address or the like, which is only referred to.
CREATE TABLE entities (
  id          {{.Key}} PRIMARY KEY,
  since       BIGINT NOT NULL,
  types       {{.Key}} NOT NULL,
  name        TEXT NOT NULL,
  name_record TEXT NOT NULL,
  search_name {{.Key}} NOT NULL,
  seed        TEXT NOT NULL,
  has_hours   BOOLEAN NOT NULL,
  summary     TEXT NOT NULL,
  digest      TEXT NOT NULL
);
CREATE INDEX entities_by_name ON entities (search_name, id);
CREATE INDEX entities_by_types ON entities (types, search_name, id);
CREATE INDEX entities_with_hours ON entities (search_name, id) WHERE has_hours;

-- data, names and sources are members of JSON objects, without the braces. In
-- sources a tab stands for the record's source. via is another record that data draws on.
CREATE TABLE entity_parts (
  entity  {{.Key}} NOT NULL,
  n       INTEGER NOT NULL,
  record  TEXT NOT NULL,
  via     TEXT NOT NULL,
  data    TEXT NOT NULL,
  names   TEXT NOT NULL,
  sources TEXT NOT NULL,
  PRIMARY KEY (entity, n)
);

-- Of the rules that cover a day, the one with the lowest rank decides it. A rule
-- has a row for each span, or one in which opens is empty.
CREATE TABLE hours_rules (
  entity    {{.Key}} NOT NULL,
  rank      INTEGER NOT NULL,
  opens     {{.Key}} NOT NULL,
  closes    TEXT NOT NULL,
  first_day {{.Key}} NOT NULL,
  last_day  {{.Key}} NOT NULL,
  weekdays  INTEGER NOT NULL,
  known     BOOLEAN NOT NULL,
  zone      TEXT NOT NULL,
  record    TEXT NOT NULL,
  PRIMARY KEY (entity, rank, opens)
) {{.Clustered}};

CREATE TABLE hours_unread (
  entity  {{.Key}} NOT NULL,
  record  TEXT NOT NULL,
  written TEXT NOT NULL
);
CREATE INDEX hours_unread_by_entity ON hours_unread (entity);

CREATE VIEW current_entity_parts AS
SELECT p.entity, p.n, p.data, p.names, replace(p.sources, '	',
{{- if .Postgres}}
  CAST(json_strip_nulls(json_build_object('url', r.url, 'credit', nullif(r.credit, ''),
    'checked_at', to_char(r.checked_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))) AS TEXT)
{{- else}}
  json_patch('{}', json_object('url', r.url, 'credit', nullif(r.credit, ''), 'checked_at', r.checked_at))
{{- end}}) AS sources
FROM entity_parts p JOIN current_records r ON r.id = p.record
WHERE p.via = '' OR EXISTS (SELECT 1 FROM current_records v WHERE v.id = p.via);

{{define "object"}}{{json (printf "'{' || (SELECT string_agg(nullif(p.%s, ''), ',') FROM current_entity_parts p WHERE p.entity = e.id) || '}'" .)}}{{end}}
CREATE VIEW current_entities AS
SELECT e.id, e.types, (SELECT e.name FROM current_records r WHERE r.id = e.name_record) AS name,
  {{template "object" "names"}} AS names,
  {{template "object" "data"}} AS data,
  {{template "object" "sources"}} AS sources,
  {{json "e.seed"}} AS seed
FROM entities e
WHERE EXISTS (SELECT 1 FROM current_entity_parts p WHERE p.entity = e.id);

CREATE VIEW entity_offers AS
SELECT s.entity, o.id AS offer_id
FROM offer_owners w JOIN statements s ON s.id = w.statement JOIN current_offers o ON o.id = w.offer
WHERE s.entity <> '';

{{define "covers"}}({{.}}.weekdays & d.weekday) > 0 AND CASE
    WHEN length({{.}}.first_day) <> 5 THEN {{.}}.first_day <= d.day AND ({{.}}.last_day = '' OR d.day <= {{.}}.last_day)
    WHEN {{.}}.first_day <= {{.}}.last_day THEN substr(d.day, 6) BETWEEN {{.}}.first_day AND {{.}}.last_day
    ELSE substr(d.day, 6) >= {{.}}.first_day OR substr(d.day, 6) <= {{.}}.last_day END{{end}}
{{if .Postgres}}
-- With ROWS 200 the planner expects one day for one date, and compiles nothing just in time.
CREATE FUNCTION opening_days() RETURNS TABLE (date DATE, day TEXT, weekday INTEGER) LANGUAGE plpgsql STABLE ROWS 200 AS $$
BEGIN
  RETURN QUERY SELECT current_date + n, to_char(current_date + n, 'YYYY-MM-DD'), 1 << CAST(extract(dow FROM current_date + n) AS INTEGER)
  FROM generate_series(-366, 731) n;
END $$;
{{end}}
-- CROSS JOIN keeps SQLite from starting at the records.
CREATE VIEW opening_hours AS
{{- if .Postgres}}
WITH days AS (SELECT * FROM opening_days())
{{- else}}
WITH RECURSIVE calendar (day) AS (
  SELECT date('now', '-366 days') UNION ALL SELECT date(day, '+1 day') FROM calendar WHERE day < date('now', '+731 days')),
days AS (SELECT day AS date, day, 1 << strftime('%w', day) AS weekday FROM calendar)
{{- end}}
SELECT h.entity, (SELECT e.name FROM entities e JOIN current_records n ON n.id = e.name_record WHERE e.id = h.entity) AS name,
  d.date, h.opens <> '' AS open, nullif(h.opens, '') AS opens, nullif(h.closes, '') AS closes,
  nullif(h.zone, '') AS time_zone, r.url AS source, r.checked_at
FROM days d CROSS JOIN hours_rules h CROSS JOIN current_records r
WHERE r.id = h.record AND h.known AND {{template "covers" "h"}}
  AND NOT EXISTS (SELECT 1 FROM hours_rules b WHERE b.entity = h.entity AND b.rank < h.rank AND {{template "covers" "b"}});
