package dev.shardwright.cli.advise;

import dev.shardwright.api.Bytes;
import dev.shardwright.api.Limits;
import dev.shardwright.api.ShardClusterSpec.EngineName;
import dev.shardwright.cli.advise.Database.Column;
import dev.shardwright.cli.advise.Database.ForeignKey;
import dev.shardwright.cli.advise.Database.Table;
import dev.shardwright.cli.manifest.Manifest;
import dev.shardwright.cli.manifest.ResourceNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Decides how each table is spread, and what has to change first. */
public final class Advisor {
    private static final double SKEWED = 0.1;

    private Advisor() {}

    /**
     * What the user asks for.
     *
     * @param keys shard keys that the user has chosen, as TABLE.COLUMN
     */
    public record Options(EngineName engine, int shards, long referenceBytes, List<String> keys) {
        boolean canCopy(Table table) {
            return table.bytes() <= referenceBytes && table.partitionLevels() == 0;
        }
    }

    public record Advice(List<Manifest> manifests, List<String> statements, List<String> notes) {
        /** One transaction. Deferred checks would otherwise be pending when a table that was filled is altered. */
        public String script() {
            return "BEGIN;\nSET LOCAL lock_timeout = '5s';\nSET CONSTRAINTS ALL IMMEDIATE;\n"
                    + String.join("\n", statements) + "\nCOMMIT;\n";
        }
    }

    /**
     * Gives the same advice for the same database.
     *
     * @throws IllegalArgumentException if a chosen key is not one that a table can have
     */
    public static Advice advise(Database database, Options options) {
        boolean citus = options.engine() == EngineName.Citus;
        var notes = new ArrayList<String>();
        var usable = new ArrayList<Table>();
        for (Table table : database.tables()) {
            if (!table.ordinary()) {
                notes.add(leftOut(table, "it uses inheritance, foreign partitions or storage other than a heap"));
            } else if (citus && table.partitionLevels() > 1) {
                notes.add(leftOut(table, "Citus takes only one level of partitions"));
            } else {
                usable.add(table);
            }
        }
        Map<String, Member> members = Grouping.of(usable, database.foreignKeys(), options);
        var references = new ArrayList<Table>();
        for (Table table : usable.stream()
                .filter(other -> !members.containsKey(other.id()))
                .toList()) {
            if (options.canCopy(table)) {
                references.add(table);
            } else {
                notes.add(leftOut(
                        table,
                        "it cannot be a reference table, and has no integer, text or uuid column without NULLs"));
            }
        }
        var migration = new Migration(members, references, database.foreignKeys(), citus);
        notes.addAll(migration.notes);
        if (usable.stream().anyMatch(table -> !table.owner().equals("app"))) {
            notes.add(
                    "To do: the role app has to own the tables in the cluster. Restore them as app, with pg_restore --no-owner.");
        }
        if (members.size() + references.size() > Limits.TABLES) {
            notes.add("To do: a cluster takes " + Limits.TABLES
                    + " tables. Divide these between clusters, with --schema.");
        }
        return new Advice(manifests(members, references, options), migration.statements, notes);
    }

    private static String leftOut(Table table, String reason) {
        return "Left out: " + table.id() + " stays on the coordinator, since " + reason + ".";
    }

    private static List<Manifest> manifests(Map<String, Member> members, List<Table> references, Options options) {
        int groups = (int) members.values().stream().filter(Member::leads).count();
        int shards = options.engine() == EngineName.Citus
                ? options.shards()
                : Math.min(options.shards(), Limits.SHARD_DATABASES / Math.max(1, groups));
        var names = new ResourceNames();
        var resources = new HashMap<String, String>();
        var manifests = new ArrayList<Manifest>();
        for (Member member : members.values()) {
            String name = names.of(label(member.table()));
            resources.put(member.table().id(), name);
            var spec = new LinkedHashMap<String, Object>();
            spec.put("table", exact(member.table()));
            spec.put("shardKey", exact(member.key()));
            List<String> comments = evidence(member);
            if (member.leads()) {
                spec.put("shards", shards);
                if (shards < options.shards()) {
                    comments.add("It has " + shards + " shards, since a cluster takes " + Limits.SHARD_DATABASES
                            + " in all.");
                }
            } else {
                spec.put("colocateWith", Objects.requireNonNull(resources.get(member.root())));
            }
            manifests.add(new Manifest(Manifest.DISTRIBUTED, name, spec, comments));
        }
        for (Table table : references) {
            manifests.add(new Manifest(
                    Manifest.REFERENCE,
                    names.of(label(table)),
                    Map.of("table", exact(table)),
                    List.of(Bytes.format(table.bytes())
                            + ", and no shard key reaches it. Every write to it is copied everywhere.")));
        }
        return manifests;
    }

    private static List<String> evidence(Member member) {
        ForeignKey via = member.via();
        var lines = new ArrayList<String>();
        lines.add(Bytes.format(member.table().bytes()) + ". "
                + (via != null
                        ? "Its rows follow those of " + via.to().table() + ", by " + via.name() + "."
                        : member.leads()
                                ? "It leads a colocation group."
                                : "It has the group's key by name, with no foreign key."));
        member.column().map(Column::values).ifPresent(values -> {
            lines.add(member.key() + " has about " + Math.round(values.distinct()) + " values"
                    + (member.leads() && values.distinct() < Grouping.FEW_VALUES
                            ? ", which is few: shards will be uneven."
                            : "."));
            if (values.topShare() >= SKEWED) {
                lines.add("Skewed: one value has " + Math.round(100 * values.topShare())
                        + "% of the rows, which one shard has to hold.");
            }
        });
        return lines;
    }

    private static String label(Table table) {
        return table.schema().equals("public") ? table.name() : table.schema() + "-" + table.name();
    }

    private static String exact(Table table) {
        return exact(table.schema()) + "." + exact(table.name());
    }

    private static String exact(String name) {
        return name.matches("[a-z_][a-z0-9_]*") ? name : Sql.name(name);
    }
}
