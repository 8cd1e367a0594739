-- Crawls join the outbox. unreported marks a host's crawl that has just finished.
ALTER TABLE crawls ADD COLUMN wake_at BIGINT NOT NULL DEFAULT 0;
UPDATE crawls SET wake_at = 1 WHERE ended_at = 0 AND state = 'running';
CREATE INDEX crawls_to_wake ON crawls (wake_at) WHERE wake_at > 0;
CREATE INDEX crawls_of_schedule ON crawls (schedule) WHERE ended_at = 0;
ALTER TABLE host_crawls ADD COLUMN unreported BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX host_crawls_unreported ON host_crawls (crawl) WHERE unreported;
CREATE INDEX host_crawls_left ON host_crawls (crawl) WHERE NOT done;

-- Runs are begun from here, so a schedule needs nothing in Temporal.
DELETE FROM schedules WHERE cancelled;
ALTER TABLE schedules DROP COLUMN cancelled;
ALTER TABLE schedules ADD COLUMN due_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE schedules ADD COLUMN claimed_until BIGINT NOT NULL DEFAULT 0;
UPDATE schedules SET due_at = CASE WHEN last_run = 0 THEN created_at ELSE last_run + every END;
CREATE INDEX schedules_due ON schedules (due_at);
