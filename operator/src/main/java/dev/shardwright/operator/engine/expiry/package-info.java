/** The SQL for retention, which is the same on both engines. */
@NullMarked
package dev.shardwright.operator.engine.expiry;

import org.jspecify.annotations.NullMarked;
