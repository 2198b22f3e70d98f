/** Removes the rows that have outlived their table's retention policy. */
@NullMarked
package dev.shardwright.operator.retention;

import org.jspecify.annotations.NullMarked;
