package dev.shardwright.cli.advise;

import dev.shardwright.cli.advise.Database.Column;
import dev.shardwright.cli.advise.Database.ForeignKey;
import dev.shardwright.cli.advise.Database.Table;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table's place in a colocation group.
 *
 * @param root the id of the group's first table
 * @param type what the whole group's keys are, or become
 * @param via the foreign key that brought it in, if one did
 */
record Member(
        Table table,
        String key,
        String root,
        String type,
        @Nullable ForeignKey via) {
    boolean leads() {
        return table.id().equals(root);
    }

    /** Nothing, if the key has to be added. */
    Optional<Column> column() {
        return table.column(key);
    }
}
