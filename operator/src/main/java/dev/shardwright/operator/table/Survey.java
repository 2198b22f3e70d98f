package dev.shardwright.operator.table;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.DistributedTable;
import dev.shardwright.api.GlobalIndex;
import dev.shardwright.api.ReferenceTable;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.TableResource;
import dev.shardwright.operator.claim.Claim;
import dev.shardwright.operator.claim.Name;
import dev.shardwright.operator.engine.Batch;
import dev.shardwright.operator.engine.Batch.Layout;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Rules;
import dev.shardwright.operator.engine.Schema;
import dev.shardwright.operator.engine.Tables;
import dev.shardwright.operator.engine.WorkerPools;
import dev.shardwright.operator.kube.Refusal;
import dev.shardwright.operator.kube.Verdict;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A cluster's table resources set against its tables: which are settled, and which can be distributed, in what order.
 *
 * @param tables each resource's table, by label
 * @param verdicts by label, for every resource whose table is not in a batch
 */
public record Survey(Map<String, Schema.Table> tables, Map<String, Verdict> verdicts, List<Batch> batches) {

    public static final Survey EMPTY = new Survey(Map.of(), Map.of(), List.of());

    /** With one for the entries of each GlobalIndex. */
    public static List<TableResource> resources(Context<ShardCluster> context) {
        return withEntries(declared(context), context.getSecondaryResources(GlobalIndex.class));
    }

    static List<TableResource> withEntries(List<TableResource> declared, Collection<GlobalIndex> indexes) {
        return Stream.concat(declared.stream(), indexes.stream().map(GlobalIndex::entries))
                .toList();
    }

    static List<TableResource> declared(Context<ShardCluster> context) {
        return Stream.<TableResource>concat(
                        context.getSecondaryResourcesAsStream(DistributedTable.class),
                        context.getSecondaryResourcesAsStream(ReferenceTable.class))
                .toList();
    }

    /** Takes a few queries, however many tables there are. */
    public static Survey take(List<TableResource> resources, Tables tables, Rules rules, WorkerPools pools) {
        Set<String> names = resources.stream()
                .flatMap(resource -> Name.ofTable(resource.table()).stream())
                .flatMap(name -> name.table().spellings().stream())
                .collect(toSet());
        return of(resources, names.isEmpty() ? new Schema(List.of(), List.of()) : tables.describe(names), rules, pools);
    }

    static Survey of(List<TableResource> resources, Schema schema, Rules rules, WorkerPools pools) {
        var claims = new Claims(resources, schema);
        var checks = new Checks(claims, rules, pools);
        var verdicts = new HashMap<>(claims.unmatched());
        var sound = new HashMap<String, Layout>();
        for (Claim claim : claims.all()) {
            try {
                if (claim.table().spread() == Schema.Spread.Local) {
                    sound.put(claim.table().id(), checks.layout(claim));
                } else {
                    verdicts.put(claim.label(), checks.adopt(claim));
                }
            } catch (Refusal refusal) {
                verdicts.put(claim.label(), refusal.verdict());
            }
        }

        var keyRules = new ForeignKeyRules(
                schema.tables().stream().collect(toMap(Schema.Table::id, table -> table)), Map.copyOf(sound));
        for (Schema.ForeignKey key : schema.foreignKeys()) {
            String blamed = keyRules.pending().containsKey(key.table()) ? key.table() : key.referenced();
            keyRules.violation(key)
                    .filter(violation -> sound.containsKey(blamed))
                    .ifPresent(violation -> {
                        sound.remove(blamed);
                        verdicts.put(claims.on(blamed).getFirst().label(), violation);
                    });
        }

        Batching batching = Batching.of(sound, schema, rules);
        batching.heldBy()
                .forEach((table, holder) ->
                        verdicts.put(claims.on(table).getFirst().label(), waitFor(holder, claims.on(holder))));
        return new Survey(
                claims.all().stream().collect(toMap(Claim::label, Claim::table)), verdicts, batching.batches());
    }

    /** Whether a resource's table is spread, and as it says. One that was not surveyed is ready, and so it is. */
    boolean agrees(TableResource resource) {
        Verdict verdict = verdicts.get(Claim.label(resource));
        return verdict == null ? !tables.containsKey(Claim.label(resource)) : verdict.ready();
    }

    /** Of these resources, the DistributedTables whose tables are spread as they say. */
    List<Claim> distributed(List<TableResource> resources) {
        return resources.stream()
                .filter(resource -> resource instanceof DistributedTable && agrees(resource))
                .flatMap(resource ->
                        Stream.ofNullable(tables.get(Claim.label(resource))).map(table -> new Claim(resource, table)))
                .toList();
    }

    private static Verdict waitFor(String holder, List<Claim> itsClaims) {
        return itsClaims.isEmpty()
                ? Verdict.waiting(
                        "WaitingForForeignKeys",
                        "foreign keys link it to " + holder
                                + ", which has no resource yet: declare that as a DistributedTable or a ReferenceTable")
                : Verdict.waiting(
                        "WaitingForTable",
                        "foreign keys or colocation link it to " + holder
                                + ", which cannot be distributed yet: see the "
                                + itsClaims.getFirst().label());
    }

    /**
     * Tells the batches that may go only through a plan: each large one, and all that have rows when even the small
     * ones are large together.
     */
    public Predicate<Batch> needsApproval() {
        long small = batches.stream()
                .mapToLong(Batch::bytes)
                .filter(bytes -> bytes < Placement.UNAPPROVED_BYTES)
                .sum();
        long threshold = small < Placement.UNAPPROVED_BYTES ? Placement.UNAPPROVED_BYTES : 1;
        return batch -> batch.bytes() >= threshold;
    }

    /** The chosen batches in order, less those that would have to wait for one that was not chosen. */
    public List<Batch> runnable(Predicate<Batch> chosen) {
        var skipped = new HashSet<String>();
        var runnable = new ArrayList<Batch>();
        for (Batch batch : batches) {
            if (chosen.test(batch) && Collections.disjoint(skipped, batch.prerequisites())) {
                runnable.add(batch);
            } else {
                skipped.addAll(batch.tables());
            }
        }
        return runnable;
    }
}
