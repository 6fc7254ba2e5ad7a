-- A data folder as version 1 stored it. Never edit it: a new version adds a folder beside this one.
BEGIN TRANSACTION;
CREATE TABLE artifacts (
    repository TEXT NOT NULL,
    id INTEGER NOT NULL,
    settled INTEGER NOT NULL,               -- 0: it could not be stored, which may pass
    PRIMARY KEY (repository, id)
);
INSERT INTO "artifacts" VALUES('acme/bot',7,1);
CREATE TABLE keys (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created REAL NOT NULL,
    revoked REAL
);
INSERT INTO "keys" VALUES('08b32ed1140b80cea5f1f9a2b306bc5dd916927fa5e9c0b5d8bd627dac26a147','laptop','read',1.79905600439475846295e+09,NULL);
INSERT INTO "keys" VALUES('d1ac30cdc481594bd97fad656bb81ddfda0320a2af812010ec261b5094024c9c','ci','upload',1.79905600439859151835e+09,NULL);
INSERT INTO "keys" VALUES('47ae0d5221f4f44b41b86c003cbc4317097e9272b38ec5e2ddf96fc1ac670b1c','old','run',1.79905600440215611458e+09,1.79905600440362286565e+09);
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
INSERT INTO "points" VALUES(1,1,1,0,'pass',1.0,NULL,NULL,1.0,NULL,NULL,3.22050000000000027217e-03,2.78244000000000060723e-03,0.00365856,1.16842074829939268632e+00,1.0173035555464009505e+00,1.31953794105238442213e+00);
INSERT INTO "points" VALUES(2,2,1,0,'fail',0.5,NULL,NULL,0.75,NULL,NULL,3.45900000000000026889e-03,0.00280044,4.11756000000000101091e-03,1.37761133486176667872e+00,1.19398485890450500868e+00,1.56123781081902834877e+00);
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
INSERT INTO "results" VALUES(1,1,'passing',1,0,0,1.0);
INSERT INTO "results" VALUES(1,2,'passing',1,0,0,1.0);
INSERT INTO "results" VALUES(2,1,'passing',1,0,0,1.0);
INSERT INTO "results" VALUES(2,2,'failing',0,1,0,0.5);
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
INSERT INTO "rows" VALUES(1,1,'refund-0','What can you tell me about the refund of order 0?',2,2,0);
INSERT INTO "rows" VALUES(2,1,'delivery-1','What can you tell me about the delivery of order 1?',2,1,1);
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
INSERT INTO "runs" VALUES(1,'older',1798761600.0,'main','867643040e1685281e02938b3db4a9044081b8cb',0,'pass','Evals passed: 2 rows, with nothing to compare',1.0,NULL,1,'upload','runs/2e05731cdaed6aa65d7b4976',1799056004343511133);
INSERT INTO "runs" VALUES(2,'newer',1798848000.0,'main','b02b5da79de79d06e2c243e152ee6f45592d3c99',0,'fail','Evals failed: the pass rate is below its floor',0.5,NULL,1,'upload','runs/0ff8f985305acbd0f95419e5',1799056004367160145);
CREATE TABLE sessions (
    digest TEXT PRIMARY KEY,
    key TEXT NOT NULL REFERENCES keys,
    expires REAL NOT NULL
);
INSERT INTO "sessions" VALUES('ffb304816a1090313e833215c08dae3d209cfad1ffd1f674f0909a2ae99e1394','08b32ed1140b80cea5f1f9a2b306bc5dd916927fa5e9c0b5d8bd627dac26a147',32503680000.0);
CREATE TABLE suites (
    key INTEGER PRIMARY KEY,
    repository TEXT,
    name TEXT NOT NULL,
    variant TEXT,
    label TEXT NOT NULL
);
INSERT INTO "suites" VALUES(1,NULL,'support',NULL,'support');
CREATE INDEX runs_by_time ON runs (created);
CREATE INDEX points_by_run ON points (run);
CREATE INDEX points_by_suite ON points (suite);
CREATE TRIGGER result_added AFTER INSERT ON results BEGIN
    UPDATE rows SET runs = runs + 1, passed = passed + new.passed, failed = failed + new.failed
    WHERE key = new.row;
END;
CREATE TRIGGER result_removed AFTER DELETE ON results BEGIN
    UPDATE rows SET runs = runs - 1, passed = passed - old.passed, failed = failed - old.failed
    WHERE key = old.row;
    DELETE FROM rows WHERE key = old.row AND runs = 0;
END;
CREATE UNIQUE INDEX live_keys ON keys (name) WHERE revoked IS NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
COMMIT;
PRAGMA user_version = 1;
