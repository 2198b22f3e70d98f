package dev.shardwright.planner;

import static dev.shardwright.planner.Snapshots.GIB;
import static dev.shardwright.planner.Snapshots.KIB;
import static dev.shardwright.planner.Snapshots.meetsGoal;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;

class PlannerPropertiesTest {
    private static final String SEED = "1";
    private static final int TRIES = 300;

    @Property(seed = SEED, tries = TRIES)
    void movesEachShardGroupAtMostOnceAndFromWhereItIs(@ForAll("anyCluster") Snapshot snapshot) {
        List<Move> moves = Planner.plan(snapshot, 10).moves();
        assertThat(moves).extracting(Move::shardGroup).doesNotHaveDuplicates();
        assertThat(moves).allSatisfy(move -> {
            assertThat(move.to()).isNotEqualTo(move.from());
            assertThat(snapshot.shardGroups())
                    .anyMatch(group -> group.id().equals(move.shardGroup())
                            && group.worker().equals(move.from())
                            && group.bytes() == move.bytes());
        });
    }

    @Property(seed = SEED, tries = TRIES)
    void leavesEachShardGroupOnAnAllowedStayingWorkerOrElseWhereItWas(@ForAll("anyCluster") Snapshot snapshot) {
        Plan plan = Planner.plan(snapshot, 10);
        for (ShardGroup group : snapshot.after(plan.moves()).shardGroups()) {
            Map<String, Worker> allowed = snapshot.workers().stream()
                    .filter(worker -> !worker.draining() && group.allows(worker.pool()))
                    .collect(Collectors.toMap(Worker::name, worker -> worker));
            if (allowed.isEmpty()) {
                assertThat(snapshot.shardGroups()).contains(group);
                assertThat(plan.notes()).anyMatch(note -> note.contains("cannot leave"));
            } else {
                assertThat(allowed).containsKey(group.worker());
            }
        }
    }

    @Property(seed = SEED, tries = TRIES)
    void planningAgainOnTheResultMovesNothing(
            @ForAll("anyCluster") Snapshot snapshot, @ForAll @IntRange(max = 100) int tolerance) {
        Snapshot result = snapshot.after(Planner.plan(snapshot, tolerance).moves());
        assertThat(Planner.plan(result, tolerance).moves()).isEmpty();
    }

    @Property(seed = SEED, tries = TRIES)
    void theOrderOfTheSnapshotHasNoEffect(@ForAll("anyCluster") Snapshot snapshot, @ForAll Random random) {
        var workers = new ArrayList<>(snapshot.workers());
        var groups = new ArrayList<>(snapshot.shardGroups());
        Collections.shuffle(workers, random);
        Collections.shuffle(groups, random);
        assertThat(Planner.plan(new Snapshot(workers, groups), 10)).isEqualTo(Planner.plan(snapshot, 10));
    }

    @Property(seed = SEED, tries = TRIES)
    void noDiskIsOverfilledEvenIfNothingHasLeftItYet(@ForAll("anyCluster") Snapshot roomy, @ForAll Random random) {
        var snapshot = new Snapshot(
                roomy.workers().stream()
                        .map(w -> new Worker(w.name(), w.pool(), w.weight(), w.draining(), random.nextLong(60 * GIB)))
                        .toList(),
                roomy.shardGroups());
        Plan plan = Planner.plan(snapshot, 10);
        Map<String, Long> held = snapshot.shardGroups().stream()
                .collect(Collectors.toMap(ShardGroup::worker, ShardGroup::bytes, Long::sum));
        Map<String, Worker> workers = snapshot.workers().stream().collect(Collectors.toMap(Worker::name, w -> w));
        for (Move move : plan.moves()) {
            assertThat(held.merge(move.to(), move.bytes(), Long::sum))
                    .isLessThanOrEqualTo(workers.get(move.to()).capacityBytes());
        }
        if (snapshot.after(plan.moves()).shardGroups().stream()
                .anyMatch(group -> workers.get(group.worker()).draining())) {
            assertThat(plan.notes()).anyMatch(note -> note.contains("cannot leave"));
        }
    }

    @Property(seed = SEED, tries = 100)
    void meetsTheGoalWhenShardGroupsAreSmallBesideAShare(@ForAll("fineGrainedCluster") Snapshot snapshot) {
        Plan plan = Planner.plan(snapshot, 10);
        Snapshot result = snapshot.after(plan.moves());
        assertThat(meetsGoal(result, 10)).isTrue();
        assertThat(plan.notes()).isEmpty();
        assertThat(Planner.isImbalanced(result, 10)).isFalse();
    }

    @Provide
    Arbitrary<Snapshot> anyCluster() {
        Arbitrary<Worker> worker = Combinators.combine(
                        Arbitraries.of("eu", "us", "asia"),
                        Arbitraries.of(1.0, 1.0, 1.05, 2.0, 0.25),
                        Arbitraries.of(false, false, false, true))
                .as((pool, weight, draining) -> new Worker("", pool, weight, draining));
        Arbitrary<Long> bytes = Arbitraries.frequencyOf(
                Tuple.of(4, Arbitraries.of(0L, 1L, 16 * KIB, GIB)),
                Tuple.of(15, Arbitraries.longs().between(GIB, 10 * GIB)),
                Tuple.of(1, Arbitraries.longs().between(10 * GIB, 1000 * GIB)));
        Arbitrary<List<String>> pools =
                Arbitraries.of(List.of(), List.of(), List.of(), List.of("eu"), List.of("eu", "us"));
        return clusters(worker.list().ofMinSize(1).ofMaxSize(8), bytes, pools, 0, 40);
    }

    @Provide
    Arbitrary<Snapshot> fineGrainedCluster() {
        Arbitrary<Worker> worker = Combinators.combine(Arbitraries.of(1.0, 2.0), Arbitraries.of(false, false, true))
                .as((weight, draining) -> new Worker("", "main", weight, draining));
        return clusters(
                worker.list()
                        .ofMinSize(1)
                        .ofMaxSize(6)
                        .filter(all -> !all.getFirst().draining()),
                Arbitraries.longs().between(GIB, 4 * GIB),
                Arbitraries.just(List.of()),
                100,
                150);
    }

    private static Arbitrary<Snapshot> clusters(
            Arbitrary<List<Worker>> workers, Arbitrary<Long> bytes, Arbitrary<List<String>> pools, int min, int max) {
        return workers.flatMap(unnamed -> Combinators.combine(
                        Arbitraries.of("a", "b", "c"),
                        Arbitraries.integers().between(0, unnamed.size() - 1),
                        bytes,
                        pools)
                .as((colocation, worker, size, allowed) -> new ShardGroup("", colocation, "w" + worker, size, allowed))
                .list()
                .ofMinSize(min)
                .ofMaxSize(max)
                .map(groups -> named(unnamed, groups)));
    }

    private static Snapshot named(List<Worker> unnamedWorkers, List<ShardGroup> unnamedGroups) {
        var workers = new ArrayList<Worker>();
        for (Worker w : unnamedWorkers) {
            workers.add(new Worker("w" + workers.size(), w.pool(), w.weight(), w.draining()));
        }
        var groups = new ArrayList<ShardGroup>();
        for (ShardGroup g : unnamedGroups) {
            groups.add(
                    new ShardGroup("g" + groups.size(), g.colocationGroup(), g.worker(), g.bytes(), g.allowedPools()));
        }
        return new Snapshot(workers, groups);
    }
}
