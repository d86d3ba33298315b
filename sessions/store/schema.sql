-- Creates a new database. This file is the result of the migrations: after changing one, remake it with
-- python -m tests.sessions.store.test_schema_file

CREATE TABLE "sessions" (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    started TEXT NOT NULL,
    world TEXT NOT NULL,           -- the base twin's id
    env TEXT NOT NULL,
    task TEXT NOT NULL,
    seed INTEGER NOT NULL,
    level INTEGER NOT NULL DEFAULT 0,
    surprise TEXT,
    player TEXT NOT NULL,
    setup TEXT REFERENCES setups(digest),
    setup_name TEXT,               -- the same words may go by several names
    ending TEXT,                   -- finished, turn_limit, error, interrupted, or null while in play
    passed INTEGER,                -- null when there is no grade
    first_wrong_call INTEGER,
    labels TEXT NOT NULL,          -- JSON array
    diagnosis TEXT,                -- JSON: missing, extra, explanation, and each label's evidence
    error_kind TEXT,
    error_message TEXT,
    turns INTEGER NOT NULL,
    kos INTEGER NOT NULL,
    seconds REAL NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd REAL,                 -- null when the price is unknown
    spent_usd REAL,                -- cost_usd without the turns copied from the parent
    settings TEXT NOT NULL,        -- JSON
    origin TEXT NOT NULL,
    run TEXT,
    repetition INTEGER,
    parent TEXT,                   -- a session's id, which may since have been deleted
    forked_at INTEGER,
    assisted INTEGER NOT NULL,
    blind INTEGER NOT NULL,
    gloss INTEGER NOT NULL DEFAULT 0,  -- the English gloss was shown
    window TEXT,                   -- a person's columns and rows, as 120x36
    imported INTEGER NOT NULL,
    other_words TEXT,              -- JSON: which of system, prompt, tools and results were not Banco's; else null
    nothing_to_do INTEGER NOT NULL,  -- doing nothing passes this task at this seed
    shortcut INTEGER,              -- so does its first shortcut; null with none, in format 1, or until the end
    max_turns INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,     -- of the whole world
    problem TEXT,                  -- a digest of this task at this seed, or null if played in format 1
    system TEXT NOT NULL REFERENCES texts(digest),
    prompt TEXT NOT NULL REFERENCES texts(digest),
    tools TEXT NOT NULL REFERENCES texts(digest),  -- its text is JSON
    owner TEXT                     -- the process that is playing it
,
    outcome /* what it counts as: 1 a pass, 0 a failure, null neither */ INTEGER,
    lost /* its calls have put the goal out of reach */ INTEGER NOT NULL DEFAULT 0,
    retake /* the person had met the problem in a demo or a deleted session */ INTEGER NOT NULL DEFAULT 0,
    labels_version /* null if it was labelled in format 1 or 2 */ INTEGER,
    source /* identifies the outside log that it was imported from */ TEXT,
    task_file /* the digest in texts of its task file as JSON, if the task came from one */ TEXT,
    unpriced /* how many of a model's attempts have an unknown cost */ INTEGER NOT NULL DEFAULT 0,
    uncounted /* how many of them came with no count of tokens */ INTEGER NOT NULL DEFAULT 0,
    interface /* where a participant played it: terminal, browser or both; else null */ TEXT,
    lang /* it or en */ TEXT NOT NULL DEFAULT 'it',
    feedback /* full (base), cause, code or none (muto) */ TEXT NOT NULL DEFAULT 'full');

CREATE TABLE assignments (
    study TEXT NOT NULL REFERENCES studies(name),
    code TEXT NOT NULL,
    position INTEGER NOT NULL,
    env TEXT NOT NULL,
    task TEXT NOT NULL,
    seed INTEGER NOT NULL,
    thinking REAL NOT NULL DEFAULT 0,
    "level" INTEGER NOT NULL DEFAULT 0,
    "surprise" TEXT,
    draft /* JSON: a turn that has not been sent yet */ TEXT,
    lang /* it or en */ TEXT NOT NULL DEFAULT 'it',
    feedback /* full (base), cause, code or none (muto) */ TEXT NOT NULL DEFAULT 'full',  -- seconds spent on a turn that has not been sent yet
    PRIMARY KEY (study, code, position),
    UNIQUE (study, code, task)
);

CREATE TABLE attempts (
    session INTEGER NOT NULL REFERENCES sessions(number) ON DELETE CASCADE,
    attempt INTEGER NOT NULL,      -- from 1 within the session
    turn INTEGER NOT NULL,
    status TEXT NOT NULL,          -- played, discarded or failed
    actor TEXT NOT NULL,
    at TEXT NOT NULL,
    seconds REAL NOT NULL,
    text TEXT NOT NULL,
    reasoning TEXT NOT NULL,
    proposed TEXT NOT NULL,        -- JSON: the calls as the player made them
    edits TEXT,                    -- JSON: by position in proposed, the call that replaced it, or null if dropped
    stop_reason TEXT,
    error TEXT,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    cache_write_tokens INTEGER NOT NULL,
    cost_usd REAL,
    copied INTEGER NOT NULL,
    settings TEXT NOT NULL,        -- JSON
    raw TEXT,                      -- JSON: the provider's own reply
    PRIMARY KEY (session, attempt)
);

CREATE TABLE calls (
    session INTEGER NOT NULL REFERENCES sessions(number) ON DELETE CASCADE,
    call INTEGER NOT NULL,         -- from 1 across turns, as first_wrong_call counts
    turn INTEGER NOT NULL,
    tool TEXT NOT NULL,
    args TEXT NOT NULL,            -- JSON
    result TEXT NOT NULL,          -- JSON: exactly what the player was given
    ko_code TEXT,                  -- null for an ok
    withheld TEXT,                 -- in a mute twin, the explanation that the player was not given
    changes TEXT NOT NULL,         -- JSON: the state diff
    standing TEXT NOT NULL,        -- on-track, repairable, lost or off-track
    wrong INTEGER NOT NULL,
    actual /* JSON: the true result, when a surprise kept it from the player */ TEXT,
    seen /* what another harness gave the player in place of the result */ TEXT,
    others /* JSON: changes that someone else made */ TEXT,
    PRIMARY KEY (session, call)
) WITHOUT ROWID;

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions(number) ON DELETE CASCADE,
    kind TEXT NOT NULL,            -- an intervention, or a note
    turn INTEGER NOT NULL,
    after_attempts INTEGER NOT NULL,
    text TEXT NOT NULL,
    at TEXT NOT NULL
);

CREATE TABLE marks (
    id TEXT NOT NULL,              -- the same in every copy of the mark
    session INTEGER NOT NULL REFERENCES sessions(number) ON DELETE CASCADE,
    kind TEXT NOT NULL,            -- note, tag or reviewed
    turn INTEGER,                  -- null for the whole session
    text TEXT NOT NULL,
    at TEXT NOT NULL,
    after_attempts INTEGER NOT NULL,  -- how many the session had when it was marked
    after_events INTEGER NOT NULL,
    UNIQUE (session, id)
);

CREATE TABLE mcp_fragments (       -- sessions of one call, which may be pieces of a longer one
    session TEXT PRIMARY KEY,      -- a session's id
    client TEXT NOT NULL,
    served TEXT NOT NULL,
    at REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE mcp_listings (        -- a client listed the tools and left, so its calls may come one by one
    client TEXT NOT NULL,          -- the client's process
    served TEXT NOT NULL,          -- a digest of the item and the player
    session TEXT,                  -- the id of the session that those calls play
    was_read INTEGER NOT NULL,     -- the agent has asked for the task
    shared INTEGER NOT NULL,       -- the calls may come from more than one conversation
    at REAL NOT NULL,              -- Unix time of its last use
    PRIMARY KEY (client, served)
) WITHOUT ROWID;

CREATE TABLE participants (
    study TEXT NOT NULL REFERENCES studies(name),
    code TEXT NOT NULL,
    link TEXT NOT NULL UNIQUE,     -- the secret in the participant's web address
    consented TEXT,
    practised INTEGER NOT NULL DEFAULT 0,
    withdrawn TEXT,
    place /* the code whose assignments this one repeats, if it was made for a newcomer */ TEXT,
    seen /* when they were last active, in a study with a single link */ TEXT,
    PRIMARY KEY (study, code)
);

CREATE TABLE pending_erasures (    -- deleted rows whose bytes may still be in this file or in a backup
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;

CREATE TABLE removed_marks (       -- so that importing an older export does not bring them back
    session TEXT NOT NULL,         -- a session's id
    mark TEXT NOT NULL,            -- a mark's id
    at TEXT NOT NULL,
    PRIMARY KEY (session, mark)
) WITHOUT ROWID;

CREATE TABLE runs (
    name TEXT PRIMARY KEY,
    created TEXT NOT NULL,
    size INTEGER NOT NULL,         -- the sessions it holds when complete
    plan TEXT NOT NULL,            -- JSON: players with their settings, scenarios, seeds, reps, paired, fingerprints
    concurrency INTEGER NOT NULL,  -- for each provider
    max_cost REAL
);

CREATE VIRTUAL TABLE search USING fts5(words, tokenize = ascii, columnsize = 0);

CREATE TABLE search_progress (
    number INTEGER NOT NULL        -- of the last session that has been indexed
);

CREATE TABLE search_stale (
    session INTEGER PRIMARY KEY    -- changed or deleted since it was indexed
);

CREATE TABLE setups (
    digest TEXT PRIMARY KEY,
    content TEXT NOT NULL          -- JSON: system, nudge and tools, as in the file
);

CREATE TABLE studies (
    name TEXT PRIMARY KEY,
    created TEXT NOT NULL,
    design TEXT NOT NULL           -- JSON
,
    link /* the secret in the study's single link, if it has one */ TEXT);

CREATE TABLE texts (
    digest TEXT PRIMARY KEY,
    text TEXT NOT NULL             -- a system prompt, a request or a list of tools, as a player was given it
);

CREATE TABLE unstored_tries (      -- deleted sessions and watched demos
    player TEXT NOT NULL,
    world TEXT NOT NULL,
    env TEXT NOT NULL,
    task TEXT NOT NULL,
    seed INTEGER NOT NULL,
    level INTEGER NOT NULL,
    surprise TEXT,
    lang TEXT NOT NULL DEFAULT 'it',
    feedback TEXT NOT NULL DEFAULT 'full',
    run TEXT,
    repetition INTEGER,
    at TEXT NOT NULL
);

CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);

CREATE VIEW "turns" AS SELECT * FROM attempts WHERE status = 'played';

CREATE INDEX sessions_in_play ON sessions (owner) WHERE owner IS NOT NULL;

CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;

CREATE INDEX "sessions_by_run"
    ON "sessions" ("run");

CREATE INDEX "sessions_by_player"
    ON "sessions" ("player");

CREATE INDEX "sessions_by_task"
    ON "sessions" ("task", "number", "player");

CREATE UNIQUE INDEX one_session_a_cell  -- to a unique index, no null equals another
    ON sessions (run, player, env, task, seed, repetition, level, coalesce(surprise, ''), lang, feedback)
    WHERE run IS NOT NULL AND NOT imported;

CREATE INDEX sessions_by_source ON sessions (source) WHERE source IS NOT NULL;

CREATE INDEX "sessions_by_verdict"
    ON "sessions" ("outcome", "number", "task", "player");

CREATE UNIQUE INDEX one_attempt_is_played ON attempts (session, turn) WHERE status = 'played';

CREATE INDEX "events_by_session"
    ON "events" ("session");

CREATE UNIQUE INDEX unstored_tries_by_player ON unstored_tries
    (player, task, seed, level, env, lang, feedback, at,
     coalesce(surprise, ''), coalesce(run, ''), coalesce(repetition, 0));

CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");

CREATE TRIGGER withdrawal_holds_in_sessions BEFORE INSERT ON sessions WHEN new.player LIKE 'human:%' AND EXISTS (SELECT 1 FROM participants WHERE withdrawn NOT NULL AND new.player = 'human:' || study || '/' || code) BEGIN SELECT raise(ABORT, 'This participant has withdrawn from their study, so nothing of theirs can be stored.'); END;

CREATE TRIGGER search_follows_insert_of_sessions AFTER INSERT ON sessions WHEN new.number <= (SELECT number FROM search_progress) AND new.number NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (new.number); END;

CREATE TRIGGER search_follows_update_of_sessions AFTER UPDATE ON sessions WHEN new.number <= (SELECT number FROM search_progress) AND new.number NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (new.number); END;

CREATE TRIGGER search_follows_delete_of_sessions AFTER DELETE ON sessions WHEN old.number <= (SELECT number FROM search_progress) AND old.number NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (old.number); END;

CREATE TRIGGER older_banco_adds_nothing BEFORE INSERT ON sessions
    WHEN length(new.owner) = 16 OR (new.passed NOT NULL AND new.outcome IS NULL AND new.labels_version IS NULL)
    BEGIN SELECT raise(ABORT, 'This database is now in format 3: upgrade Banco.'); END;

CREATE TRIGGER older_banco_plays_nothing BEFORE UPDATE OF owner ON sessions WHEN length(new.owner) = 16
    BEGIN SELECT raise(ABORT, 'This database is now in format 3: upgrade Banco.'); END;

CREATE TRIGGER withdrawal_holds_in_assignments BEFORE UPDATE ON assignments WHEN (new.thinking OR new.draft NOT NULL) AND EXISTS (SELECT 1 FROM participants WHERE withdrawn NOT NULL AND study = new.study AND code = new.code) BEGIN SELECT raise(ABORT, 'This participant has withdrawn from their study, so nothing of theirs can be stored.'); END;

CREATE TRIGGER withdrawal_holds_in_attempts BEFORE INSERT ON attempts WHEN new.actor LIKE 'human:%' AND EXISTS (SELECT 1 FROM participants WHERE withdrawn NOT NULL AND new.actor = 'human:' || study || '/' || code) BEGIN SELECT raise(ABORT, 'This participant has withdrawn from their study, so nothing of theirs can be stored.'); END;

CREATE TRIGGER search_follows_update_of_attempts AFTER UPDATE ON attempts WHEN new.session <= (SELECT number FROM search_progress) AND new.session NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (new.session); END;

CREATE TRIGGER search_follows_delete_of_attempts AFTER DELETE ON attempts WHEN old.session <= (SELECT number FROM search_progress) AND old.session NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (old.session); END;

CREATE TRIGGER search_follows_update_of_calls AFTER UPDATE ON calls WHEN new.session <= (SELECT number FROM search_progress) AND new.session NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (new.session); END;

CREATE TRIGGER search_follows_delete_of_calls AFTER DELETE ON calls WHEN old.session <= (SELECT number FROM search_progress) AND old.session NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (old.session); END;

CREATE TRIGGER search_follows_update_of_events AFTER UPDATE ON events WHEN new.session <= (SELECT number FROM search_progress) AND new.session NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (new.session); END;

CREATE TRIGGER search_follows_delete_of_events AFTER DELETE ON events WHEN old.session <= (SELECT number FROM search_progress) AND old.session NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (old.session); END;

CREATE TRIGGER search_follows_insert_of_marks AFTER INSERT ON marks WHEN new.session <= (SELECT number FROM search_progress) AND new.session NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (new.session); END;

CREATE TRIGGER search_follows_update_of_marks AFTER UPDATE ON marks WHEN new.session <= (SELECT number FROM search_progress) AND new.session NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (new.session); END;

CREATE TRIGGER search_follows_delete_of_marks AFTER DELETE ON marks WHEN old.session <= (SELECT number FROM search_progress) AND old.session NOT IN search_stale BEGIN INSERT INTO search_stale VALUES (old.session); END;

CREATE TRIGGER removed_marks_stay_removed BEFORE INSERT ON marks WHEN EXISTS (
    SELECT 1 FROM removed_marks WHERE session = (SELECT id FROM sessions WHERE number = new.session) AND mark = new.id
    AND (new.at = '' OR julianday(new.at) <= julianday(at))  -- a tag that was made again later is a new one
) BEGIN SELECT raise(IGNORE); END;

CREATE TRIGGER withdrawal_holds_in_participants BEFORE UPDATE ON participants WHEN old.withdrawn NOT NULL AND (new.withdrawn IS NULL OR new.consented NOT NULL OR new.practised) BEGIN SELECT raise(ABORT, 'This participant has withdrawn from their study, so nothing of theirs can be stored.'); END;

INSERT INTO _sqlite_migrations VALUES (1, 'banco', 'm001_first_tables', strftime('%Y-%m-%d %H:%M:%f+00:00'));

INSERT INTO _sqlite_migrations VALUES (2, 'banco', 'm002_texts_problems_and_marks', strftime('%Y-%m-%d %H:%M:%f+00:00'));

INSERT INTO _sqlite_migrations VALUES (3, 'banco', 'm003_outcomes_and_erasure', strftime('%Y-%m-%d %H:%M:%f+00:00'));

INSERT INTO search_progress VALUES (0);

PRAGMA application_id = 1114530671;
