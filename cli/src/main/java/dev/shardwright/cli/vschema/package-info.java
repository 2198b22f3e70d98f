/** From a Vitess VSchema to manifests, as pure functions. */
@NullMarked
package dev.shardwright.cli.vschema;

import org.jspecify.annotations.NullMarked;
