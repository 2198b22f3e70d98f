package dev.shardwright.operator.index;

import static java.util.Objects.requireNonNull;

import dev.shardwright.api.GlobalIndex;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.TableStatus;
import dev.shardwright.operator.claim.Claim;
import dev.shardwright.operator.engine.Schema;
import dev.shardwright.operator.engine.index.GlobalIndexes;
import dev.shardwright.operator.engine.index.Index;
import dev.shardwright.operator.index.IndexDecision.Action;
import dev.shardwright.operator.kube.Job;
import dev.shardwright.operator.kube.Jobs;
import dev.shardwright.operator.kube.Verdict;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Takes each of a cluster's global indexes a step further, and keeps their relay running. */
public record Indexer(Jobs jobs, IndexReport report) {
    private static final String RELAY = "relay changes to the global indexes";

    /**
     * What the reconcile has learnt of the cluster's tables.
     *
     * @param distributed the DistributedTables whose tables are so
     * @param tables by {@link Claim#label()}, as are the verdicts
     * @param placed for the DistributedTable of a name
     */
    public record Surroundings(
            List<Claim> distributed,
            Map<String, Schema.Table> tables,
            Map<String, Verdict> verdicts,
            Function<String, Optional<Verdict>> placed,
            Jobs.View running) {
        Optional<Claim> base(GlobalIndex resource) {
            return distributed.stream()
                    .filter(claim -> claim.resource()
                            .getMetadata()
                            .getName()
                            .equals(resource.getSpec().distributedTable()))
                    .findFirst();
        }

        IndexDecision.EntriesTable entries(GlobalIndex resource) {
            String label = Claim.label(resource.entries());
            return new IndexDecision.EntriesTable(tables.get(label), requireNonNull(verdicts.get(label)));
        }
    }

    /** Whether all of them are ready, and left alone. */
    public boolean tend(
            ShardCluster cluster, GlobalIndexes indexes, Collection<GlobalIndex> resources, Surroundings around) {
        GlobalIndexes.Snapshot snapshot = indexes.read();
        var known = new HashMap<String, Index>();
        snapshot.indexes().forEach(index -> known.put(index.name(), index));
        if (!known.isEmpty() && around.running().due(RELAY)) {
            jobs.start(cluster, RELAY, indexes::relay);
        }
        boolean settled = true;
        for (GlobalIndex resource : resources) {
            String name = resource.getMetadata().getName();
            Optional<Index> index = Optional.ofNullable(known.remove(name));
            var decision = IndexDecision.of(resource, around.base(resource), around.entries(resource), index);
            Job job = start(cluster, decision.action(), name, around, () -> act(indexes, resource, decision, index));
            report(
                    resource,
                    decision.verdict().ready() ? decision.verdict() : job.verdict(decision.verdict()),
                    index,
                    snapshot.lag(),
                    around);
            settled &= decision.action() == Action.Nothing && decision.verdict().ready();
        }
        known.forEach((name, index) -> start(cluster, Action.Retire, name, around, () -> indexes.retire(index)));
        return settled && known.isEmpty();
    }

    private Job start(ShardCluster cluster, Action action, String index, Surroundings around, Runnable work) {
        String name = action + " of the index " + index;
        if (action != Action.Nothing && around.running().due(name)) {
            jobs.start(cluster, name, work);
        }
        return around.running().get(name);
    }

    private static void act(
            GlobalIndexes indexes, GlobalIndex resource, IndexDecision decision, Optional<Index> index) {
        String name = resource.getMetadata().getName();
        switch (decision.action()) {
            case CreateEntries -> indexes.createEntries(GlobalIndex.SCHEMA, name);
            case Declare ->
                indexes.declare(
                        name,
                        decision.definition().orElseThrow(),
                        resource.getSpec().tolerableLag());
            case Install -> indexes.install(index.orElseThrow());
            case Fill -> indexes.fill(index.orElseThrow());
            case Retire -> indexes.retire(index.orElseThrow());
            case Nothing -> throw new IllegalArgumentException("there is nothing to do");
        }
    }

    private void report(
            GlobalIndex resource, Verdict verdict, Optional<Index> index, Optional<Duration> lag, Surroundings around) {
        var others = new HashMap<String, Verdict>();
        around.placed()
                .apply(resource.entries().getMetadata().getName())
                .ifPresent(placed -> others.put(TableStatus.PLACED, placed));
        Optional<Index> live = index.filter(known -> known.state() == Index.State.Live);
        live.ifPresent(known -> others.put(
                TableStatus.IN_SYNC, inSync(known, lag, around.running().get(RELAY))));
        String backfill = index.filter(Index::needsFill)
                .flatMap(known -> around.base(resource)
                        .map(base -> Math.min(
                                        known.fill() == null ? 0 : known.filled(),
                                        base.table().shards()) + "/"
                                + base.table().shards()))
                .orElse(null);
        report.write(
                resource,
                verdict,
                others,
                new IndexReport.Figures(
                        live.flatMap(known -> lag).map(Duration::toSeconds).orElse(null), backfill));
    }

    private static Verdict inSync(Index index, Optional<Duration> lag, Job relay) {
        if (lag.filter(behind -> behind.toMillis() <= index.maxLag()).isPresent()) {
            return Verdict.ready("InSync", "it is within maxLag");
        }
        return Verdict.waiting(
                "Behind",
                "it is further behind than maxLag, so look-ups ask every shard until it has caught up"
                        + (relay.failure() == null
                                ? ""
                                : ". The last failure was: " + relay.failure().message()));
    }
}
