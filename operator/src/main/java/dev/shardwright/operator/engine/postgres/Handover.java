package dev.shardwright.operator.engine.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.shardwright.operator.engine.Batch;
import dev.shardwright.operator.engine.Busy;
import dev.shardwright.operator.engine.Connections;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.engine.Parallel;
import dev.shardwright.operator.engine.Sql;
import dev.shardwright.operator.engine.postgres.Distribution.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/** The part of a distribution for which the coordinator's tables are locked: their rows go out, and views replace them. */
record Handover(Connections connections, Handle catalog, Batch batch, List<Member> members) {
    /** How many shards load at once, each through a connection of its own. */
    private static final int WAVE = 32;

    /** A sequence that a distributed table draws from. */
    public record Sequence(String name, String table) {}

    void run(long byteLimit, String session) {
        members.stream().filter(Member::found).forEach(this::adopt);
        List<String> local = Sql.strings(
                catalog,
                "SELECT name FROM unnest(?::text[]) name WHERE to_regclass(name) IS NOT NULL",
                Sql.array(batch.tables()));
        List<Member> replaced =
                members.stream().filter(member -> local.contains(member.name())).toList();
        Map<String, String> definitions = Upkeep.definitions(catalog, local);
        var dumps = new HashMap<Long, SchemaDump>();
        Map<Long, List<Member>> carried =
                members.stream().filter(member -> !member.found()).collect(groupingBy(Member::colocationGroup));
        try (Handle source = connections.asApplication(session)) {
            // Before the lock, which pg_dump would wait for.
            carried.forEach((group, tables) -> dumps.put(
                    group,
                    new SchemaDump(
                            connections, connections.coordinator(), Connections.DATABASE, catalog, names(tables))));
            // Once before the locks, so that a shard which is behind keeps nobody waiting.
            awaitReferences("30s");
            begin(source, local, byteLimit);
            if (!definitions.equals(Upkeep.definitions(source, local))) {
                throw new Busy("the schema changed meanwhile");
            }
            List<Sequence> sequences = sequences(source, replaced);
            // What depends on the tables and cannot follow them should stop us before the rows are copied.
            source.execute("SAVEPOINT rehearsal");
            replace(source, replaced, sequences);
            source.execute("ROLLBACK TO rehearsal");

            replaced.forEach(
                    member -> Sql.verbatim(source, "ALTER TABLE " + member.name() + " NO FORCE ROW LEVEL SECURITY"));
            replaced.stream().filter(Member::found).forEach(member -> requireEmpty(source, member));
            awaitReferences("3s");
            carried.forEach((group, tables) -> {
                List<Shard> shards = Shard.of(catalog, group);
                for (int first = 0; first < shards.size(); first += WAVE) {
                    load(
                            source,
                            requireNonNull(dumps.get(group)),
                            tables,
                            shards.subList(first, Math.min(shards.size(), first + WAVE)),
                            sequences);
                }
            });
            replace(source, replaced, sequences);
            source.execute("COMMIT");
        } finally {
            dumps.values().forEach(SchemaDump::close);
        }
    }

    private void awaitReferences(String timeout) {
        if (!batch.referenced().isEmpty() || members.size() < batch.layouts().size()) {
            catalog.execute("SELECT shardwright.await_references(?::interval)", timeout);
        }
    }

    private void begin(Handle source, List<String> local, long byteLimit) {
        Sql.verbatim(source, "BEGIN; SET LOCAL client_connection_check_interval = '1s'; SET LOCAL row_security = off");
        if (!local.isEmpty()) {
            Sql.verbatim(source, "LOCK TABLE " + String.join(", ", local) + " IN ACCESS EXCLUSIVE MODE");
        }
        // A row that is deleted there now would reach the shards while they check their foreign keys.
        batch.referenced().forEach(table -> Sql.verbatim(source, "LOCK TABLE " + table + " IN SHARE MODE"));
        batch.requireSmallerThan(byteLimit, PostgresTables.DESCRIBER.describe(source, batch.names()));
        catalog.execute(
                "UPDATE shardwright.distribution SET transaction_id = ?::xid8",
                Sql.value(source, String.class, "SELECT pg_current_xact_id()"));
    }

    /** Proves that each row is on the right shard, while the table takes writes. */
    private void adopt(Member member) {
        Parallel.forEach(Shard.of(catalog, member.colocationGroup()), shard -> {
            try (Handle handle = new ShardDatabases(connections).asApplication(shard)) {
                handle.execute("SET lock_timeout = '1s'");
                Sql.verbatim(handle, addCheck(member) + " NOT VALID");
                Sql.verbatim(handle, "ALTER TABLE " + member.name() + " VALIDATE CONSTRAINT shardwright_shard");
            } catch (JdbiException e) {
                throw Failure.of(e).sqlState().equals("23514")
                        ? new IllegalStateException(member.name() + " has a row on " + shard.name()
                                + " whose key belongs elsewhere: move it to the shard that shardwright.shard_for names")
                        : e;
            }
        });
    }

    private static void requireEmpty(Handle source, Member member) {
        if (!Sql.verbatimValue(source, "SELECT 1 FROM " + member.name() + " LIMIT 1")
                .isEmpty()) {
            throw new IllegalStateException(
                    member.name() + " is on its shards, but has rows on the coordinator too: drop one of the two");
        }
    }

    private List<Sequence> sequences(Handle source, List<Member> tables) {
        List<Sequence> sequences = Sql.rows(source.select("""
                SELECT DISTINCT seqrelid::regclass::text AS name, root AS table
                FROM unnest(?::text[]) root, pg_sequence, LATERAL (SELECT root::regclass UNION SELECT relid FROM pg_partition_tree(root::regclass)) family (relid)
                WHERE seqrelid IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND refobjid = relid
                                   UNION ALL
                                   SELECT refobjid FROM pg_depend JOIN pg_attrdef ON classid = pg_attrdef.tableoid AND objid = oid
                                   WHERE adrelid = relid)""", Sql.array(names(tables))), Sequence.class);
        Map<String, Long> groups = tables.stream().collect(toMap(Member::name, Member::colocationGroup));
        var users = new HashMap<String, Long>();
        for (Sequence sequence : sequences) {
            Long group = groups.get(sequence.table());
            if (!users.computeIfAbsent(sequence.name(), _ -> group).equals(group)) {
                throw new IllegalStateException(
                        "tables that are not colocated share the sequence " + sequence.name() + ": give each its own");
            }
            // This changes nothing, and is the way to lock a sequence.
            Sql.verbatim(source, "ALTER SEQUENCE " + sequence.name() + " OWNER TO app");
        }
        return sequences;
    }

    private void load(
            Handle source, SchemaDump dump, List<Member> tables, List<Shard> shards, List<Sequence> sequences) {
        var databases = new ShardDatabases(connections);
        var handles = new ConcurrentHashMap<Shard, Handle>();
        try {
            List<SchemaDump.Restore> restores = Parallel.map(shards, shard -> {
                Handle handle = handles.computeIfAbsent(shard, databases::asApplication);
                SchemaDump.Restore restore = dump.missingFrom(handle);
                restore.prepare(databases, shard, handle);
                Sql.verbatim(handle, "BEGIN; SET client_connection_check_interval = '1s';" + restore.beforeRows());
                // From the start, so that PostgreSQL's own hash vouches for where each row was sent.
                tables.forEach(member -> Sql.verbatim(handle, addCheck(member)));
                return restore;
            });
            List<Handle> targets = shards.stream().map(handles::get).toList();
            for (Member member : tables) {
                Rows.where(source, "oid = ?::regclass", member.name())
                        .getFirst()
                        .deal(
                                source,
                                "shardwright.position_in_%d(%s)"
                                        .formatted(member.colocationGroup(), Sql.identifier(member.shardKey())),
                                shards.getFirst().position(),
                                targets);
            }
            String finish = finish(source, tables, sequences);
            Parallel.forEach(
                    IntStream.range(0, shards.size()).boxed().toList(),
                    n -> Sql.verbatim(targets.get(n), restores.get(n).afterRows() + finish));
        } finally {
            handles.values().forEach(Handle::close);
        }
    }

    private static String finish(Handle source, List<Member> tables, List<Sequence> sequences) {
        var statements = new ArrayList<String>();
        sequences.stream()
                .filter(sequence -> names(tables).contains(sequence.table()))
                .map(Sequence::name)
                .distinct()
                .forEach(name -> statements.add(Sql.verbatimValue(source, """
                        SELECT format('SELECT shardwright.skip_to(%%L, %%s)', s.tableoid::regclass, last_value + is_called::integer * seqincrement::numeric)
                        FROM %s s JOIN pg_sequence ON seqrelid = s.tableoid""".formatted(name))));
        statements.addAll(Sql.strings(source, """
                SELECT format('CREATE TRIGGER shardwright_pending BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s
                               EXECUTE FUNCTION shardwright.refuse_write(%1$L); ANALYZE %1$s', name)
                FROM unnest(?::text[]) name""", Sql.array(names(tables))));
        statements.add("COMMIT");
        return String.join(";\n", statements);
    }

    /** The coordinator's views of the old tables are pointed at the new ones. */
    private static void replace(Handle source, List<Member> tables, List<Sequence> sequences) {
        Object names = Sql.array(names(tables));
        List<String> oids = Sql.strings(source, "SELECT unnest(?::text[])::regclass::oid", names);
        List<String> views = Sql.strings(source, """
                SELECT format('CREATE OR REPLACE VIEW %s %s AS %s', oid::regclass,
                              'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(oid))
                FROM pg_class WHERE relkind = 'v' AND oid IN (
                    SELECT ev_class FROM pg_rewrite JOIN pg_depend ON classid = pg_rewrite.tableoid AND objid = pg_rewrite.oid
                    WHERE refclassid = 'pg_class'::regclass AND refobjid = ANY (?::text[]::regclass[]))""", names);
        Sql.generated(source, """
                SELECT format('ALTER TABLE %s RENAME TO %I', oid::regclass, ('old ' || relname)::name)
                FROM pg_class WHERE oid = ANY (?::text[]::regclass[])""", names);
        source.execute("SELECT shardwright.commit_distribution()");
        views.forEach(view -> Sql.verbatim(source, view));
        Sql.generated(
                source,
                "SELECT 'DROP TABLE ' || string_agg(id::oid::regclass::text, ', ') FROM unnest(?::text[]) id HAVING count(*) > 0",
                Sql.array(oids));
        // Whoever drew from it here would repeat the shards' values.
        sequences.forEach(sequence -> Sql.verbatim(source, "DROP SEQUENCE IF EXISTS " + sequence.name()));
    }

    private static String addCheck(Member member) {
        return "ALTER TABLE %s ADD CONSTRAINT shardwright_shard CHECK (shardwright.holds(%s))"
                .formatted(member.name(), Sql.identifier(member.shardKey()));
    }

    private static List<String> names(List<Member> tables) {
        return tables.stream().map(Member::name).toList();
    }
}
