package dev.shardwright.cli.advise;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the catalogs and statistics say. An id, a relation and an index are qualified SQL names; other names are raw. */
public record Database(List<Table> tables, List<ForeignKey> foreignKeys) {

    /** The tables of these schemas, or of all, and those that foreign keys tie to them: neither can go alone. */
    Database within(List<String> schemas) {
        Set<String> ids = new HashSet<>();
        tables.stream()
                .filter(table -> schemas.isEmpty() || schemas.contains(table.schema()))
                .forEach(table -> ids.add(table.id()));
        for (int before = 0; before < ids.size(); ) {
            before = ids.size();
            for (ForeignKey key : foreignKeys) {
                if (ids.contains(key.from().table()) || ids.contains(key.to().table())) {
                    ids.add(key.from().table());
                    ids.add(key.to().table());
                }
            }
        }
        return new Database(
                tables.stream().filter(table -> ids.contains(table.id())).toList(),
                foreignKeys.stream()
                        .filter(key -> ids.contains(key.from().table()))
                        .toList());
    }

    /**
     * A table, with its partitions.
     *
     * @param ordinary false for inheritance, and for rows that are not in a heap of this database
     * @param identified whether it has a replica identity
     */
    public record Table(
            String id,
            String schema,
            String name,
            String owner,
            boolean ordinary,
            int partitionLevels,
            boolean unlogged,
            boolean identified,
            long bytes,
            long pages,
            List<Column> columns,
            List<UniqueKey> uniqueKeys,
            List<Trigger> triggers) {

        Optional<Column> column(String wanted) {
            return columns.stream()
                    .filter(column -> column.name().equals(wanted))
                    .findFirst();
        }

        Optional<UniqueKey> primaryKey() {
            return uniqueKeys.stream().filter(key -> key.kind() == Kind.Primary).findFirst();
        }

        /** The wanted name for a new column, or one like it that is not taken. */
        String freeName(String wanted) {
            String stem = wanted.replaceFirst("(?s)^(\\p{ASCII}{58}|(?=.*\\P{ASCII}).{14}).+", "$1");
            String free = stem;
            for (int attempt = 2; column(free).isPresent(); attempt++) {
                free = stem + "_" + attempt;
            }
            return free;
        }

        Table with(List<Column> measured) {
            return new Table(
                    id,
                    schema,
                    name,
                    owner,
                    ordinary,
                    partitionLevels,
                    unlogged,
                    identified,
                    bytes,
                    pages,
                    measured,
                    uniqueKeys,
                    triggers);
        }
    }

    /**
     * A column, with its statistics if any are known.
     *
     * @param type with its collation, and without a length: what colocated keys have to share
     */
    public record Column(
            String name,
            String type,
            boolean notNull,
            boolean generated,
            boolean fixedType,
            @Nullable Values values) {

        /** Types of one family convert to each other. It is empty for those that not both engines hash. */
        String family() {
            return switch (type.replace(" COLLATE \"C\"", "")) {
                case "smallint", "integer", "bigint" -> "integer";
                case "text", "character varying" -> "text";
                case "uuid" -> "uuid";
                default -> "";
            };
        }

        boolean filled() {
            return notNull || (values != null && values.nullShare() == 0);
        }

        boolean canBeKey() {
            return !generated && !family().isEmpty() && filled();
        }
    }

    /**
     * How a column's values are spread.
     *
     * @param topShare the share of the rows that have the commonest value
     */
    public record Values(double distinct, double nullShare, double topShare) {}

    public enum Kind {
        Primary,
        Unique,
        Exclusion,
        Index
    }

    /**
     * A constraint or index that compares rows with each other.
     *
     * @param views those that rely on it, by grouping on it
     */
    public record UniqueKey(
            String name,
            String index,
            String relation,
            Kind kind,
            List<String> columns,
            String definition,
            boolean immediate,
            boolean replicaIdentity,
            List<String> views) {}

    public record Trigger(String name, String relation, boolean enabled) {}

    /**
     * One side of a foreign key.
     *
     * @param relation the table, or one of its partitions
     */
    public record End(String table, String relation, List<String> columns) {}

    /**
     * A foreign key, as it was declared.
     *
     * @param cleared the columns that its ON DELETE action changes
     */
    public record ForeignKey(
            String name,
            End from,
            End to,
            Action onUpdate,
            Action onDelete,
            List<String> cleared,
            boolean matchFull,
            String timing,
            boolean validated) {}

    public enum Action {
        @JsonProperty("a")
        NO_ACTION,
        @JsonProperty("r")
        RESTRICT,
        @JsonProperty("c")
        CASCADE,
        @JsonProperty("n")
        SET_NULL,
        @JsonProperty("d")
        SET_DEFAULT;

        String sql() {
            return name().replace('_', ' ');
        }
    }
}
