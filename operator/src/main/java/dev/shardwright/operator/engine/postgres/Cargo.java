package dev.shardwright.operator.engine.postgres;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.shardwright.operator.engine.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Which rows of which tables each of a move's feeds carries. */
final class Cargo {
    private static final String TABLES = """
            oid >= 16384 AND relkind = 'r' AND relpersistence = 'p'
            AND (relnamespace <> 'shardwright'::regnamespace OR relname = 'applied')""";

    private final Move move;
    private final List<Rows> tables;
    /** An extension fills its own tables. If the application has added to one, the comparison refuses the move. */
    private final List<String> ofExtensions;
    /** By target's name and shard key. */
    private final Map<List<String>, String> filters = new HashMap<>();

    /** @param template a session on that source, which is frozen */
    Cargo(Handle catalog, Move move, Handle template) {
        this.move = move;
        this.tables = Rows.where(template, TABLES);
        this.ofExtensions = Sql.strings(
                template,
                "SELECT objid::regclass FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e'");
        if (move.filters()) {
            catalog.select(
                            """
                            SELECT target.name, key, shardwright.test(target, key || '::' || key_type)
                            FROM shardwright.move, unnest(targets) target, unnest(?::text[]) key, shardwright.colocation_group g
                            WHERE move.id = ? AND g.id = target.colocation_group""",
                            Sql.array(tables.stream()
                                    .flatMap(rows -> Stream.ofNullable(rows.shardKey()))
                                    .collect(toSet())),
                            move.id())
                    .map((row, context) -> Map.entry(List.of(row.getString(1), row.getString(2)), row.getString(3)))
                    .forEach(filter -> filters.put(filter.getKey(), filter.getValue()));
        }
    }

    /** The tables whose rows the sources share out among the targets. */
    List<Rows> divided() {
        return tables.stream()
                .filter(rows -> rows.shardKey() != null && !move.newKeys())
                .toList();
    }

    /** The tables of which every target gets the template's copy. */
    List<Rows> repeated() {
        return tables.stream().filter(rows -> rows.shardKey() == null).toList();
    }

    void copy(Move.Feed feed, Handle reader, Handle writer) {
        of(feed).filter(rows -> !ofExtensions.contains(rows.table()))
                .forEach(rows -> rows.copy(reader, filter(feed, rows), writer));
    }

    /** What follows FOR in the feed's publication. It names its tables, so that it can let go of them again. */
    String publication(Move.Feed feed) {

        return of(feed).map(rows -> ", ONLY " + rows.table()
                        + filter(feed, rows)
                                .map(test -> " WHERE (" + test + ")")
                                .orElse(""))
                .collect(joining("", "TABLE shardwright.marker", ""));
    }

    private Stream<Rows> of(Move.Feed feed) {
        return Stream.concat(divided().stream(), feed.whole() ? repeated().stream() : Stream.empty());
    }

    private Optional<String> filter(Move.Feed feed, Rows rows) {
        return Optional.ofNullable(rows.shardKey())
                .map(key -> filters.get(List.of(feed.to().name(), key)));
    }
}
