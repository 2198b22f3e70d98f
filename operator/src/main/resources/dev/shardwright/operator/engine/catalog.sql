-- Format 1. The application may read all of this, so that its pg_dump works, and write none of it.
CREATE SCHEMA shardwright;

CREATE TABLE shardwright.format (version integer NOT NULL);
INSERT INTO shardwright.format VALUES (1);

-- Every worker that was ever registered, and the identity of the data on its volume.
CREATE TABLE shardwright.worker (
    name      text PRIMARY KEY,
    system_id text NOT NULL
);

-- The last attempt at each bootstrap script.
CREATE TABLE shardwright.script (
    id             text PRIMARY KEY,
    checksum       text NOT NULL,
    transaction_id xid8 NOT NULL,
    error          text,
    done           boolean NOT NULL DEFAULT false
);

CREATE TABLE shardwright.plan (
    sequence    bigint PRIMARY KEY,
    digest      text NOT NULL,
    inputs      text NOT NULL,
    workers     text NOT NULL,
    placements  text NOT NULL,
    phase       text NOT NULL DEFAULT 'AwaitingApproval',
    message     text NOT NULL DEFAULT '',
    proposed_at timestamptz NOT NULL DEFAULT now(),
    ended_at    timestamptz
);
CREATE UNIQUE INDEX one_live_plan ON shardwright.plan ((true)) WHERE ended_at IS NULL;

CREATE TABLE shardwright.balance (
    balanced_for text NOT NULL,
    request      text NOT NULL
);
INSERT INTO shardwright.balance VALUES ('', '');

-- What each table's retention policy has reported, what was confirmed, and its last run.
CREATE TABLE shardwright.retention (
    name  text PRIMARY KEY,
    entry jsonb NOT NULL
);

GRANT USAGE ON SCHEMA shardwright TO app;
GRANT SELECT ON ALL TABLES IN SCHEMA shardwright TO app;
