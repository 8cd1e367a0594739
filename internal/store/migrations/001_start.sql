-- A text/template: the fields and functions fill in the little that the two
-- databases spell differently. Times are Unix milliseconds, and 0 is "never".

CREATE TABLE settings (
  name  TEXT PRIMARY KEY,
  value TEXT NOT NULL
);

CREATE TABLE workers (
  id      TEXT PRIMARY KEY,
  seen_at BIGINT NOT NULL
);

CREATE TABLE hosts (
  host            {{.Key}} PRIMARY KEY,
  version         BIGINT NOT NULL DEFAULT 0,
  lease           BIGINT NOT NULL DEFAULT 0,
  lease_by_worker BOOLEAN NOT NULL DEFAULT FALSE,
  last_end        BIGINT NOT NULL DEFAULT 0,
  next_at         BIGINT NOT NULL DEFAULT 0,
  next_why        TEXT NOT NULL DEFAULT '',
  crawl_delay     BIGINT NOT NULL DEFAULT 0,
  throttles       INTEGER NOT NULL DEFAULT 0,
  failures        INTEGER NOT NULL DEFAULT 0,
  refusals        INTEGER NOT NULL DEFAULT 0,
  cooldowns       INTEGER NOT NULL DEFAULT 0,
  cooldown_until  BIGINT NOT NULL DEFAULT 0,
  cooldown_why    TEXT NOT NULL DEFAULT '',
  blocked         BOOLEAN NOT NULL DEFAULT FALSE,
  paused          TEXT NOT NULL DEFAULT '',
  trouble         TEXT NOT NULL DEFAULT '',
  opted_out       BOOLEAN NOT NULL DEFAULT FALSE,
  wake_at         BIGINT NOT NULL DEFAULT 0
) {{.Clustered}};
CREATE INDEX hosts_to_wake ON hosts (wake_at) WHERE wake_at > 0;

CREATE TABLE rule_files (
  origin     {{.Key}} NOT NULL,
  kind       TEXT NOT NULL,
  host       {{.Key}} NOT NULL,
  body       {{.Bytes}},
  delay      BIGINT NOT NULL DEFAULT 0,
  failure    TEXT NOT NULL DEFAULT '',
  checked_at BIGINT NOT NULL DEFAULT 0,
  hop_url    TEXT NOT NULL DEFAULT '',
  hops       INTEGER NOT NULL DEFAULT 0,
  hop_at     BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (origin, kind)
);
CREATE INDEX rule_files_by_host ON rule_files (host);

CREATE TABLE robots_versions (
  id     {{.Serial}},
  host   {{.Key}} NOT NULL,
  origin TEXT NOT NULL,
  since  BIGINT NOT NULL,
  body   {{.Bytes}}
);
CREATE INDEX robots_versions_by_host ON robots_versions (host, id);

CREATE TABLE opt_outs (
  id     TEXT PRIMARY KEY,
  host   {{.Key}} NOT NULL,
  path   TEXT NOT NULL,
  who    TEXT NOT NULL,
  reason TEXT NOT NULL,
  how    TEXT NOT NULL,
  at     BIGINT NOT NULL
);
CREATE INDEX opt_outs_by_host ON opt_outs (host);

-- Opt-outs that bind already, but whose data is still to be withdrawn.
CREATE TABLE opt_outs_to_apply (id TEXT PRIMARY KEY);

CREATE TABLE schedules (
  id         TEXT PRIMARY KEY,
  site       TEXT NOT NULL,
  every      BIGINT NOT NULL,
  request    TEXT NOT NULL,
  cancelled  BOOLEAN NOT NULL DEFAULT FALSE,
  created_at BIGINT NOT NULL,
  last_run   BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE crawls (
  id         TEXT PRIMARY KEY,
  key        TEXT NOT NULL,
  title      TEXT NOT NULL,
  schedule   TEXT NOT NULL,
  state      TEXT NOT NULL,
  held_until BIGINT NOT NULL,
  started_at BIGINT NOT NULL,
  ended_at   BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX crawls_unfinished ON crawls (key) WHERE ended_at = 0;
CREATE INDEX crawls_by_end ON crawls (ended_at);

-- A share is one host's part in one crawl.
CREATE TABLE shares (
  id         {{.Serial}},
  crawl      TEXT NOT NULL,
  host       {{.Key}} NOT NULL,
  name       TEXT NOT NULL,
  scope      TEXT NOT NULL,
  stage      INTEGER NOT NULL DEFAULT 0,
  queued     BIGINT NOT NULL DEFAULT 0,
  settled    BIGINT NOT NULL DEFAULT 0,
  discovered BIGINT NOT NULL DEFAULT 0,
  was_read   BIGINT NOT NULL DEFAULT 0,
  over_budget BOOLEAN NOT NULL DEFAULT FALSE,
  gave_up    TEXT NOT NULL DEFAULT '',
  turn_at    BIGINT NOT NULL DEFAULT 0,
  done       BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE UNIQUE INDEX shares_by_crawl ON shares (crawl, host, name);
CREATE INDEX shares_open ON shares (host) WHERE NOT done;

CREATE TABLE frontier (
  share    BIGINT NOT NULL,
  key      {{.Key}} NOT NULL,
  url      TEXT NOT NULL,
  kind     TEXT NOT NULL,
  depth    INTEGER NOT NULL,
  place    BIGINT NOT NULL,
  trail    TEXT NOT NULL,
  attempts INTEGER NOT NULL DEFAULT 0,
  outcome  TEXT NOT NULL,
  notes    TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (share, key)
) {{.Clustered}};
CREATE INDEX frontier_waiting ON frontier (share, place) WHERE outcome = '';

-- The pages of a crawl that hold records, in the order they were settled.
CREATE TABLE results (
  id    {{.Serial}},
  crawl TEXT NOT NULL,
  page  {{.Key}} NOT NULL
);
CREATE INDEX results_by_crawl ON results (crawl, id);

CREATE TABLE pages (
  key              {{.Key}} PRIMARY KEY,
  url              TEXT NOT NULL,
  host             {{.Key}} NOT NULL,
  kind             TEXT NOT NULL,
  family           {{.Key}} NOT NULL,
  parent           {{.Key}} NOT NULL,
  crawl_key        TEXT NOT NULL,
  depth            INTEGER NOT NULL,
  outcome          TEXT NOT NULL,
  has_data         BOOLEAN NOT NULL,
  etag             {{.Bytes}},
  last_modified    {{.Bytes}},
  reader           TEXT NOT NULL,
  reread_at        BIGINT NOT NULL,
  signals          TEXT NOT NULL,
  notes            TEXT NOT NULL,
  problem          TEXT NOT NULL,
  alternate        TEXT NOT NULL,
  alternate_failed BOOLEAN NOT NULL,
  alternate_shared BOOLEAN NOT NULL,
  has_links        BOOLEAN NOT NULL,
  fetched_at       BIGINT NOT NULL,
  checked_at       BIGINT NOT NULL
);
CREATE INDEX pages_by_host ON pages (host, key);
CREATE INDEX pages_by_parent ON pages (parent) WHERE parent <> '';
CREATE INDEX pages_with_problem ON pages (host) WHERE problem <> '';

-- Apart from pages, so that a 304 does not rewrite them.
CREATE TABLE page_links (
  page  {{.Key}} PRIMARY KEY,
  links TEXT NOT NULL
);

-- frozen_at is when a fact that its page no longer confirms was last
-- confirmed; while it is 0, the page's checked_at counts.
CREATE TABLE records (
  id        TEXT PRIMARY KEY,
  page      {{.Key}} NOT NULL,
  name      TEXT NOT NULL,
  position  INTEGER NOT NULL,
  rule      TEXT NOT NULL,
  frozen_at BIGINT NOT NULL DEFAULT 0,
  missing   BOOLEAN NOT NULL DEFAULT FALSE,
  types     {{.Key}} NOT NULL,
  syntax    TEXT NOT NULL,
  credit    TEXT NOT NULL,
  digest    TEXT NOT NULL,
  data      TEXT NOT NULL
);
CREATE INDEX records_by_page ON records (page, position);
CREATE INDEX records_by_types ON records (types);

-- shown is the last verified reading and held a later one that is not.
CREATE TABLE offers (
  id           TEXT PRIMARY KEY,
  page         {{.Key}} NOT NULL,
  name         TEXT NOT NULL,
  position     INTEGER NOT NULL,
  rule         TEXT NOT NULL,
  frozen_at    BIGINT NOT NULL DEFAULT 0,
  missing      BOOLEAN NOT NULL DEFAULT FALSE,
  traits       TEXT NOT NULL,
  rule_print   TEXT NOT NULL,
  shown        TEXT NOT NULL,
  shown_print  TEXT NOT NULL,
  verified_by  TEXT NOT NULL,
  verified_at  BIGINT NOT NULL,
  valid_from   BIGINT NOT NULL,
  valid_until  BIGINT NOT NULL,
  held         TEXT NOT NULL,
  held_print   TEXT NOT NULL,
  held_reason  TEXT NOT NULL,
  held_at      BIGINT NOT NULL,
  dismissed_at BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX offers_by_page ON offers (page, position);
CREATE INDEX offers_held ON offers (held_reason) WHERE held_reason <> '';

CREATE TABLE prices (
  id          {{.Serial}},
  offer       TEXT NOT NULL,
  page        {{.Key}} NOT NULL,
  at          BIGINT NOT NULL,
  status      TEXT NOT NULL,
  reason      TEXT NOT NULL,
  who         TEXT NOT NULL,
  price_print TEXT NOT NULL,
  data        TEXT NOT NULL
);
CREATE INDEX prices_by_offer ON prices (offer, id);
CREATE INDEX prices_by_page ON prices (page);

CREATE TABLE approved_rules (print TEXT PRIMARY KEY);

CREATE TABLE changes (
  id        {{.Serial}},
  at        BIGINT NOT NULL,
  kind      TEXT NOT NULL,
  subject   TEXT NOT NULL,
  item      TEXT NOT NULL,
  types     TEXT NOT NULL,
  host      {{.Key}} NOT NULL,
  page      {{.Key}} NOT NULL,
  url       TEXT NOT NULL,
  reason    TEXT NOT NULL,
  old_value TEXT NOT NULL,
  new_value TEXT NOT NULL
);
CREATE INDEX changes_by_page ON changes (host, page);

CREATE TABLE interfaces (
  host    {{.Key}} NOT NULL,
  key     {{.Key}} NOT NULL,
  url     TEXT NOT NULL,
  kind    TEXT NOT NULL,
  seen_at BIGINT NOT NULL,
  PRIMARY KEY (host, key)
);

CREATE TABLE log (
  id        {{.Serial}},
  at        BIGINT NOT NULL,
  host      {{.Key}} NOT NULL,
  crawl     TEXT NOT NULL,
  kind      TEXT NOT NULL,
  url       TEXT NOT NULL,
  requested BOOLEAN NOT NULL,
  outcome   TEXT NOT NULL,
  detail    TEXT NOT NULL DEFAULT '',
  status    INTEGER NOT NULL DEFAULT 0,
  bytes     BIGINT NOT NULL DEFAULT 0,
  ended_at  BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX log_by_host ON log (host, at);

{{if .Postgres}}
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE EXCEPTION 'the opt-out register is append-only'; END $$;
CREATE TRIGGER opt_outs_stay BEFORE UPDATE OR DELETE OR TRUNCATE ON opt_outs
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE opt_outs ENABLE ALWAYS TRIGGER opt_outs_stay;

-- Sequence numbers commit out of order. Writers hold this lock shared from
-- their first number to their commit, so whoever gets it alone sees no gap
-- that could still fill.
CREATE FUNCTION last_change() RETURNS BIGINT LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock({{.FeedLock}});
  RETURN (SELECT coalesce(max(id), 0) FROM changes);
END $$;
CREATE FUNCTION last_result() RETURNS BIGINT LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock({{.FeedLock}});
  RETURN (SELECT coalesce(max(id), 0) FROM results);
END $$;
{{else}}
CREATE TRIGGER opt_outs_stay BEFORE UPDATE ON opt_outs
BEGIN SELECT RAISE(ABORT, 'the opt-out register is append-only'); END;
CREATE TRIGGER opt_outs_remain BEFORE DELETE ON opt_outs
BEGIN SELECT RAISE(ABORT, 'the opt-out register is append-only'); END;
-- INSERT OR REPLACE deletes without firing the trigger above.
CREATE TRIGGER opt_outs_not_replaced BEFORE INSERT ON opt_outs
WHEN EXISTS (SELECT 1 FROM opt_outs WHERE id = NEW.id OR rowid = NEW.rowid)
BEGIN SELECT RAISE(ABORT, 'the opt-out register is append-only'); END;
{{end}}

CREATE VIEW current_records AS
SELECT r.id, p.host, r.types, {{json "r.data"}} AS data, p.url, r.syntax, r.credit,
  {{time "p.fetched_at"}} AS fetched_at,
  {{time "coalesce(nullif(r.frozen_at, 0), p.checked_at)"}} AS checked_at
FROM records r JOIN pages p ON p.key = r.page;

CREATE VIEW current_offers AS
SELECT o.id, p.host, {{field "o.shown" "name"}} AS name, {{field "o.shown" "provider"}} AS provider,
  {{decimal (field "o.shown" "price")}} AS price, {{field "o.shown" "currency"}} AS currency,
  {{field "o.shown" "period"}} AS period, {{json "o.shown"}} AS offer, p.url,
  o.held_reason <> '' AS under_review, o.verified_by,
  {{time "o.verified_at"}} AS verified_at,
  {{time "coalesce(nullif(o.frozen_at, 0), p.checked_at)"}} AS confirmed_at
FROM offers o JOIN pages p ON p.key = o.page
WHERE o.shown <> '' AND o.valid_from <= {{.Now}} AND (o.valid_until = 0 OR o.valid_until > {{.Now}})
  AND coalesce(nullif(o.frozen_at, 0), p.checked_at)
    + (SELECT CAST(value AS BIGINT) FROM settings WHERE name = 'max_age') > {{.Now}};

CREATE VIEW price_history AS
SELECT h.offer AS offer_id, {{time "h.at"}} AS at, {{decimal (field "h.data" "price")}} AS price,
  {{field "h.data" "currency"}} AS currency, {{field "h.data" "period"}} AS period, h.who AS verified_by
FROM prices h JOIN offers o ON o.id = h.offer
WHERE h.status = 'verified';

CREATE VIEW change_feed AS
SELECT id AS cursor, {{time "at"}} AS at, kind, subject, item AS id, types, host, url, reason,
  {{json "old_value"}} AS old_value, {{json "new_value"}} AS new_value
FROM changes;
