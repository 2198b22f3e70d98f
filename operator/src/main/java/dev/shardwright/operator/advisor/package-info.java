/** Finds what a person should know about how a table is sharded and used. */
@NullMarked
package dev.shardwright.operator.advisor;

import org.jspecify.annotations.NullMarked;
