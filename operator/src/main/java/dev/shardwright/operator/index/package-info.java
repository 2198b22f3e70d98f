/** Reconciles GlobalIndexes. */
@NullMarked
package dev.shardwright.operator.index;

import org.jspecify.annotations.NullMarked;
