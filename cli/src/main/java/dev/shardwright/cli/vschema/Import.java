package dev.shardwright.cli.vschema;

import dev.shardwright.api.Limits;
import dev.shardwright.cli.manifest.Manifest;
import dev.shardwright.cli.manifest.ResourceNames;
import dev.shardwright.cli.vschema.VSchema.Keyspace;
import dev.shardwright.cli.vschema.VSchema.Table;
import dev.shardwright.cli.vschema.VSchema.Use;
import dev.shardwright.cli.vschema.VSchema.Vindex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Turns a VSchema into manifests, and a note for everything that they do not say. */
public final class Import {
    private static final Set<String> HASHES = Set.of("hash", "xxhash", "binary_md5", "reverse_bits");

    /**
     * What an import prints.
     *
     * @param notes what has no equivalent, or has to be checked
     */
    public record Result(List<Manifest> manifests, List<String> notes) {}

    private final VSchema vschema;
    private final String schema;
    private final int shards;
    private final ResourceNames names = new ResourceNames();
    private final List<Manifest> manifests = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    /** The first table on each vindex, by keyspace and vindex. */
    private final Map<List<String>, String> leaders = new HashMap<>();

    private Import(VSchema vschema, String schema, int shards) {
        this.vschema = vschema;
        this.schema = schema;
        this.shards = shards;
    }

    /**
     * Reads one keyspace, or several.
     *
     * @param schema where the tables are. Of several keyspaces, each has a schema of its own name instead.
     * @throws IllegalArgumentException if it is not a VSchema
     */
    public static Result of(JsonNode json, String schema, int shards) {
        var work = new Import(VSchema.parse(json), schema, shards);
        work.vschema.keyspaces().forEach(work::keyspace);
        work.vschema.unread().forEach(setting -> work.notes.add(setting + " has no equivalent."));
        if (work.leaders.size() * shards > Limits.SHARD_DATABASES) {
            work.notes.add(
                    "The Postgres engine takes " + Limits.SHARD_DATABASES + " shards in all: lower --shards for it.");
        }
        return new Result(work.manifests, work.notes);
    }

    private void keyspace(Keyspace keyspace) {
        keyspace.tables().forEach(table -> table(keyspace, table));
        for (Vindex vindex : keyspace.vindexes()) {
            if (keyspace.tables().stream()
                    .flatMap(table -> table.uses().stream())
                    .noneMatch(use -> use.vindex().equals(vindex))) {
                notes.add("The vindex " + label(keyspace, vindex.name()) + " is left out: no table uses it.");
            }
        }
    }

    private void table(Keyspace keyspace, Table table) {
        String label = label(keyspace, table.name());
        String leftOut = whyLeftOut(keyspace, table);
        if (leftOut.isEmpty() && table.type().isEmpty()) {
            distribute(keyspace, table);
        } else {
            if (leftOut.isEmpty()) {
                manifests.add(new Manifest(
                        Manifest.REFERENCE, names.of(label), Map.of("table", target(keyspace, table)), List.of()));
            } else {
                notes.add(label + " gets no resource: " + leftOut + ".");
            }
            if (!table.autoIncrement().isEmpty()) {
                notes.add(label + "." + table.autoIncrement() + " loses the sequence " + table.sequence()
                        + ": make it an identity column.");
            }
            if (!holdsLookup(keyspace, table)) {
                table.uses()
                        .forEach(use -> notes.add(
                                label + " loses the vindex " + use.vindex().name() + ": it is not distributed."));
            }
        }
        if (!table.source().isEmpty()) {
            notes.add(label + " is no longer copied from " + table.source()
                    + ": load its rows, and write to it directly.");
        }
    }

    private String whyLeftOut(Keyspace keyspace, Table table) {
        if (table.type().equals("sequence")) {
            return "it is a sequence, and snowflakeId needs no table";
        }
        if (holdsLookup(keyspace, table)) {
            return "it holds a lookup vindex, and a GlobalIndex keeps its own entries";
        }
        if (table.type().equals("reference")) {
            return "";
        }
        if (!table.pinned().isEmpty()) {
            return "it is pinned to keyspace id " + table.pinned() + ", and stays on the coordinator instead";
        }
        return keyspace.sharded() ? "" : "its keyspace is not sharded, so it stays on the coordinator";
    }

    /** A lookup without an owner reads a table that the application writes, so that table is kept. */
    private boolean holdsLookup(Keyspace keyspace, Table table) {
        return vschema.keyspaces().stream()
                .anyMatch(other -> other.vindexes().stream()
                        .filter(vindex ->
                                !vindex.owner().isEmpty() && !vindex.owner().equals(table.name()))
                        .map(Vindex::table)
                        .anyMatch(held -> held.equals(keyspace.name() + "." + table.name())
                                || (other.name().equals(keyspace.name()) && held.equals(table.name()))
                                || (keyspace.name().isEmpty() && held.endsWith("." + table.name()))));
    }

    private void distribute(Keyspace keyspace, Table table) {
        String label = label(keyspace, table.name());
        String name = names.of(label);
        Use primary = table.uses().getFirst();
        String key = primary.columns().getFirst();
        var spec = new LinkedHashMap<String, Object>();
        spec.put("table", target(keyspace, table));
        spec.put("shardKey", spell(key));
        String leader =
                leaders.putIfAbsent(List.of(keyspace.name(), primary.vindex().name()), name);
        var comments = new ArrayList<String>();
        if (leader == null) {
            spec.put("shards", shards);
        } else {
            spec.put("colocateWith", leader);
            comments.add(
                    "On the vindex " + primary.vindex().name() + ", as " + leader + " is. The two keys need one type.");
        }
        if (!table.autoIncrement().isEmpty()) {
            spec.put("snowflakeId", spell(table.autoIncrement()));
            notes.add(label + "." + table.autoIncrement() + " takes Snowflake ids in place of the sequence "
                    + table.sequence() + ": make it a bigint that is not an identity.");
        }
        manifests.add(new Manifest(Manifest.DISTRIBUTED, name, spec, comments));
        notePrimary(label, primary);
        Set<String> served = new HashSet<>(Set.of(key.toLowerCase(Locale.ROOT)));
        table.uses().stream().skip(1).forEach(use -> secondary(label, name, use, served));
    }

    private void notePrimary(String label, Use use) {
        Vindex vindex = use.vindex();
        String hashed = label + " is sharded by a hash of " + use.columns().getFirst();
        if (use.columns().size() > 1) {
            notes.add(hashed + " alone: its vindex " + vindex.name() + " (" + vindex.type() + ") has the columns "
                    + String.join(", ", use.columns()) + ", and a shard key is one column.");
        } else if (vindex.lookup()) {
            notes.add(hashed + ": its rows no longer follow those that the lookup " + vindex.name()
                    + " finds. To keep them together, add that table's shard key to this one.");
        } else if (vindex.type().startsWith("unicode_loose")) {
            notes.add(hashed + ", in which case and accents count. In " + vindex.type()
                    + " they did not: normalise the keys.");
        } else if (!HASHES.contains(vindex.type())) {
            notes.add(
                    hashed + ", not as " + vindex.type() + " placed it. The Postgres engine also has Range and List.");
        }
    }

    private void secondary(String label, String resource, Use use, Set<String> served) {
        Vindex vindex = use.vindex();
        String column = use.columns().getFirst();
        String subject = "The vindex " + vindex.name() + " on " + label + " (" + String.join(", ", use.columns()) + ")";
        if (!vindex.lookup()) {
            notes.add(subject
                    + " is left out: only the shard key computes a shard. Add a GlobalIndex to find rows by it.");
            return;
        }
        if (served.add(column.toLowerCase(Locale.ROOT))) {
            var spec = new LinkedHashMap<String, Object>();
            spec.put("distributedTable", resource);
            spec.put("column", spell(column));
            manifests.add(new Manifest(
                    Manifest.INDEX,
                    names.of(resource + "-" + column),
                    spec,
                    List.of("For the vindex " + vindex.name() + ". The column has to be an integer, text or uuid.")));
            if (use.columns().size() > 1) {
                notes.add(subject + " is indexed by " + column + " alone: a GlobalIndex has one column.");
            }
        } else {
            notes.add(
                    subject + " gets no GlobalIndex of its own: " + column + " is the shard key, or has one already.");
        }
        if (vindex.type().contains("unique")) {
            notes.add(subject + " loses its uniqueness: a GlobalIndex enforces none.");
        }
        if (vindex.type().contains("unicodeloose")) {
            notes.add(subject + " ignored case and accents, and a GlobalIndex does not.");
        }
    }

    private String label(Keyspace keyspace, String name) {
        return vschema.keyspaces().size() > 1 ? keyspace.name() + "." + name : name;
    }

    private String target(Keyspace keyspace, Table table) {
        return spell(vschema.keyspaces().size() > 1 ? keyspace.name() : schema) + "." + spell(table.name());
    }

    /** Without quotes, a name matches whether or not the migration from MySQL folded its case. */
    private static String spell(String name) {
        return name.matches("\\w+") ? name : '"' + name.replace("\"", "\"\"") + '"';
    }
}
