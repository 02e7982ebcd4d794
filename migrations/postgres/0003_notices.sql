-- What the service has noticed, for notifications and the feed of findings. Times are microseconds.
CREATE TABLE notices (
    number   BIGINT PRIMARY KEY,
    -- The id of the finding or change, and what was last noticed of it.
    key      TEXT NOT NULL,
    state    TEXT NOT NULL,
    is_last  BIGINT NOT NULL,
    until_at BIGINT NOT NULL,
    facts    TEXT NOT NULL,
    -- What may name a person. An erasure empties it.
    words    TEXT NOT NULL
);

CREATE INDEX notices_by_key ON notices (key) WHERE is_last = 1;
CREATE INDEX notices_by_time ON notices (until_at) WHERE is_last = 1;

-- How far the ledger was scanned, and how far each receiver was told.
CREATE TABLE notice_cursors (
    name     TEXT PRIMARY KEY,
    reached  BIGINT NOT NULL,
    holder   TEXT NOT NULL,
    held_at  BIGINT NOT NULL
);

INSERT INTO notice_cursors VALUES ('', 0, '', 0);

-- Whoever may append may keep notices.
DO $$
DECLARE
    given record;
BEGIN
    FOR given IN SELECT grantee FROM pg_class, aclexplode(relacl) WHERE oid = 'head'::regclass AND privilege_type = 'UPDATE'
    LOOP
        EXECUTE format('GRANT SELECT, INSERT, UPDATE ON notices, notice_cursors TO %s',
            CASE given.grantee WHEN 0 THEN 'PUBLIC' ELSE given.grantee::regrole::text END);
    END LOOP;
END $$;
