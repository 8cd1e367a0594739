-- The HTTP cache of rendered pages. An answer that cannot be reused has the
-- host's crawl that fetched it as its owner, and goes when that ends.
CREATE TABLE responses (
  id         {{.Key}} PRIMARY KEY,
  host       {{.Key}} NOT NULL,
  key        {{.Key}} NOT NULL,
  url        TEXT NOT NULL,
  owner      BIGINT NOT NULL,
  checked_at BIGINT NOT NULL,
  progress   TEXT NOT NULL,
  outcome    TEXT NOT NULL,
  status     INTEGER NOT NULL,
  header     TEXT NOT NULL,
  body       {{.Bytes}}
);
CREATE INDEX responses_by_host ON responses (host);
CREATE INDEX responses_by_key ON responses (key);
CREATE INDEX responses_by_owner ON responses (owner, checked_at);

-- The data that a rendered page's facts were built from.
CREATE TABLE page_sources (
  page {{.Key}} NOT NULL,
  key  {{.Key}} NOT NULL,
  host {{.Key}} NOT NULL,
  url  TEXT NOT NULL,
  PRIMARY KEY (page, key)
);
CREATE INDEX page_sources_by_host ON page_sources (host, key);
