package dev.shardwright.cli.advise;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shardwright.cli.advise.Database.Column;
import dev.shardwright.cli.advise.Database.Table;
import dev.shardwright.cli.advise.Database.Values;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.json.JsonMapper;

/** Reads a database, in read-only transactions that neither wait nor run for long. */
public final class Catalog {
    private static final int SAMPLE_PAGES = 100;
    /** No privilege, a lock, and the statement timeout: advice is still possible without that table's sample. */
    private static final Set<String> SKIPPED = Set.of("42501", "55P03", "57014");

    private static final String BEGIN = """
            BEGIN READ ONLY;
            SET LOCAL statement_timeout = '60s';
            SET LOCAL lock_timeout = '2s';
            SET LOCAL idle_in_transaction_session_timeout = '60s';
            SET LOCAL search_path = '';
            SET LOCAL standard_conforming_strings = on;
            SET LOCAL row_security = off;
            SET LOCAL jit = off""";

    private Catalog() {}

    public static Database read(Connection connection, List<String> schemas, Consumer<String> warnings)
            throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            Database database = describe(statement).within(schemas);
            var tables = new ArrayList<Table>();
            for (Table table : database.tables()) {
                tables.add(measure(statement, table, warnings));
            }
            return new Database(tables, database.foreignKeys());
        }
    }

    private static Database describe(Statement statement) throws SQLException {
        statement.execute(BEGIN);
        try (InputStream query = requireNonNull(Catalog.class.getResourceAsStream("catalog.sql"));
                ResultSet rows = statement.executeQuery(new String(query.readAllBytes(), UTF_8))) {
            rows.next();
            Database database =
                    JsonMapper.builderWithJackson2Defaults().build().readValue(rows.getString(1), Database.class);
            statement.execute("ROLLBACK");
            return database;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each sample has a transaction of its own, so that no lock is held for longer than one of them takes. */
    private static Table measure(Statement statement, Table table, Consumer<String> warnings) throws SQLException {
        List<Column> unknown = table.columns().stream()
                .filter(column -> column.values() == null && !column.family().isEmpty())
                .toList();
        if (unknown.isEmpty() || table.pages() == 0 || !table.ordinary()) {
            return table;
        }
        statement.execute(BEGIN);
        Table measured = table;
        try {
            measured = sample(statement, table, unknown);
        } catch (SQLException e) {
            if (e.getSQLState() == null || !SKIPPED.contains(e.getSQLState())) {
                throw e;
            }
            warnings.accept(
                    table.id() + " has no statistics and could not be sampled, so only its keys and size count: "
                            + e.getMessage());
        }
        statement.execute("ROLLBACK");
        return measured;
    }

    private static Table sample(Statement statement, Table table, List<Column> columns) throws SQLException {
        double share = Math.min(1, (double) SAMPLE_PAGES / table.pages());
        // Hashes are enough to count by, and keep the values in the database.
        String query = "SELECT "
                + columns.stream()
                        .map(column -> "hashtext(" + Sql.name(column.name()) + "::text)")
                        .collect(joining(", "))
                + " FROM " + table.id() + " TABLESAMPLE SYSTEM (" + 100 * share + ") REPEATABLE (0)";
        List<Map<Integer, Integer>> counts = new ArrayList<>();
        columns.forEach(column -> counts.add(new HashMap<>()));
        int sampled = 0;
        try (ResultSet rows = statement.executeQuery(query)) {
            for (; rows.next(); sampled++) {
                for (int i = 0; i < columns.size(); i++) {
                    int hash = rows.getInt(i + 1);
                    if (!rows.wasNull()) {
                        counts.get(i).merge(hash, 1, Integer::sum);
                    }
                }
            }
        }
        var all = new ArrayList<>(table.columns());
        for (int i = 0; i < columns.size() && sampled > 0; i++) {
            Column column = columns.get(i);
            all.set(
                    all.indexOf(column),
                    new Column(
                            column.name(),
                            column.type(),
                            column.notNull(),
                            column.generated(),
                            column.fixedType(),
                            estimate(List.copyOf(counts.get(i).values()), sampled, share)));
        }
        return table.with(all);
    }

    /** By Haas and Stokes's estimator, as in ANALYZE. */
    private static Values estimate(List<Integer> counts, int sampled, double share) {
        double filled = counts.stream().mapToInt(count -> count).sum();
        long once = counts.stream().filter(count -> count == 1).count();
        int top = counts.stream().mapToInt(count -> count).max().orElse(0);
        return new Values(
                counts.isEmpty() ? 0 : filled * counts.size() / (filled - once + once * share),
                1 - filled / sampled,
                top > 1 ? (double) top / sampled : 0);
    }
}
