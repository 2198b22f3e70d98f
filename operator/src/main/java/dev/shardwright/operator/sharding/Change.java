package dev.shardwright.operator.sharding;

import dev.shardwright.api.KeySet;
import dev.shardwright.operator.engine.Placement;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A split or a merge that the rules call for, before its children have workers.
 *
 * @param newKeys see {@link Reshard#newKeys()}
 * @param declared whether a resource asks for it in so many words, rather than by a size
 */
public record Change(List<Placement.Placed> parents, List<Piece> children, boolean newKeys, boolean declared) {

    /** A {@link Reshard.Child} without a worker. */
    public record Piece(KeySet keys, boolean automatic) {}

    static Change split(Placement.Placed parent, List<Piece> children, boolean declared) {
        return new Change(List.of(parent), children, false, declared);
    }

    static Change merge(List<Placement.Placed> parents, KeySet keys, boolean declared) {
        return new Change(parents, List.of(new Piece(keys, parents.getFirst().automatic())), false, declared);
    }

    /** The parts of a shard group. The first keeps its start, and so whether that was declared. */
    static List<Piece> pieces(Placement.Placed parent, List<KeySet> parts, boolean automatic) {
        return IntStream.range(0, parts.size())
                .mapToObj(n -> new Piece(parts.get(n), n == 0 ? parent.automatic() : automatic))
                .toList();
    }

    public String colocationGroup() {
        return parents.getFirst().colocationGroup();
    }

    int growth() {
        return children.size() - (newKeys ? 0 : parents.size());
    }
}
