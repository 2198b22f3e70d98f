/** The tables and columns that the names in resources stand for. */
@NullMarked
package dev.shardwright.operator.claim;

import org.jspecify.annotations.NullMarked;
