-- Version 2 adds what each count rests on. The rows of version 1 stay as they are.

-- A row for each value that a problem has been given, overruled ones too.
CREATE TABLE evidence (
    id       INTEGER PRIMARY KEY,
    kind     TEXT NOT NULL,
    problem  BLOB NOT NULL,
    count    TEXT NOT NULL,
    checksum BLOB NOT NULL,
    attempts BLOB NOT NULL, -- 8 bytes for each attempt whose runs were counted for it
    UNIQUE (problem, kind, count)
) STRICT;

CREATE TRIGGER evidence_goes_with_its_result AFTER DELETE ON results BEGIN
    DELETE FROM evidence WHERE problem = old.problem AND kind = old.kind;
END;
