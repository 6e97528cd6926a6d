"""The ledger's format, as numbered migrations. A released one is never edited: add the next.

Instants are epoch milliseconds. Order comes from `seq`, which no clock step disturbs.
"""

MIGRATIONS = (
    """
    CREATE TABLE jobs (
        id TEXT PRIMARY KEY,
        fingerprint TEXT NOT NULL,  -- of the schedule, to notice an edit
        enabled INTEGER NOT NULL,
        anchor INTEGER NOT NULL,
        check_at INTEGER,           -- nothing is due before this
        cleared INTEGER NOT NULL    -- errors up to this run no longer count
    );
    CREATE INDEX jobs_check_at ON jobs (check_at);
    CREATE INDEX jobs_anchor ON jobs (anchor);

    CREATE TABLE claims (
        job_id TEXT NOT NULL, slot INTEGER NOT NULL, PRIMARY KEY (job_id, slot)
    ) WITHOUT ROWID;

    CREATE TABLE runs (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        purpose TEXT NOT NULL,
        job_id TEXT,
        caller_id TEXT,
        title TEXT NOT NULL,
        agent TEXT NOT NULL,
        trigger TEXT NOT NULL,
        slot INTEGER,
        status TEXT NOT NULL,       -- queued, running, waiting, then ok, error or aborted
        fault TEXT,
        summary TEXT NOT NULL DEFAULT '',
        started_at INTEGER NOT NULL,
        ended_at INTEGER,
        deadline INTEGER,
        retry_at INTEGER,
        tries INTEGER NOT NULL DEFAULT 0,
        owner TEXT,                 -- the process that is working on it
        reserved REAL NOT NULL DEFAULT 0,
        model TEXT,
        note TEXT,
        trouble TEXT,               -- why its changes or its note are not in the vault yet
        to_land INTEGER NOT NULL DEFAULT 0,
        to_note INTEGER NOT NULL DEFAULT 0,
        to_announce INTEGER NOT NULL DEFAULT 0,
        usage TEXT NOT NULL DEFAULT '{}',
        request TEXT NOT NULL,
        outcome TEXT
    );
    CREATE INDEX runs_of_job ON runs (job_id, purpose, seq);
    CREATE INDEX runs_by_job ON runs (job_id, seq);
    CREATE INDEX runs_by_job_status ON runs (job_id, status, seq);
    CREATE INDEX runs_by_status ON runs (status, seq);
    CREATE INDEX runs_by_agent ON runs (agent COLLATE NOCASE, seq);
    CREATE INDEX runs_by_trigger ON runs (trigger, seq);
    CREATE INDEX runs_by_start ON runs (started_at);
    CREATE INDEX runs_open ON runs (job_id)
        WHERE ended_at IS NULL OR to_land OR to_note OR to_announce;

    CREATE TABLE events (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        at INTEGER NOT NULL,
        job_id TEXT,
        run_id TEXT,
        decision INTEGER NOT NULL,  -- the scheduler's, as against a step inside a run
        kind TEXT NOT NULL,
        message TEXT NOT NULL,
        detail TEXT NOT NULL
    );
    CREATE INDEX events_of_run ON events (run_id, seq);
    CREATE INDEX decisions ON events (seq) WHERE decision;
    CREATE INDEX decisions_of_job ON events (job_id, seq) WHERE decision;

    CREATE TABLE spend (
        day TEXT NOT NULL,
        job_id TEXT NOT NULL,
        title TEXT NOT NULL,
        dollars REAL NOT NULL,
        tokens INTEGER NOT NULL,
        unpriced_calls INTEGER NOT NULL,
        PRIMARY KEY (day, job_id)
    ) WITHOUT ROWID;
    CREATE TABLE daily_spend (day TEXT PRIMARY KEY, dollars REAL NOT NULL) WITHOUT ROWID;

    CREATE TABLE landings (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        run_id TEXT NOT NULL,
        state TEXT NOT NULL,        -- staged, landing, landed, undoing or undone
        changes TEXT NOT NULL,
        plan TEXT                   -- what to finish after a crash
    );
    CREATE INDEX landings_of_run ON landings (run_id);
    CREATE INDEX landings_under_way ON landings (seq) WHERE plan IS NOT NULL;

    CREATE TABLE approvals (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        run_id TEXT NOT NULL,
        job_id TEXT,
        kind TEXT NOT NULL,
        summary TEXT NOT NULL,
        reason TEXT NOT NULL,
        payload TEXT NOT NULL,
        token TEXT NOT NULL,        -- marks its checkboxes in the run note
        state TEXT NOT NULL,        -- waiting, approved or denied
        result TEXT NOT NULL DEFAULT '',
        created_at INTEGER NOT NULL
    );
    CREATE INDEX approvals_of_run ON approvals (run_id);
    CREATE INDEX approvals_waiting ON approvals (seq) WHERE state = 'waiting';

    CREATE TABLE memos (
        scope TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (scope, key)
    );

    CREATE TABLE markers (
        job_id TEXT NOT NULL,
        kind TEXT NOT NULL,         -- watch or event
        path TEXT NOT NULL,
        digest TEXT NOT NULL,
        PRIMARY KEY (job_id, kind, path)
    ) WITHOUT ROWID;

    CREATE TABLE inbox (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        job_id TEXT NOT NULL,
        event TEXT NOT NULL,
        depth INTEGER NOT NULL
    );

    CREATE TABLE messages (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        job_id TEXT NOT NULL,
        at INTEGER NOT NULL,
        role TEXT NOT NULL,         -- user, agent or report
        text TEXT NOT NULL,
        run_id TEXT,
        unread INTEGER NOT NULL
    );
    CREATE INDEX messages_of_job ON messages (job_id, seq);
    CREATE INDEX messages_unread ON messages (job_id) WHERE unread;
    """,
    """
    -- Parts of long texts. A column that would hold one holds {"parts": [digest, ...]} instead.
    CREATE TABLE texts (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
    ALTER TABLE approvals ADD COLUMN items TEXT NOT NULL DEFAULT '';
    ALTER TABLE landings ADD COLUMN items TEXT NOT NULL DEFAULT '';
    """,
    """
    CREATE TABLE items (
        job_id TEXT NOT NULL,
        source TEXT NOT NULL,
        path TEXT NOT NULL,
        key TEXT NOT NULL,
        version TEXT,
        state TEXT NOT NULL,        -- done, waiting, declined, failed, due or skipped
        label TEXT NOT NULL DEFAULT '',
        tries INTEGER NOT NULL DEFAULT 0,
        error TEXT NOT NULL DEFAULT '',
        run_id TEXT NOT NULL DEFAULT '',
        about TEXT NOT NULL DEFAULT '',
        at REAL NOT NULL DEFAULT 0, -- this and gone_at are epoch seconds
        gone_at REAL,
        content TEXT NOT NULL DEFAULT '',
        inode TEXT NOT NULL DEFAULT '',
        size INTEGER NOT NULL DEFAULT 0,
        is_missing INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (job_id, source, path, key)
    ) WITHOUT ROWID;
    CREATE INDEX items_of_run ON items (run_id) WHERE run_id != '';
    CREATE INDEX items_at_path ON items (path, job_id) WHERE path != '';
    CREATE INDEX items_failed ON items (job_id) WHERE state = 'failed';
    -- An event's marker does not say whether the note was worked on, or was there before the job.
    INSERT OR REPLACE INTO items (job_id, source, path, key, version, state, content, is_missing)
        SELECT job_id, iif(kind = 'watch', kind, 'event'), path, '', nullif(digest, 'unread'),
            iif(kind = 'watch', 'done', 'skipped'), iif(digest = 'unread', '', digest),
            kind = 'gone'
        FROM markers ORDER BY kind != 'gone';
    DROP TABLE markers;
    ALTER TABLE approvals ADD COLUMN failed INTEGER NOT NULL DEFAULT 0;
    UPDATE approvals SET failed = 1, result = substr(result, 8) WHERE result GLOB 'Error: *';
    UPDATE events SET kind = kind || ' failed', detail = substr(detail, 8)
        WHERE kind IN ('tool', 'step') AND detail GLOB 'Error: *';
    INSERT INTO memos SELECT 'host', 'jobs_to_upgrade', ids
        FROM (SELECT json_group_array(id) AS ids FROM jobs) WHERE ids != '[]';
    """,
)
