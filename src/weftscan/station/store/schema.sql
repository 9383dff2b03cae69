CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- JSON, such as the bookmark

CREATE TABLE rolls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never used again, as links and messages hold it
    key TEXT NOT NULL UNIQUE,              -- names its folders, and differs between stations
    name TEXT NOT NULL,
    style TEXT,                            -- as the operator chose it
    lot TEXT NOT NULL,
    "order" TEXT NOT NULL,
    customer TEXT NOT NULL,
    operator TEXT NOT NULL,
    started TEXT NOT NULL,
    ended TEXT,
    imported INTEGER NOT NULL DEFAULT 0,
    rules TEXT NOT NULL,                   -- JSON: those that it is graded by
    camera TEXT NOT NULL,                  -- JSON: the scale and direction of its pictures
    model TEXT NOT NULL,                   -- its name
    record TEXT,                           -- JSON: inspection.json but for its rows; null at first
    width_mm REAL NOT NULL DEFAULT 0,      -- that it is graded by
    judged_mm REAL NOT NULL DEFAULT 0,     -- up to here, every defect has been stored
    summary TEXT NOT NULL DEFAULT '{}',    -- JSON: the grade and counts, so that lists are quick
    -- Counts the changes that the folder of corrections has yet to take up.
    corrections_due INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX rolls_running ON rolls (id) WHERE ended IS NULL;
CREATE INDEX rolls_due ON rolls (id) WHERE corrections_due;

CREATE TABLE defects (
    roll INTEGER NOT NULL REFERENCES rolls ON DELETE CASCADE,
    id INTEGER NOT NULL,
    -- What the inspector found. A review changes none of it.
    label TEXT NOT NULL,
    score REAL NOT NULL,
    x_mm REAL NOT NULL,
    y_mm REAL NOT NULL,
    width_mm REAL NOT NULL,
    length_mm REAL NOT NULL,
    reason TEXT NOT NULL,
    open INTEGER NOT NULL,
    added INTEGER NOT NULL DEFAULT 0,      -- an operator found it
    -- What operators made of it. The inspector changes none of it.
    review TEXT,
    named TEXT,
    resized TEXT,                          -- JSON: x, y, width and length
    gone INTEGER NOT NULL DEFAULT 0,       -- joined into another, or its adding was undone
    seen TEXT,                             -- JSON: the area that a review of an open one speaks for
    PRIMARY KEY (roll, id)
) WITHOUT ROWID;
CREATE INDEX defects_reviewed ON defects (roll, review, named) WHERE review IS NOT NULL;

CREATE TABLE pictures (
    roll INTEGER NOT NULL,
    defect INTEGER NOT NULL,
    area TEXT,                             -- JSON: what its file covers; null if it has none
    thumbnail BLOB NOT NULL,               -- outlasts the file, so that reports stay whole
    PRIMARY KEY (roll, defect),
    FOREIGN KEY (roll, defect) REFERENCES defects ON DELETE CASCADE
);

CREATE TABLE reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    roll INTEGER NOT NULL REFERENCES rolls ON DELETE CASCADE,
    at TEXT NOT NULL,
    by TEXT NOT NULL,
    action TEXT NOT NULL,
    text TEXT NOT NULL,
    before TEXT NOT NULL,                  -- JSON: each defect's marks, by its id, for an undo
    undone_at TEXT,
    undone_by TEXT
);
CREATE INDEX reviews_of_roll ON reviews (roll);
