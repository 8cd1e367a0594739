-- The response that a step of an offer's history was read from. A person's
-- decision has none, and neither has what was stored before this.
ALTER TABLE prices ADD COLUMN fetched_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE prices ADD COLUMN http_status INTEGER NOT NULL DEFAULT 0;
ALTER TABLE prices ADD COLUMN sha256 TEXT NOT NULL DEFAULT '';
ALTER TABLE prices ADD COLUMN rendered BOOLEAN NOT NULL DEFAULT FALSE;

-- A page that proves no price is kept only until the next is read at its URL.
CREATE TABLE kept_pages (
  id          {{.Serial}},
  page        {{.Key}} NOT NULL,
  fetched_at  BIGINT NOT NULL,
  host        {{.Key}} NOT NULL,
  url         TEXT NOT NULL,
  http_status INTEGER NOT NULL,
  sha256      TEXT NOT NULL,
  rendered    BOOLEAN NOT NULL,
  header      TEXT NOT NULL,
  proves      BOOLEAN NOT NULL
);
-- A cached page that is rendered again has its old time, and may have another DOM.
CREATE UNIQUE INDEX kept_pages_by_page ON kept_pages (page, fetched_at, sha256);
CREATE INDEX kept_pages_by_body ON kept_pages (host, sha256);

-- By host, so that the host's lock covers them.
CREATE TABLE kept_bodies (
  host   {{.Key}} NOT NULL,
  sha256 TEXT NOT NULL,
  zstd   {{.Bytes}} NOT NULL,
  PRIMARY KEY (host, sha256)
);
