{{if not .Postgres}}
DROP VIEW current_records;
DROP VIEW current_offers;
DROP VIEW price_history;
DROP VIEW change_feed;
{{end}}

-- `starter check` is no crawl.
DELETE FROM frontier WHERE share IN (SELECT s.id FROM shares s JOIN crawls c ON c.id = s.crawl WHERE c.state = 'probing');
DELETE FROM shares WHERE crawl IN (SELECT id FROM crawls WHERE state = 'probing');
DELETE FROM crawls WHERE state = 'probing';

ALTER TABLE shares RENAME TO host_crawls;
ALTER TABLE frontier RENAME COLUMN share TO host_crawl;
ALTER TABLE crawls RENAME COLUMN held_until TO alive_until;
ALTER TABLE approved_rules RENAME COLUMN print TO fingerprint;
ALTER TABLE prices RENAME COLUMN price_print TO fingerprint;
ALTER TABLE offers RENAME COLUMN rule_print TO rule_fingerprint;
ALTER TABLE offers RENAME COLUMN shown_print TO shown_fingerprint;
ALTER TABLE offers RENAME COLUMN held_print TO held_fingerprint;

ALTER TABLE frontier ADD COLUMN budgeted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE host_crawls ADD COLUMN linked BIGINT NOT NULL DEFAULT 0;
ALTER TABLE host_crawls ADD COLUMN spent BIGINT NOT NULL DEFAULT 0;
ALTER TABLE host_crawls ADD COLUMN unread BIGINT NOT NULL DEFAULT 0;
ALTER TABLE host_crawls ADD COLUMN too_deep BIGINT NOT NULL DEFAULT 0;
ALTER TABLE host_crawls ADD COLUMN yields TEXT NOT NULL DEFAULT '';
-- What an unfinished crawl has queued is paid for.
UPDATE host_crawls SET spent = discovered;
ALTER TABLE hosts ADD COLUMN coverage TEXT NOT NULL DEFAULT '';

ALTER TABLE hosts ADD COLUMN facts_version BIGINT NOT NULL DEFAULT 0;
ALTER TABLE hosts ADD COLUMN check_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE hosts RENAME COLUMN trouble TO last_error;
UPDATE hosts SET last_error = CASE
  WHEN last_error LIKE '%signing key%' THEN 'cannot_send'
  WHEN last_error LIKE '%cooling down' THEN 'cooldown'
  WHEN last_error LIKE '%blocks the bot' THEN 'blocked'
  WHEN last_error LIKE '%robots.txt%' THEN 'robots_unreachable'
  WHEN last_error LIKE '%tdmrep.json%' THEN 'tdmrep_unreachable'
  WHEN last_error LIKE '%private address%' THEN 'private_address'
  WHEN last_error LIKE '%bot.contact%' THEN 'no_contact'
  WHEN last_error LIKE '%not an HTML page' THEN 'not_html'
  WHEN last_error LIKE '%404 or 410%' THEN 'gone'
  WHEN last_error LIKE '%401, 403%' THEN 'refused'
  WHEN last_error LIKE '%429 or 503%' THEN 'throttled'
  WHEN last_error LIKE '%challenge' THEN 'challenge'
  WHEN last_error LIKE '%server error' THEN 'server_error'
  WHEN last_error LIKE '%unexpected status' THEN 'http_error'
  WHEN last_error LIKE '%in time' THEN 'timeout'
  WHEN last_error LIKE '%network failure' THEN 'network_error'
  WHEN last_error LIKE '%size limit' THEN 'too_large'
  WHEN last_error LIKE '%a redirect%' THEN 'bad_redirect'
  ELSE 'unreadable' END
WHERE last_error <> '';

ALTER TABLE rule_files ADD COLUMN unapplied BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX rule_files_unapplied ON rule_files (host) WHERE unapplied;

ALTER TABLE pages RENAME COLUMN reader TO extractor;
ALTER TABLE pages ADD COLUMN site TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN keeps_personal BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE pages ADD COLUMN keeps_all BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE pages ADD COLUMN seeded BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE pages ADD COLUMN problem_detail TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN moved_to {{.Key}} NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN withdrawn_at BIGINT NOT NULL DEFAULT 0;
-- Without an extractor each page is read in full once, which shows the rules that match.
UPDATE pages SET site = substr(extractor, length(extractor) - 19), keeps_personal = substr(extractor, 1, 1) = 'P',
  keeps_all = substr(extractor, 2, 1) = 'A', extractor = '' WHERE extractor <> '';
UPDATE pages SET
  problem_detail = CASE WHEN problem LIKE 'rule matches nothing: %' THEN substr(problem, 23)
    WHEN problem LIKE 'the interface gave nothing: %' THEN substr(problem, 29) ELSE '' END,
  problem = CASE WHEN problem LIKE 'rule matches nothing: %' THEN 'rule' WHEN problem LIKE 'the interface gave nothing: %' THEN 'failed'
    WHEN problem LIKE 'the interface is not read%' THEN 'paging' ELSE 'doubtful' END
WHERE problem <> '';
ALTER TABLE pages ADD COLUMN data_digest TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN subject {{.Key}} NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN canonical {{.Key}} NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN copy_of {{.Key}} NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN disputed BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE pages ADD COLUMN worth INTEGER NOT NULL DEFAULT 0;
UPDATE pages SET worth = 2 WHERE has_data;
CREATE INDEX pages_by_subject ON pages (subject, key) WHERE subject <> '';
CREATE INDEX pages_by_original ON pages (copy_of, key) WHERE copy_of <> '';
CREATE INDEX pages_by_move ON pages (moved_to) WHERE moved_to <> '';
CREATE INDEX pages_withdrawn ON pages (withdrawn_at) WHERE withdrawn_at > 0;
CREATE INDEX interfaces_by_site ON pages (site) WHERE kind = 'interface';

-- import names the one that added the fact, which shows only once that is whole.
ALTER TABLE records ADD COLUMN import TEXT NOT NULL DEFAULT '';
ALTER TABLE records ADD COLUMN withdrawn_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE records ADD COLUMN withdrawn_why TEXT NOT NULL DEFAULT '';
CREATE INDEX records_withdrawn ON records (withdrawn_at) WHERE withdrawn_at > 0;
ALTER TABLE offers ADD COLUMN import TEXT NOT NULL DEFAULT '';
ALTER TABLE offers ADD COLUMN withdrawn_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE offers ADD COLUMN withdrawn_why TEXT NOT NULL DEFAULT '';
ALTER TABLE offers ADD COLUMN baseline TEXT NOT NULL DEFAULT '';
ALTER TABLE offers ADD COLUMN rejected TEXT NOT NULL DEFAULT '';
ALTER TABLE offers ADD COLUMN lost BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE offers ADD COLUMN rivals TEXT NOT NULL DEFAULT '';
ALTER TABLE offers ADD COLUMN standing TEXT NOT NULL DEFAULT '';
ALTER TABLE prices ADD COLUMN note TEXT NOT NULL DEFAULT '';
-- The mappings in force count as approved; see facts.predatesApproval.
UPDATE offers SET rule_fingerprint = 'trusted' WHERE page IN (SELECT key FROM pages WHERE kind = 'interface');
CREATE INDEX offers_withdrawn ON offers (withdrawn_at) WHERE withdrawn_at > 0;
CREATE INDEX offers_lost ON offers (page) WHERE lost;

-- The history that gone offers left behind becomes that of hidden ones.
INSERT INTO offers (id, page, name, position, rule, traits, rule_fingerprint, shown, shown_fingerprint, verified_by, verified_at,
  valid_from, valid_until, held, held_fingerprint, held_reason, held_at, withdrawn_at, withdrawn_why)
SELECT offer, page, '', 0, '', '', '', '', '', '', 0, 0, 0, '', '', '', 0, {{.Now}}, 'succeeded' FROM prices
WHERE id IN (SELECT max(id) FROM prices h WHERE NOT EXISTS (SELECT 1 FROM offers WHERE id = h.offer) GROUP BY offer);
INSERT INTO pages (key, url, host, kind, family, parent, crawl_key, depth, outcome, has_data, extractor, reread_at, signals, notes,
  problem, alternate, alternate_failed, alternate_shared, has_links, fetched_at, checked_at, withdrawn_at)
SELECT page, min(url), min(host), 'page', page, '', '', 0, 'gone', FALSE, '', 0, '', '', '', '', FALSE, FALSE, FALSE, max(at), max(at), {{.Now}}
FROM changes WHERE page IN (SELECT page FROM prices h WHERE NOT EXISTS (SELECT 1 FROM pages WHERE key = h.page)) GROUP BY page;

UPDATE offers SET baseline = coalesce((SELECT data FROM prices WHERE offer = offers.id AND status = 'verified' ORDER BY id DESC LIMIT 1), '')
WHERE shown = '';
UPDATE offers SET rejected = coalesce((SELECT string_agg(fingerprint, ' ') FROM prices h WHERE offer = offers.id AND status = 'rejected'
  AND NOT EXISTS (SELECT 1 FROM prices WHERE offer = h.offer AND id > h.id AND status = 'verified' AND fingerprint = h.fingerprint)), '')
WHERE id IN (SELECT offer FROM prices WHERE status = 'rejected');

-- What is withdrawn and still to be swept: a page by its key, or a whole host by
-- its name. No view shows it meanwhile.
CREATE TABLE hidden (
  key    {{.Key}} PRIMARY KEY,
  host   {{.Key}} NOT NULL,
  reason TEXT NOT NULL
) {{.Clustered}};
CREATE INDEX hidden_by_host ON hidden (host, reason);

-- What is left to store of diffs that are too large for one commit.
CREATE TABLE import_steps (
  import  TEXT NOT NULL,
  step    INTEGER NOT NULL,
  host    {{.Key}} NOT NULL,
  page    {{.Key}} NOT NULL,
  removes BOOLEAN NOT NULL,
  body    {{.Bytes}} NOT NULL,
  PRIMARY KEY (import, step)
);
CREATE INDEX import_steps_adding ON import_steps (import, removes);
CREATE INDEX import_steps_by_host ON import_steps (host, import, step);

-- The site rules that have run, and whether each has ever matched.
CREATE TABLE rule_runs (
  fingerprint TEXT PRIMARY KEY,
  host        {{.Key}} NOT NULL,
  matched     BOOLEAN NOT NULL
);

-- All that is printed or published goes through these three views. With a plain
-- p.host, PostgreSQL expects one row of any host, and sorts them all for one page.
CREATE VIEW shown_records AS
SELECT r.id, r.page, r.position, r.missing, r.types, r.syntax, r.credit, r.digest, r.data, p.key AS page_key, p.host, p.url, p.fetched_at,
  coalesce(nullif(r.frozen_at, 0), p.checked_at) AS confirmed_at
FROM records r JOIN pages p ON p.key = r.page
WHERE r.withdrawn_at = 0
  AND NOT EXISTS (SELECT 1 FROM hidden WHERE key = p.key) AND NOT EXISTS (SELECT 1 FROM hidden WHERE key = p.host{{if .Postgres}} || ''{{end}})
  AND (r.import = '' OR NOT EXISTS (SELECT 1 FROM import_steps WHERE import = r.import AND removes = FALSE));

-- stale_at is facts.Offer.Staleness, for filters.
CREATE VIEW shown_offers AS
SELECT o.*, p.key AS page_key, p.host, p.url, p.fetched_at, coalesce(nullif(o.frozen_at, 0), p.checked_at) AS confirmed_at,
  {{if .Postgres}}least{{else}}min{{end}}(coalesce(nullif(o.valid_until, 0), 9000000000000000),
    coalesce(nullif(o.frozen_at, 0), p.checked_at) + (SELECT CAST(value AS BIGINT) FROM settings WHERE name = 'max_age')) AS stale_at
FROM offers o JOIN pages p ON p.key = o.page
WHERE o.withdrawn_at = 0
  AND NOT EXISTS (SELECT 1 FROM hidden WHERE key = p.key) AND NOT EXISTS (SELECT 1 FROM hidden WHERE key = p.host{{if .Postgres}} || ''{{end}})
  AND (o.import = '' OR NOT EXISTS (SELECT 1 FROM import_steps WHERE import = o.import AND removes = FALSE));

CREATE VIEW shown_changes AS
SELECT id, at, kind, subject, item, types, host, url, reason,
  CASE WHEN is_hidden THEN '' ELSE old_value END AS old_value, CASE WHEN is_hidden THEN '' ELSE new_value END AS new_value
FROM (SELECT c.*, EXISTS (SELECT 1 FROM hidden WHERE key = c.page) OR EXISTS (SELECT 1 FROM hidden WHERE key = c.host) AS is_hidden
  FROM changes c) entries;

-- Replaced and not dropped, so that grants and users' own views stay.
CREATE {{if .Postgres}}OR REPLACE{{end}} VIEW current_records AS
SELECT id, host, types, {{json "data"}} AS data, url, syntax, credit, {{time "fetched_at"}} AS fetched_at, {{time "confirmed_at"}} AS checked_at
FROM shown_records;

CREATE {{if .Postgres}}OR REPLACE{{end}} VIEW current_offers AS
SELECT id, host, {{field "shown" "name"}} AS name, {{field "shown" "provider"}} AS provider,
  {{decimal (field "shown" "price")}} AS price, {{field "shown" "currency"}} AS currency,
  {{field "shown" "period"}} AS period, {{json "shown"}} AS offer, url, held_reason <> '' AS under_review, verified_by,
  {{time "verified_at"}} AS verified_at, {{time "confirmed_at"}} AS confirmed_at
FROM shown_offers WHERE shown <> '' AND valid_from <= {{.Now}} AND stale_at > {{.Now}};

CREATE {{if .Postgres}}OR REPLACE{{end}} VIEW price_history AS
SELECT h.offer AS offer_id, {{time "h.at"}} AS at, {{decimal (field "h.data" "price")}} AS price,
  {{field "h.data" "currency"}} AS currency, {{field "h.data" "period"}} AS period, h.who AS verified_by
FROM prices h JOIN shown_offers o ON o.id = h.offer
WHERE h.status = 'verified'
  -- A price that a person has taken back was never right.
  AND coalesce((SELECT n.reason = 'retracted' OR n.reason = 'corrected' AND n.fingerprint <> h.fingerprint FROM prices n
    WHERE n.offer = h.offer AND n.id > h.id AND (n.status = 'verified' OR n.reason = 'retracted') ORDER BY n.id LIMIT 1), FALSE) = FALSE;

CREATE {{if .Postgres}}OR REPLACE{{end}} VIEW change_feed AS
SELECT id AS cursor, {{time "at"}} AS at, kind, subject, item AS id, types, host, url, reason,
  {{json "old_value"}} AS old_value, {{json "new_value"}} AS new_value
FROM shown_changes;

{{if .Postgres}}
-- A writer holds this lock from its first number to its commit, so entries become
-- visible in the order of their numbers, on a replica too.
CREATE FUNCTION lock_feed() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$
BEGIN
  PERFORM pg_advisory_xact_lock({{.FeedLock}});
  RETURN NULL;
END $$;
CREATE TRIGGER changes_in_order BEFORE INSERT ON changes FOR EACH STATEMENT EXECUTE FUNCTION lock_feed();
CREATE TRIGGER results_in_order BEFORE INSERT ON results FOR EACH STATEMENT EXECUTE FUNCTION lock_feed();

DROP FUNCTION last_result();
CREATE OR REPLACE FUNCTION last_change() RETURNS BIGINT LANGUAGE sql STABLE AS 'SELECT coalesce(max(cursor), 0) FROM change_feed';
{{end}}
