/** What the rules ask of each colocation group: the bounds of its shard groups, and their pools. */
@NullMarked
package dev.shardwright.operator.sharding;

import org.jspecify.annotations.NullMarked;
