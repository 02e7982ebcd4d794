-- What the service has noticed, for notifications and the feed of findings. Times are microseconds.
CREATE TABLE notices (
    number   INTEGER PRIMARY KEY,
    -- The id of the finding or change, and what was last noticed of it.
    key      TEXT NOT NULL,
    state    TEXT NOT NULL,
    is_last  INTEGER NOT NULL,
    until_at INTEGER NOT NULL,
    facts    TEXT NOT NULL,
    -- What may name a person. An erasure empties it.
    words    TEXT NOT NULL
) STRICT;

CREATE INDEX notices_by_key ON notices (key) WHERE is_last = 1;
CREATE INDEX notices_by_time ON notices (until_at) WHERE is_last = 1;

-- How far the ledger was scanned, and how far each receiver was told.
CREATE TABLE notice_cursors (
    name     TEXT PRIMARY KEY,
    reached  INTEGER NOT NULL,
    holder   TEXT NOT NULL,
    held_at  INTEGER NOT NULL
) STRICT;

INSERT INTO notice_cursors VALUES ('', 0, '', 0);
