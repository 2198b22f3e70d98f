package dev.shardwright.operator.engine;

/**
 * A value of a shard key, as the database reads it.
 *
 * @param text the one spelling that the catalog uses
 * @param point its hash, unsigned on Postgres; or, for Range, its rank among the values that were asked about with it
 */
public record Key(String text, long point) {}
