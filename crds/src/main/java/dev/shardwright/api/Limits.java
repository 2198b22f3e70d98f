package dev.shardwright.api;

/** The largest inputs that Shardwright takes. Anything beyond them is refused. */
public final class Limits {
    public static final int WORKERS = 256;
    public static final int POOLS = 32;
    public static final int SHARDS_PER_TABLE = 4096;
    /** On the Postgres engine, where each is a database with a replication slot of its own. */
    public static final int SHARD_DATABASES = 1024;

    /** Of a Split or a Merge. More follow in the next plan. */
    public static final int PARTS_PER_STEP = 16;

    public static final int TENANT_KEYS = 1000;
    public static final int TABLES = 2000;
    public static final int CONCURRENT_MOVES = 16;
    public static final int STEPS_PER_PLAN = 500;

    /** Of each node. */
    public static final int STANDBYS = 9;

    private Limits() {}
}
