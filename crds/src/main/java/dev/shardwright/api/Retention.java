package dev.shardwright.api;

/** How long a table keeps its rows. */
public record Retention(String column) {}
