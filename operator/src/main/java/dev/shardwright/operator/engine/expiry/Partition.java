package dev.shardwright.operator.engine.expiry;

import java.time.LocalDateTime;

/**
 * A partition for a range of a {@link TimeColumn}.
 *
 * @param to the first value past it
 */
public record Partition(String schema, String name, LocalDateTime from, LocalDateTime to) {}
