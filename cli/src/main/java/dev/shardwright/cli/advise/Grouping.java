package dev.shardwright.cli.advise;

import static java.util.stream.Collectors.groupingBy;

import dev.shardwright.api.Limits;
import dev.shardwright.cli.advise.Database.Column;
import dev.shardwright.cli.advise.Database.ForeignKey;
import dev.shardwright.cli.advise.Database.Table;
import dev.shardwright.cli.advise.Database.Values;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Chooses the colocation groups, greedily: each time, the key that spreads the most of what is left. */
final class Grouping {
    static final int FEW_VALUES = 1000;
    /** What a table weighs beyond its size, so that in an empty schema the key that reaches the most tables wins. */
    private static final long TABLE_BYTES = 1 << 16;

    private final Advisor.Options options;
    private final Map<String, Table> free = new LinkedHashMap<>();
    private final Map<String, List<ForeignKey>> incoming;
    private final Map<String, Member> placed = new LinkedHashMap<>();

    private Grouping(List<Table> tables, List<ForeignKey> keys, Advisor.Options options) {
        this.options = options;
        tables.forEach(table -> free.put(table.id(), table));
        incoming = keys.stream().collect(groupingBy(key -> key.to().table()));
    }

    /** The members by their tables' ids, each after the one that it takes its key from. */
    static Map<String, Member> of(List<Table> tables, List<ForeignKey> keys, Advisor.Options options) {
        var grouping = new Grouping(tables, keys, options);
        options.keys().forEach(grouping::placeChosen);
        while (grouping.placed.values().stream().filter(Member::leads).count() < Limits.SHARD_DATABASES) {
            // A database of only small tables is taken for a model of a larger one, and still gets one group.
            Optional<List<Member>> best =
                    grouping.best(grouping::tooLargeToCopy).or(() -> grouping.best(table -> grouping.placed.isEmpty()));
            if (best.isEmpty()) {
                break;
            }
            grouping.place(best.get().getFirst());
        }
        return grouping.placed;
    }

    private boolean tooLargeToCopy(Table table) {
        return !options.canCopy(table);
    }

    private void placeChosen(String wanted) {
        for (Table table : List.copyOf(free.values())) {
            for (Column column : table.columns()) {
                String name = table.name() + "." + column.name();
                if (column.canBeKey() && (wanted.equals(table.schema() + "." + name) || wanted.equals(name))) {
                    place(root(table, column));
                    return;
                }
            }
        }
        throw new IllegalArgumentException(
                "--key " + wanted
                        + " cannot be used: name TABLE.COLUMN, an integer, text or uuid column without NULLs, in a table that no earlier --key reaches");
    }

    private Optional<List<Member>> best(Predicate<Table> needed) {
        return free.values().stream()
                .flatMap(table -> table.columns().stream()
                        .filter(Column::canBeKey)
                        .map(column -> grow(List.of(root(table, column)))))
                .filter(group -> group.stream().map(Member::table).anyMatch(needed))
                .map(group -> Map.entry(score(group), group))
                .max(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue);
    }

    private static Member root(Table table, Column column) {
        return new Member(table, column.name(), table.id(), column.type(), null);
    }

    /** Takes in, too, the tables that have the key under its usual name but declare no foreign key for it. */
    private void place(Member root) {
        List<Member> group = grow(List.of(root));
        var seeds = new ArrayList<>(group);
        String usual = group.stream().skip(1).findFirst().orElse(root).key();
        for (Table table : free.values()) {
            if (usual.matches("(?s).+(_id|Id|ID)")
                    && group.stream().noneMatch(member -> member.table().id().equals(table.id()))) {
                table.column(usual)
                        .filter(column -> column.notNull() && fits(column, root))
                        .ifPresent(column -> seeds.add(new Member(table, usual, root.root(), root.type(), null)));
            }
        }
        for (Member member : grow(withEmptyChildren(grow(seeds)))) {
            placed.put(member.table().id(), member);
            free.remove(member.table().id());
        }
    }

    /**
     * An empty table cannot show whether its key is ever NULL. That earns a key nothing while keys compete, but once one
     * has won, NOT NULL costs less than losing the foreign key.
     */
    private List<Member> withEmptyChildren(List<Member> group) {
        Map<String, Member> all = new LinkedHashMap<>();
        group.forEach(member -> all.put(member.table().id(), member));
        for (Member parent : group) {
            for (ForeignKey key : incoming.getOrDefault(parent.table().id(), List.of())) {
                Table child = free.get(key.from().table());
                int position = key.to().columns().indexOf(parent.key());
                if (child != null
                        && child.pages() == 0
                        && position >= 0
                        && key.cleared().isEmpty()) {
                    child.column(key.from().columns().get(position))
                            .filter(column -> !column.generated() && converts(column, parent))
                            .ifPresent(column -> all.putIfAbsent(
                                    child.id(), new Member(child, column.name(), parent.root(), parent.type(), key)));
                }
            }
        }
        return List.copyOf(all.values());
    }

    /** Follows foreign keys down. A table that has the key already joins by it, before any has a column added. */
    private List<Member> grow(List<Member> seeds) {
        Map<String, Member> group = new LinkedHashMap<>();
        seeds.forEach(seed -> group.put(seed.table().id(), seed));
        for (List<Member> parents = seeds; !parents.isEmpty(); ) {
            List<Member> children = new ArrayList<>();
            for (Member parent : parents) {
                for (ForeignKey key : incoming.getOrDefault(parent.table().id(), List.of())) {
                    join(key, parent).ifPresent(children::add);
                }
            }
            children.sort(Comparator.comparing(child -> child.column().isEmpty()));
            parents = new ArrayList<>();
            for (Member child : children) {
                if (group.putIfAbsent(child.table().id(), child) == null) {
                    parents.add(child);
                }
            }
        }
        return List.copyOf(group.values());
    }

    /** A row can follow its parent only if it always has one. */
    private Optional<Member> join(ForeignKey key, Member parent) {
        Table child = free.get(key.from().table());
        if (child == null
                || !key.validated()
                || !key.cleared().isEmpty()
                || !key.from().relation().equals(child.id())
                || !key.to().relation().equals(parent.table().id())
                || !key.from().columns().stream()
                        .allMatch(name -> child.column(name).orElseThrow().filled())) {
            return Optional.empty();
        }
        int position = key.to().columns().indexOf(parent.key());
        Optional<String> name;
        if (position >= 0) {
            name = child.column(key.from().columns().get(position))
                    .filter(column -> fits(column, parent))
                    .map(Column::name);
        } else {
            String wanted = parent.key().equals("id") ? singular(parent.table().name()) + "_id" : parent.key();
            name = child.column(wanted)
                    .filter(column ->
                            fits(column, parent) && !key.from().columns().contains(wanted))
                    .map(Column::name)
                    .or(() -> Optional.of(child.freeName(wanted)));
        }
        return name.map(column -> new Member(child, column, parent.root(), parent.type(), key));
    }

    private static String singular(String table) {
        return table.replaceFirst("ies$", "y").replaceFirst("(?<=[^s])s$", "");
    }

    private static boolean fits(Column column, Member other) {
        return column.canBeKey() && converts(column, other);
    }

    private static boolean converts(Column column, Member other) {
        String family = new Column(other.key(), other.type(), true, false, false, null).family();
        return column.type().equals(other.type())
                || (!column.fixedType() && column.family().equals(family));
    }

    /** The bytes that the key spreads, discounted for skew, for columns to add, and for having few values. */
    private static double score(List<Member> group) {
        double bytes = 0;
        double skew = 0;
        for (Member member : group) {
            bytes += (member.table().bytes() + TABLE_BYTES) * (member.column().isPresent() ? 1 : 0.95);
            skew = Math.max(
                    skew,
                    member.column().map(Column::values).map(Values::topShare).orElse(0.0)
                            * Math.min(1, member.table().pages() / 10.0));
        }
        Member root = group.getFirst();
        double distinct =
                root.column().map(Column::values).map(Values::distinct).orElse(0.0);
        double spread = distinct == 0 ? 0.5 : distinct < 32 ? 0.1 : 0.5 + 0.5 * Math.min(1, distinct / FEW_VALUES);
        boolean primary = root.table()
                .primaryKey()
                .filter(key -> key.columns().contains(root.key()))
                .isPresent();
        return bytes * spread * (1 - skew) * (1 - skew) * (primary ? 1 : 0.5);
    }
}
