package dev.shardwright.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.UUID;
import java.util.stream.Stream;

/** The types that a shard key can have. Each turns its keys into bytes that sort as the server sorts the keys. */
enum KeyType {
    INTEGER("bigint", Long.class, "a Long, an Integer or a Short"),
    TEXT("text", String.class, "a String"),
    UUID("uuid", java.util.UUID.class, "a UUID"),
    DATE("date", LocalDate.class, "a LocalDate"),
    TIMESTAMP("timestamp without time zone", LocalDateTime.class, "a LocalDateTime"),
    TIMESTAMPTZ("timestamp with time zone", OffsetDateTime.class, "an Instant or an OffsetDateTime");

    private final String sql;
    private final Class<?> type;
    private final String expected;

    KeyType(String sql, Class<?> type, String expected) {
        this.sql = sql;
        this.type = type;
        this.expected = expected;
    }

    static KeyType named(String name) {
        return Stream.of(values())
                .filter(type -> type.sql.equals(name))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException("this router knows no keys of type " + name + ": upgrade it"));
    }

    String sql() {
        return sql;
    }

    Object read(ResultSet row, int column) throws SQLException {
        return row.getObject(column, type);
    }

    /** Whether the driver sends the value as this type. */
    boolean takes(Object value) {
        return type.isInstance(value) || (this == INTEGER && (value instanceof Integer || value instanceof Short));
    }

    long hash(Object key) {
        return this == INTEGER ? PartitionHash.of(number(key)) : PartitionHash.of(bytes(key));
    }

    byte[] bytes(Object key) {
        if (this == TEXT && key instanceof String text) {
            return text.getBytes(UTF_8);
        }
        if (this == UUID && key instanceof java.util.UUID uuid) {
            return ByteBuffer.allocate(16)
                    .putLong(uuid.getMostSignificantBits())
                    .putLong(uuid.getLeastSignificantBits())
                    .array();
        }
        return sortable(number(key));
    }

    /** A key from the shard map, which gives times in microseconds since 1970. */
    byte[] parse(String key) {
        return switch (this) {
            case TEXT -> bytes(key);
            case UUID -> bytes(java.util.UUID.fromString(key));
            default -> sortable(Long.parseLong(key));
        };
    }

    private long number(Object key) {
        if (this == INTEGER && takes(key)) {
            return ((Number) key).longValue();
        }
        if (this == DATE && key instanceof LocalDate date) {
            return microseconds(date.atStartOfDay().toInstant(ZoneOffset.UTC));
        }
        if (this == TIMESTAMP && key instanceof LocalDateTime time) {
            return microseconds(time.toInstant(ZoneOffset.UTC));
        }
        if (this == TIMESTAMPTZ && key instanceof OffsetDateTime time) {
            return microseconds(time.toInstant());
        }
        if (this == TIMESTAMPTZ && key instanceof Instant time) {
            return microseconds(time);
        }
        throw new IllegalArgumentException(
                "the shard key takes " + expected + ", not a " + key.getClass().getName());
    }

    /** Rounded as the driver rounds what it sends. */
    private static long microseconds(Instant time) {
        return Math.addExact(Math.multiplyExact(time.getEpochSecond(), 1_000_000), (time.getNano() + 500) / 1000);
    }

    private static byte[] sortable(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number ^ Long.MIN_VALUE).array();
    }
}
