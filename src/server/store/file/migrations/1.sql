-- Version 1 of the cache. A released schema never changes: add a migration instead.

CREATE TABLE results (
    id                  INTEGER PRIMARY KEY,
    kind                TEXT NOT NULL,
    problem             BLOB NOT NULL,
    seed                INTEGER NOT NULL,
    count               TEXT NOT NULL, -- decimal, since counts outgrow INTEGER
    rival               TEXT,          -- what a recount gave instead, until a third settles it
    method              TEXT NOT NULL,
    kernel              TEXT NOT NULL,
    program_version     TEXT NOT NULL,
    computed_at_unix_ms INTEGER NOT NULL,
    cpu_microseconds    INTEGER NOT NULL,
    confirmations       INTEGER NOT NULL,
    double_checked      INTEGER NOT NULL,
    spot_checks         INTEGER NOT NULL,
    disagreements       INTEGER NOT NULL,
    imported            INTEGER NOT NULL,
    uses                INTEGER NOT NULL DEFAULT 0, -- guides eviction; outside the checksum
    checksum            BLOB NOT NULL,
    boards              BLOB NOT NULL,
    UNIQUE (problem, kind, seed)
) STRICT;

-- Each row is a page of unit records.
CREATE TABLE checkpoints (
    id               INTEGER PRIMARY KEY,
    job              TEXT NOT NULL, -- empty for a direct call
    plan             BLOB NOT NULL, -- names the problem, the options and the numbering of units
    cpu_microseconds INTEGER NOT NULL,
    checksum         BLOB NOT NULL,
    records          BLOB NOT NULL
) STRICT;
CREATE INDEX checkpoints_by_ledger ON checkpoints (job, plan);

CREATE TABLE jobs (
    position           INTEGER PRIMARY KEY AUTOINCREMENT,
    id                 TEXT NOT NULL UNIQUE,
    active             INTEGER NOT NULL, -- whether it still needs a server
    lease_holder       TEXT,
    lease_ends_unix_ms INTEGER,
    checksum           BLOB NOT NULL,
    description        TEXT NOT NULL     -- JSON
) STRICT;
CREATE INDEX active_jobs ON jobs (position) WHERE active;
