/** How to shard an ordinary database. {@link Catalog} reads it, and the rest are pure functions. */
@NullMarked
package dev.shardwright.cli.advise;

import org.jspecify.annotations.NullMarked;
