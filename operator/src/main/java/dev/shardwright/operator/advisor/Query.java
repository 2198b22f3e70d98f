package dev.shardwright.operator.advisor;

import static java.util.stream.Collectors.groupingBy;

import dev.shardwright.api.DistributedTableSpec.Strategy;
import dev.shardwright.operator.engine.QueryShape;
import dev.shardwright.operator.engine.QueryShape.Comparison;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How a statement picks one table's rows. Statements that do so alike count as one.
 *
 * @param equal the columns that it compares with given values
 * @param ranged the columns that it bounds
 * @param joined the columns by which another table's rows may lead to this one's
 * @param keyed whether it may name shard keys, and so spare some shards
 */
record Query(List<String> equal, List<String> ranged, List<String> joined, boolean keyed, boolean summarizes) {

    /** Finds the distributed tables in statements. */
    record Resolver(Map<String, List<Subject>> byName) {
        static Resolver of(List<Subject> subjects) {
            return new Resolver(subjects.stream()
                    .collect(groupingBy(subject -> subject.table().name())));
        }

        /** By table id. */
        Map<String, Query> queries(QueryShape shape) {
            var tables = new LinkedHashMap<String, Subject>();
            for (QueryShape.Source source : shape.sources()) {
                List<Subject> matches = byName.getOrDefault(source.name(), List.of()).stream()
                        .filter(subject -> source.schema() == null
                                || subject.table().schema().equals(source.schema()))
                        .toList();
                // The statement's search_path is not on record.
                if (matches.size() == 1) {
                    tables.put(source.alias(), matches.getFirst());
                }
            }
            boolean others = tables.size() < shape.sources().size();
            boolean keyed = tables.entrySet().stream()
                    .anyMatch(table -> keyed(shape, table.getKey(), table.getValue(), others));
            var queries = new HashMap<String, Query>();
            tables.forEach((alias, subject) -> queries.put(
                    subject.id(),
                    new Query(
                            columns(shape, alias, subject, Comparison.Equality).toList(),
                            columns(shape, alias, subject, Comparison.Range).toList(),
                            columns(shape, alias, subject, Comparison.Join).toList(),
                            keyed,
                            shape.summarizes())));
            return queries;
        }

        private static boolean keyed(QueryShape shape, String alias, Subject subject, boolean others) {
            return Stream.of(Comparison.values())
                    .filter(comparison -> switch (comparison) {
                        case Equality, Other -> true;
                        case Range -> !subject.spreadBy(Strategy.Hash);
                        // The key may come from a table that we know nothing of.
                        case Join -> others;
                    })
                    .flatMap(comparison -> columns(shape, alias, subject, comparison))
                    .anyMatch(subject.shardKey()::equals);
        }

        private static Stream<String> columns(QueryShape shape, String alias, Subject subject, Comparison comparison) {
            return shape.filters().stream()
                    .filter(filter -> filter.comparison() == comparison
                            && (filter.alias() == null || alias.equals(filter.alias()))
                            && subject.table().column(filter.column()).isPresent())
                    .map(QueryShape.Filter::column)
                    .distinct()
                    .sorted();
        }
    }

    List<String> columns() {
        return Stream.of(equal, ranged, joined).flatMap(List::stream).distinct().toList();
    }
}
