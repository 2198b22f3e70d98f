package dev.shardwright.router;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwright.router.ColocationGroup.Shard;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** RouterIT holds the hash and the bounds to a real server's. */
class ColocationGroupTest {
    private static Shard range(String name, String from, String to) {
        return new Shard(name, 0, 0, from, to, null);
    }

    private static Shard list(String name, String... keys) {
        return new Shard(name, 0, 0, null, null, List.of(keys));
    }

    private static Shard hash(String name, int modulus, int remainder) {
        return new Shard(name, modulus, remainder, null, null, null);
    }

    @Test
    void aRangeTakesItsLowerBoundAndNotItsUpperNorATenant() {
        var group = new ColocationGroup(
                1,
                "Range",
                KeyType.INTEGER,
                List.of(range("low", "-5", "0"), range("high", "0", "10"), list("own", "8")));
        assertThat(Stream.of(-6, -5, -1, 0, 8, 9, 10)
                        .map(key -> group.shardFor(key).orElse("none")))
                .containsExactly("none", "low", "low", "high", "own", "high", "none");
    }

    @Test
    void aSplitTakesKeysOnlyFromItsParent() {
        var before = new ColocationGroup(1, "Hash", KeyType.INTEGER, List.of(hash("a", 2, 0), hash("b", 2, 1)));
        var after = new ColocationGroup(
                1, "Hash", KeyType.INTEGER, List.of(hash("a", 2, 0), hash("b1", 4, 1), hash("b3", 4, 3)));
        assertThat(IntStream.range(0, 100)
                        .mapToObj(key -> before.shardFor(key).orElseThrow() + " "
                                + after.shardFor(key).orElseThrow())
                        .distinct())
                .containsExactlyInAnyOrder("a a", "b b1", "b b3");
    }

    @Test
    void textSortsByCodePoint() {
        var group = new ColocationGroup(
                1, "Range", KeyType.TEXT, List.of(range("low", null, "\uFFFD"), range("high", "\uFFFD", null)));
        assertThat(group.shardFor("")).contains("low");
        assertThat(group.shardFor("😀")).contains("high");
    }

    @Test
    void aListWithoutADefaultTakesOnlyItsKeys() {
        var group = new ColocationGroup(1, "List", KeyType.TEXT, List.of(list("eu", "de", "fr")));
        assertThat(group.shardFor("fr")).contains("eu");
        assertThat(group.shardFor("us")).isEmpty();
    }

    @Test
    void aKeyOfAnotherTypeIsRefusedRatherThanMisrouted() {
        var group = new ColocationGroup(1, "Hash", KeyType.INTEGER, List.of(hash("only", 1, 0)));
        assertThatThrownBy(() -> group.shardFor("42")).hasMessageContaining("takes a Long");
    }
}
