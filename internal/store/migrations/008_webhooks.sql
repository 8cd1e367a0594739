-- A webhook has had all up to its sent_ numbers. Where its due_ numbers differ,
-- they end the message that is being tried, so that a repeat is the same message.
CREATE TABLE webhooks (
  id            TEXT PRIMARY KEY,
  sent_change   BIGINT NOT NULL,
  sent_notice   BIGINT NOT NULL,
  due_change    BIGINT NOT NULL,
  due_notice    BIGINT NOT NULL,
  failing_since BIGINT NOT NULL DEFAULT 0,
  last_error    TEXT NOT NULL DEFAULT ''
);

-- The latest news of each entity, and of each thing that needs a person, while there
-- are webhooks. It holds no value from a site: those are looked up when it is sent.
CREATE TABLE notices (
  id          {{.Serial}},
  key         {{.Key}} NOT NULL,
  fingerprint TEXT NOT NULL,
  at          BIGINT NOT NULL,
  kind        TEXT NOT NULL,
  item        TEXT NOT NULL,
  host        {{.Key}} NOT NULL,
  url         TEXT NOT NULL,
  reason      TEXT NOT NULL
);
CREATE UNIQUE INDEX notices_by_key ON notices (key);
{{if .Postgres}}
CREATE TRIGGER notices_in_order BEFORE INSERT ON notices FOR EACH STATEMENT EXECUTE FUNCTION lock_feed();
{{end}}
