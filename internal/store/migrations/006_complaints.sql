-- What was in force for a request, in milliseconds. A pace of -1 is not on record.
ALTER TABLE log ADD COLUMN pace BIGINT NOT NULL DEFAULT -1;
ALTER TABLE log ADD COLUMN crawl_delay BIGINT NOT NULL DEFAULT 0;
-- A request enters neither index, and its answer changes no column that they name.
CREATE INDEX log_unrequested ON log (host, at) WHERE NOT requested;
CREATE INDEX log_by_staff ON log (host, at) WHERE NOT requested AND crawl = '' AND url = '';

ALTER TABLE hosts ADD COLUMN added_by_pause BOOLEAN NOT NULL DEFAULT FALSE;

-- The last redirect from each URL, kept as long as the log.
CREATE TABLE redirects (
  url    {{.Key}} PRIMARY KEY,
  host   {{.Key}} NOT NULL,
  target TEXT NOT NULL,
  at     BIGINT NOT NULL
);
CREATE INDEX redirects_by_host ON redirects (host);
INSERT INTO redirects (url, host, target, at)
SELECT url, host, substr(detail, 4), at FROM log WHERE id IN (SELECT max(id) FROM log
  WHERE outcome = 'redirected' AND kind NOT IN ('robots', 'tdmrep') AND detail LIKE 'to http%' AND length(url) <= 400 GROUP BY url);

-- How many pages' data an opt-out took, where staff saw a preview.
CREATE TABLE opt_out_effects (
  id    TEXT PRIMARY KEY,
  pages BIGINT NOT NULL
);

-- Console logins that were ended before their expiry.
CREATE TABLE ended_logins (
  id         TEXT PRIMARY KEY,
  expires_at BIGINT NOT NULL
);
