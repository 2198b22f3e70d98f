/** Global indexes: their catalog, their backfill, and the relay from the outboxes. */
@NullMarked
package dev.shardwright.operator.engine.index;

import org.jspecify.annotations.NullMarked;
