package dev.shardwright.router;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The shards of some colocated tables, and which keys each takes. */
final class ColocationGroup {
    /** One row of the shard map. Its modulus is 0 unless it goes by hash. */
    record Shard(
            String name,
            int modulus,
            int remainder,
            @Nullable String from,
            @Nullable String to,
            @Nullable List<String> keys) {}

    /** The version of the map, if some keys have no shard; for only then can a shard be added while all others stay. */
    private final OptionalLong openAt;

    private final String strategy;
    private final KeyType type;
    private final List<String> shards;
    /** The keys that are named, in a list or as tenants. They come before all bounds. */
    private final NavigableMap<byte[], String> named = new TreeMap<>(Arrays::compareUnsigned);
    /** For Hash, the shard of each remainder of the largest modulus, which all others divide. */
    private final String[] byRemainder;
    /** For Range, the shard from each bound on, which is none past the last. */
    private final NavigableMap<byte[], Optional<String>> byBound = new TreeMap<>(Arrays::compareUnsigned);
    /** The shard for keys that are not listed, or that come before every bound. */
    private final Optional<String> otherwise;

    /** @param rows in the order of their positions */
    ColocationGroup(long version, String strategy, KeyType type, List<Shard> rows) {
        List<Shard> bounded = rows.stream().filter(row -> row.keys() == null).toList();
        boolean takesAll = bounded.stream().anyMatch(row -> row.from() == null)
                && bounded.stream().anyMatch(row -> row.to() == null);
        this.openAt = takesAll ? OptionalLong.empty() : OptionalLong.of(version);
        this.strategy = strategy;
        this.type = type;
        this.shards = rows.stream().map(Shard::name).toList();
        this.byRemainder =
                new String[rows.stream().mapToInt(Shard::modulus).max().orElse(0)];
        this.otherwise = rows.stream()
                .filter(row -> row.from() == null && row.keys() == null)
                .map(Shard::name)
                .findFirst();
        for (Shard row : rows) {
            Stream.ofNullable(row.keys()).flatMap(List::stream).forEach(key -> named.put(type.parse(key), row.name()));
            for (int rest = row.remainder(); row.modulus() > 0 && rest < byRemainder.length; rest += row.modulus()) {
                byRemainder[rest] = row.name();
            }
            if (row.from() != null) {
                byBound.put(type.parse(row.from()), Optional.of(row.name()));
            }
            if (row.to() != null) {
                byBound.put(type.parse(row.to()), Optional.empty());
            }
        }
    }

    OptionalLong openAt() {
        return openAt;
    }

    List<String> shards() {
        return shards;
    }

    Optional<String> shardFor(Object key) {
        String own = named.isEmpty() ? null : named.get(type.bytes(key));
        if (own != null) {
            return Optional.of(own);
        }
        return switch (strategy) {
            case "Hash" -> Optional.of(byRemainder[(int) Long.remainderUnsigned(type.hash(key), byRemainder.length)]);
            case "Range" ->
                Optional.ofNullable(byBound.floorEntry(type.bytes(key)))
                        .map(Map.Entry::getValue)
                        .orElse(otherwise);
            case "List" -> otherwise;
            default -> throw new IllegalStateException("this router knows no strategy " + strategy + ": upgrade it");
        };
    }
}
