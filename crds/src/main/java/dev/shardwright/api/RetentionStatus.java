package dev.shardwright.api;

/** What a retention policy would remove, and what it has. */
public record RetentionStatus(String policy) {}
