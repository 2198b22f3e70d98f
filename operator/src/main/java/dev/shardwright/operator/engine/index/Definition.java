package dev.shardwright.operator.engine.index;

import dev.shardwright.operator.engine.Schema;
import dev.shardwright.operator.engine.Sql;

/**
 * What an index is of, and where its entries are. If any of this changes, it is another index.
 *
 * @param type the column's {@linkplain Schema.Column#family() family}, as keyType is the shard key's
 */
public record Definition(
        String table,
        long colocation,
        String column,
        String type,
        String shardKey,
        String keyType,
        String entries,
        long entriesColocation) {
    public static Definition of(Schema.Table table, Schema.Column column, Schema.Column key, Schema.Table entries) {
        return new Definition(
                table.id(),
                table.colocation(),
                column.name(),
                column.family(),
                key.name(),
                key.family(),
                entries.id(),
                entries.colocation());
    }

    /** The SQL that turns the shard key, which %s stands for, into the text that entries have. */
    String spelling() {
        return keyType.matches("date|timestamp.*") ? "shardwright.time_as_text(%s)" : "%s::text";
    }

    /** The same, for the column itself. */
    String keyAsText() {
        return spelling().formatted(Sql.identifier(shardKey));
    }
}
