package dev.shardwright.operator.engine;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a statement reads, and the columns by which it picks their rows. It keeps no literal.
 *
 * @param summarizes whether it may return far fewer rows than it picks
 */
public record QueryShape(List<Source> sources, List<Filter> filters, boolean summarizes) {

    /** A table, and what the statement calls it. */
    public record Source(@Nullable String schema, String name, String alias) {}

    public enum Comparison {
        /** With one value, or a list of them. */
        Equality,
        Range,
        /** With another column. */
        Join,
        /** Under OR or NOT, in a function, or with another operator. */
        Other
    }

    /** A column in a condition, with its table's alias if the statement gives one. */
    public record Filter(@Nullable String alias, String column, Comparison comparison) {}

    /** Empty for all but a SELECT, UPDATE or DELETE on plain tables: no advice is better than a guess. */
    public static Optional<QueryShape> of(String statement) {
        return QueryReader.read(statement);
    }
}
