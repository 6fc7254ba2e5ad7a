-- Version 1. A later version adds a step to database.py and leaves this file alone.

CREATE TABLE runs (
    key INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, since cached views are named after it
    name TEXT NOT NULL UNIQUE,              -- the run's id, and its shard if it is one
    created REAL NOT NULL,
    branch TEXT,
    commit_sha TEXT,
    dirty INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    headline TEXT NOT NULL,
    pass_rate REAL,                         -- over all its suites' rows
    partial TEXT,                           -- why some or all of it is left out of the history
    final INTEGER NOT NULL,                 -- 0: a resumed run may take its place
    source TEXT NOT NULL,                   -- local, upload, artifact or added
    folder TEXT NOT NULL,                   -- from the data folder; absolute for a local run
    modified INTEGER NOT NULL               -- of its summary.json, in nanoseconds
);
CREATE INDEX runs_by_time ON runs (created);

CREATE TABLE suites (
    key INTEGER PRIMARY KEY,
    repository TEXT,
    name TEXT NOT NULL,
    variant TEXT,
    label TEXT NOT NULL
);

-- One suite in one run. Each figure has the two ends of a 95% interval.
CREATE TABLE points (
    key INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    suite INTEGER NOT NULL REFERENCES suites,
    position INTEGER NOT NULL,              -- among the run's suites
    verdict TEXT NOT NULL,
    pass_rate REAL, pass_rate_low REAL, pass_rate_high REAL,
    score REAL, score_low REAL, score_high REAL,
    usd REAL, usd_low REAL, usd_high REAL,
    seconds REAL, seconds_low REAL, seconds_high REAL
);
CREATE INDEX points_by_run ON points (run);
CREATE INDEX points_by_suite ON points (suite);

CREATE TABLE rows (
    key INTEGER PRIMARY KEY,
    suite INTEGER NOT NULL REFERENCES suites,
    id TEXT NOT NULL,
    asked TEXT NOT NULL,
    -- Sums over results, kept by the triggers below so that no page has to scan them all.
    runs INTEGER NOT NULL DEFAULT 0,
    passed INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (suite, id)
);

CREATE TABLE results (
    point INTEGER NOT NULL REFERENCES points ON DELETE CASCADE,
    row INTEGER NOT NULL,
    status TEXT NOT NULL,
    passed INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    errored INTEGER NOT NULL,
    score REAL,
    PRIMARY KEY (point, row)
) WITHOUT ROWID;

CREATE TRIGGER result_added AFTER INSERT ON results BEGIN
    UPDATE rows SET runs = runs + 1, passed = passed + new.passed, failed = failed + new.failed
    WHERE key = new.row;
END;
CREATE TRIGGER result_removed AFTER DELETE ON results BEGIN
    UPDATE rows SET runs = runs - 1, passed = passed - old.passed, failed = failed - old.failed
    WHERE key = old.row;
    DELETE FROM rows WHERE key = old.row AND runs = 0;
END;

CREATE TABLE keys (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created REAL NOT NULL,
    revoked REAL
);
CREATE UNIQUE INDEX live_keys ON keys (name) WHERE revoked IS NULL;

CREATE TABLE sessions (
    digest TEXT PRIMARY KEY,
    key TEXT NOT NULL REFERENCES keys,
    expires REAL NOT NULL
);

-- Artifacts that an import has met.
CREATE TABLE artifacts (
    repository TEXT NOT NULL,
    id INTEGER NOT NULL,
    settled INTEGER NOT NULL,               -- 0: it could not be stored, which may pass
    PRIMARY KEY (repository, id)
);
