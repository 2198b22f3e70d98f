-- The Postgres engine's part of the catalog, in the same format version as catalog.sql.
CREATE EXTENSION postgres_fdw SCHEMA shardwright;
CREATE PUBLICATION shardwright_references;
-- Numbers groups, moves and databases. No database name is used twice, so no stale order can hit a live one.
CREATE SEQUENCE shardwright.serial;

CREATE TABLE shardwright.map (
    -- Rises when a key could lead to another shard.
    version       bigint NOT NULL DEFAULT 1,
    -- Rises when the poolers' configuration changes.
    routes        bigint NOT NULL DEFAULT 1,
    service       text NOT NULL,
    coordinator   text NOT NULL,
    host_suffix   text NOT NULL,
    tls_directory text NOT NULL,
    -- The reference tables that every shard has.
    copied        text[] NOT NULL DEFAULT '{}'
);

CREATE TABLE shardwright.member (
    name             text PRIMARY KEY,
    takes_new_shards boolean NOT NULL DEFAULT true
);

CREATE TABLE shardwright.colocation_group (
    id           bigint PRIMARY KEY DEFAULT nextval('shardwright.serial'),
    name         text NOT NULL,
    -- Of its shards' names. A dropped group keeps it, so that an old map leads nowhere.
    prefix       text NOT NULL UNIQUE,
    state        text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'live', 'emptied', 'dropped')),
    strategy     text NOT NULL,
    key_type     text NOT NULL,
    -- How many of its shards have been numbered. No name is used twice, so an old map leads nowhere.
    numbered     integer NOT NULL,
    -- Whether its shards make Snowflake ids. Each lane then has its own generator number, held by group/lane.
    generates    boolean NOT NULL DEFAULT false,
    -- The schema that its shards last agreed on, and what has gone wrong since.
    digest       text,
    tables       jsonb NOT NULL DEFAULT '[]',
    trouble      text
);

CREATE TABLE shardwright.shard (
    name             text PRIMARY KEY,
    colocation_group bigint NOT NULL REFERENCES shardwright.colocation_group,
    number           integer NOT NULL,
    -- Its place among the group's shards as they are now, from 0.
    position         integer NOT NULL,
    worker           text NOT NULL REFERENCES shardwright.member,
    database         text NOT NULL UNIQUE,
    -- It takes its keys, or else whatever is within its bounds and not excluded.
    modulus          integer,
    remainder        integer,
    lower_bound      text,
    upper_bound      text,
    keys             text[],
    excluded         text[] NOT NULL DEFAULT '{}',
    -- Whether it was split off for its size, rather than declared.
    automatic        boolean NOT NULL DEFAULT false,
    lane             integer NOT NULL,
    -- The shard's last DDL transaction that was seen, and its schema then.
    stamp            text,
    digest           text,
    UNIQUE (colocation_group, position) DEFERRABLE INITIALLY DEFERRED
);

-- Each sequence's values fall into a group's lanes in turn, and each shard draws from one lane. The others are spare.
-- A lane's keeper is a shard whose sequences are past every value that was ever drawn from it.
CREATE TABLE shardwright.lane (
    colocation_group bigint REFERENCES shardwright.colocation_group,
    lane             integer,
    keeper           text NOT NULL,
    PRIMARY KEY (colocation_group, lane)
);

CREATE TABLE shardwright.distributed_table (
    name             text PRIMARY KEY,
    colocation_group bigint NOT NULL REFERENCES shardwright.colocation_group,
    shard_key        text NOT NULL,
    columns          jsonb NOT NULL,
    obstacle         text,
    id_columns       jsonb
);

-- The shards' foreign keys to reference tables.
CREATE TABLE shardwright.reference_key (
    colocation_group   bigint NOT NULL REFERENCES shardwright.colocation_group,
    name               text NOT NULL,
    child              text NOT NULL,
    columns            text[] NOT NULL,
    referenced         text NOT NULL,
    referenced_columns text[] NOT NULL,
    restricts          text[] NOT NULL
);

-- The one distribution that is under way, or that was cut off. Only the transaction named here can commit it.
CREATE TABLE shardwright.distribution (
    pid              integer NOT NULL DEFAULT pg_backend_pid(),
    transaction_id   xid8,
    committed        boolean NOT NULL DEFAULT false,
    tables           jsonb NOT NULL,
    reference_tables text[] NOT NULL
);
CREATE UNIQUE INDEX one_distribution ON shardwright.distribution ((true));

-- A move replaces its sources with its targets: one shard with its copy, one with several, or several with one. Its one
-- commit point is the change of its stage from switching to switched. Any earlier stage can become abandoned instead.
-- It is settled once the side that lost, and all of its traces, are gone.
CREATE TABLE shardwright.move (
    id              bigint PRIMARY KEY,
    -- The first source.
    shard           text NOT NULL,
    sources         shardwright.shard[] NOT NULL,
    targets         shardwright.shard[] NOT NULL,
    -- Whether the targets take keys that had no shard. The source then only lends its schema, and stays.
    new_keys        boolean NOT NULL,
    pid             integer NOT NULL DEFAULT pg_backend_pid(),
    stage           text NOT NULL DEFAULT 'preparing',
    waits_for       text,
    waits_since     timestamptz,
    settled         boolean NOT NULL DEFAULT false
);
CREATE UNIQUE INDEX one_open_move ON shardwright.move (shard) WHERE NOT settled;

CREATE VIEW shardwright.live_shard AS
SELECT shard.*, g.name || '/' || number AS shard_group
FROM shardwright.shard JOIN shardwright.colocation_group g ON g.id = colocation_group
WHERE state = 'live';

CREATE VIEW shardwright.open_move AS
SELECT *, EXISTS (SELECT FROM pg_stat_activity session
                  WHERE session.pid = move.pid AND usename = 'postgres' AND starts_with(application_name, 'shardwright step ')) AS attended
FROM shardwright.move WHERE NOT settled;

CREATE VIEW shardwright.moving_shard AS
SELECT shard.* FROM shardwright.move, unnest(sources || targets) shard WHERE NOT settled;

CREATE VIEW shardwright.reference_table AS
SELECT prrelid AS relid, pg_catalog.format('%I.%I', nspname, relname) AS name,
       EXISTS (SELECT FROM pg_trigger WHERE tgrelid = prrelid AND tgname = 'shardwright_children') AS committed
FROM pg_publication JOIN pg_publication_rel ON prpubid = pg_publication.oid
JOIN pg_class ON pg_class.oid = prrelid JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE pubname = 'shardwright_references';
