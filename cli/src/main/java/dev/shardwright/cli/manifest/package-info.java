/** Resources to be written out for a person to read and apply. */
@NullMarked
package dev.shardwright.cli.manifest;

import org.jspecify.annotations.NullMarked;
