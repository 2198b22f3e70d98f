package dev.shardwright.operator.sharding;

import static java.util.Objects.requireNonNull;

import dev.shardwright.api.KeySet;
import dev.shardwright.operator.engine.Key;
import dev.shardwright.operator.engine.Placement;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The values of one colocation group's shard key that the database has been asked about. */
final class Keys {
    private final Map<String, Key> known = new HashMap<>();

    Keys(Map<String, Key> located) {
        known.putAll(located);
        located.values().forEach(key -> known.put(key.text(), key));
    }

    boolean valid(String value) {
        return known.containsKey(value);
    }

    String text(String value) {
        return key(value).text();
    }

    long point(String value) {
        return key(value).point();
    }

    long start(KeySet range) {
        return range.from() == null ? Long.MIN_VALUE : point(range.from());
    }

    long end(KeySet range) {
        return range.to() == null ? Long.MAX_VALUE : point(range.to());
    }

    boolean holds(KeySet keys, String text) {
        return within(keys, text) && Collections.binarySearch(keys.except(), text) < 0;
    }

    /** Whether the key is one of its values, or within its bounds, even if as an exception. */
    boolean within(KeySet keys, String text) {
        if (keys.listed()) {
            return Collections.binarySearch(keys.values(), text) >= 0;
        }
        if (keys.modulus() != null) {
            return Long.remainderUnsigned(point(text), keys.modulus()) == requireNonNull(keys.remainder());
        }
        if (keys.fromHash() != null) {
            return keys.fromHash() <= point(text) && point(text) < requireNonNull(keys.toHash());
        }
        return Wish.ends(keys).isEmpty() || (start(keys) <= point(text) && point(text) < end(keys));
    }

    /** New bounds, with those of their parents' exceptions that fall within them. */
    KeySet inherit(KeySet bounds, List<Placement.Placed> parents) {
        return bounds.less(parents.stream()
                .flatMap(parent -> parent.keys().except().stream())
                .filter(key -> within(bounds, key))
                .toList());
    }

    private Key key(String value) {
        return requireNonNull(known.get(value), value);
    }
}
