package dev.shardwright.operator.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryShapeTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT * FROM orders WHERE email = $1                                   | email Equality
            select o1_0.id from orders o1_0 where o1_0.EMAIL=$1 fetch first $2 rows only | email Equality
            /* app */ SELECT id FROM t."Orders" WHERE ($1::text = "E-mail") LIMIT $2 | E-mail Equality
            SELECT * FROM orders WHERE id IN ($1, $2) AND kind = ANY ($3::int[])    | id Equality, kind Equality
            SELECT * FROM orders WHERE id IN ($1, $2) OR kind = $3                  | id Other, kind Other
            SELECT * FROM orders WHERE at > now() - interval $1                     | at Range
            SELECT * FROM orders WHERE at BETWEEN $1 AND $2 FOR UPDATE SKIP LOCKED  | at Range
            SELECT * FROM orders WHERE lower(email) = $1 AND note IS NULL           | email Other, note Other
            SELECT * FROM orders WHERE id NOT IN ($1)                               | id Other
            SELECT * FROM orders o JOIN users u ON u.id = o.buyer WHERE u.name = $1 | id Join, buyer Join, name Equality
            SELECT * FROM orders JOIN users USING (id)                              | id Join
            SELECT count(*) FROM (SELECT id FROM orders WHERE email = $1) q         | email Equality
            UPDATE orders SET paid = $1 WHERE email = $2 RETURNING id               | email Equality
            DELETE FROM orders WHERE email = 'a literal'                            | email Equality
            """)
    void findsTheColumnsThatPickRows(String statement, String filters) {
        QueryShape shape = QueryShape.of(statement).orElseThrow();
        assertThat(shape.filters().stream()
                        .map(filter -> filter.column() + " " + filter.comparison())
                        .collect(joining(", ")))
                .isEqualTo(filters);
        assertThat(shape.toString()).doesNotContain("literal");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "not SQL from anywhere",
                "SELECT $1",
                "INSERT INTO orders SELECT * FROM carts",
                "SELECT * FROM find_orders($1)",
                "WITH orders AS (SELECT * FROM carts) SELECT * FROM orders WHERE email = $1",
                "SELECT * FROM orders WHERE id IN (SELECT id FROM carts WHERE id = $1)",
                "SELECT * FROM orders WHERE id = ANY (SELECT id FROM carts)",
                "SELECT * FROM orders WHERE EXISTS (SELECT 1 FROM carts WHERE id = $1)",
                "SELECT * FROM (SELECT * FROM orders) o WHERE id = $1",
                "SELECT id FROM orders UNION SELECT id FROM carts"
            })
    void guessesAtNothingElse(String statement) {
        assertThat(QueryShape.of(statement)).isEmpty();
    }

    @Test
    void readsNamesAsPostgresDoes() {
        assertThat(QueryShape.of("SELECT * FROM Sales.\"Order Items\" I")
                        .orElseThrow()
                        .sources())
                .containsExactly(new QueryShape.Source("sales", "Order Items", "i"));
    }
}
