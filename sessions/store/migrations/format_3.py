"""Format 3: language, feedback, outcomes, unknown costs, retakes, erasure, single links and `banco mcp` clients."""

from datetime import UTC, datetime

from sqlite_utils import Database

from banco.envs.contract.errors import warn
from banco.sessions.store.migrations.masked_keys import mask_keys
from banco.sessions.store.search import index

# A comment goes before the type, because SQLite drops one that follows an added column.
_NEW_SESSION_COLUMNS = [
    "outcome /* what it counts as: 1 a pass, 0 a failure, null neither */ INTEGER",
    "lost /* its calls have put the goal out of reach */ INTEGER NOT NULL DEFAULT 0",
    "retake /* the person had met the problem in a demo or a deleted session */ INTEGER NOT NULL DEFAULT 0",
    "labels_version /* null if it was labelled in format 1 or 2 */ INTEGER",
    "source /* identifies the outside log that it was imported from */ TEXT",
    "task_file /* the digest in texts of its task file as JSON, if the task came from one */ TEXT",
    "unpriced /* how many of a model's attempts have an unknown cost */ INTEGER NOT NULL DEFAULT 0",
    "uncounted /* how many of them came with no count of tokens */ INTEGER NOT NULL DEFAULT 0",
    "interface /* where a participant played it: terminal, browser or both; else null */ TEXT",
]
_NEW_STUDY_COLUMNS = [
    ("studies", "link /* the secret in the study's single link, if it has one */ TEXT"),
    ("participants", "place /* the code whose assignments this one repeats, if it was made for a newcomer */ TEXT"),
    ("participants", "seen /* when they were last active, in a study with a single link */ TEXT"),
]
_NEW_ITEM_COLUMNS = [
    "lang /* it or en */ TEXT NOT NULL DEFAULT 'it'",
    "feedback /* full (base), cause, code or none (muto) */ TEXT NOT NULL DEFAULT 'full'",
]
_NEW_TABLES = [
    """CREATE TABLE unstored_tries (      -- deleted sessions and watched demos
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
)""",
    """CREATE TABLE removed_marks (       -- so that importing an older export does not bring them back
    session TEXT NOT NULL,         -- a session's id
    mark TEXT NOT NULL,            -- a mark's id
    at TEXT NOT NULL,
    PRIMARY KEY (session, mark)
) WITHOUT ROWID""",
    """CREATE TABLE pending_erasures (    -- deleted rows whose bytes may still be in this file or in a backup
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID""",
    """CREATE TABLE mcp_listings (        -- a client listed the tools and left, so its calls may come one by one
    client TEXT NOT NULL,          -- the client's process
    served TEXT NOT NULL,          -- a digest of the item and the player
    session TEXT,                  -- the id of the session that those calls play
    was_read INTEGER NOT NULL,     -- the agent has asked for the task
    shared INTEGER NOT NULL,       -- the calls may come from more than one conversation
    at REAL NOT NULL,              -- Unix time of its last use
    PRIMARY KEY (client, served)
) WITHOUT ROWID""",
    """CREATE TABLE mcp_fragments (       -- sessions of one call, which may be pieces of a longer one
    session TEXT PRIMARY KEY,      -- a session's id
    client TEXT NOT NULL,
    served TEXT NOT NULL,
    at REAL NOT NULL
) WITHOUT ROWID""",
]
_NEW_INDEXES = [
    """CREATE UNIQUE INDEX one_session_a_cell  -- to a unique index, no null equals another
    ON sessions (run, player, env, task, seed, repetition, level, coalesce(surprise, ''), lang, feedback)
    WHERE run IS NOT NULL AND NOT imported""",
    "CREATE INDEX sessions_by_source ON sessions (source) WHERE source IS NOT NULL",
    """CREATE UNIQUE INDEX unstored_tries_by_player ON unstored_tries
    (player, task, seed, level, env, lang, feedback, at,
     coalesce(surprise, ''), coalesce(run, ''), coalesce(repetition, 0))""",
]
_NEW_TRIGGERS = [
    """CREATE TRIGGER removed_marks_stay_removed BEFORE INSERT ON marks WHEN EXISTS (
    SELECT 1 FROM removed_marks WHERE session = (SELECT id FROM sessions WHERE number = new.session) AND mark = new.id
    AND (new.at = '' OR julianday(new.at) <= julianday(at))  -- a tag that was made again later is a new one
) BEGIN SELECT raise(IGNORE); END""",
    # A process of release 0.2.0 that still has the file open would store sessions with no outcome, which reports
    # would then miscount. Its owner tokens have 16 digits.
    """CREATE TRIGGER older_banco_adds_nothing BEFORE INSERT ON sessions
    WHEN length(new.owner) = 16 OR (new.passed NOT NULL AND new.outcome IS NULL AND new.labels_version IS NULL)
    BEGIN SELECT raise(ABORT, 'This database is now in format 3: upgrade Banco.'); END""",
    """CREATE TRIGGER older_banco_plays_nothing BEFORE UPDATE OF owner ON sessions WHEN length(new.owner) = 16
    BEGIN SELECT raise(ABORT, 'This database is now in format 3: upgrade Banco.'); END""",
]
# An assignment does not name its world, and a user's own world may itself have a name that ends like a mute twin's.
# Such a name is known for a world's if a session says so, or if its own mute twin is assigned too.
_MARK_MUTO_ASSIGNMENTS = """
UPDATE assignments SET feedback = 'none' WHERE (env GLOB '*-muto' OR env GLOB '*-muto-it')
    AND env NOT IN (SELECT world FROM sessions)
    AND iif(env GLOB '*-it', substr(env, 1, length(env) - 3) || '-muto-it', env || '-muto')
        NOT IN (SELECT env FROM assignments)
"""
_COUNT_UNKNOWN_COSTS = """
UPDATE sessions SET unpriced = billed.unpriced, uncounted = billed.uncounted,
    cost_usd = iif(billed.unpriced, NULL, cost_usd), spent_usd = iif(billed.own_unpriced, NULL, spent_usd)
FROM (
    SELECT session, sum(cost_usd IS NULL) AS unpriced, sum(cost_usd IS NULL AND NOT copied) AS own_unpriced,
        sum(input_tokens + output_tokens = 0) AS uncounted
    FROM attempts WHERE input_tokens + output_tokens > 0 OR (
        (status != 'failed' OR text != '' OR reasoning != '' OR proposed != '[]')
        AND actor NOT GLOB 'human:*' AND actor NOT GLOB 'bot:*'
    ) GROUP BY session
) AS billed WHERE billed.session = number
"""


def upgrade(db: Database) -> None:
    """Brings a file from format 2 to format 3."""
    sessions = db.table("sessions")
    db.execute("DROP TRIGGER IF EXISTS notes_are_marks")  # Only files that release 0.2.0 wrote have it.
    for index_name in ("sessions_by_verdict", "one_session_a_cell"):
        sessions.drop_index(index_name, ignore=True)
    for column in _NEW_SESSION_COLUMNS:
        db.execute(f"ALTER TABLE sessions ADD COLUMN {column}")
    for table in ("sessions", "assignments"):
        for column in _NEW_ITEM_COLUMNS:
            db.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    for table, column in _NEW_STUDY_COLUMNS:
        db.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    _fill_new_columns(db)
    for statement in (*_NEW_TABLES, *_NEW_INDEXES, *_NEW_TRIGGERS):
        db.execute(statement)
    sessions.create_index(["outcome", "number", "task", "player"], "sessions_by_verdict")
    if mask_keys(db.conn):
        # The search index and the file's free space may hold the key too, so the file is rewritten once it is open.
        db.table("pending_erasures").insert({"kind": "database", "key": "masked keys"})
        warn("A base URL or a header in this database held what looks like a key. It is now masked.")


def _fill_new_columns(db: Database) -> None:
    """Computes the new columns of the stored sessions. Only those whose outcome is not their verdict are reindexed."""
    db.register_function(_in_utc, name="in_utc")
    with index.ignoring_changes(db.conn):
        db.execute(
            """UPDATE sessions SET lost = 1
               WHERE (SELECT standing FROM calls WHERE session = number ORDER BY call DESC LIMIT 1) = 'lost'"""
        )
        db.execute("UPDATE sessions SET outcome = counts_as(ending, passed, error_kind, lost)")
        db.execute("UPDATE sessions SET feedback = 'none' WHERE env != world")
        db.execute(_MARK_MUTO_ASSIGNMENTS)
        db.execute(_COUNT_UNKNOWN_COSTS)
        db.execute("UPDATE sessions SET started = in_utc(started) WHERE started NOT LIKE '%T__:__:__.___+00:00'")
    db.execute(
        """INSERT OR IGNORE INTO search_stale SELECT number FROM sessions
           WHERE outcome IS NOT passed AND number <= (SELECT number FROM search_progress)"""
    )


def _in_utc(time: str) -> str:
    """Returns the same moment in UTC. Older formats kept an imported time as it was written, which sorts wrongly."""
    try:
        moment = datetime.fromisoformat(time)
    except (ValueError, TypeError):
        return time
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="milliseconds")
