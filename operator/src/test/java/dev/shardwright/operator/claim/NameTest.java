package dev.shardwright.operator.claim;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NameTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            users                | public | users
            Sales.Users          | sales  | users
            Sales.Users          | Sales  | Users
            sales . Order Items  | sales  | Order Items
            '"a.b"."c""d"'       | a.b    | c"d
            GRÖSSE               | public | grÖsse
            """)
    void aNameMatchesAsSqlReadsItAndAsItIsWritten(String text, String schema, String table) {
        Name.Qualified name = Name.ofTable(text).orElseThrow();
        assertThat(name.schema().spellings()).contains(schema);
        assertThat(name.table().spellings()).contains(table);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.b.c", ".a", "a.", "\"a", "a\"b", "\"\"", " ", "a\0"})
    void whatIsNotANameIsRefused(String text) {
        assertThat(Name.ofTable(text)).isEmpty();
    }

    @Property(seed = "1", tries = 300)
    void anyQuotedNameMeansExactlyItself(
            @ForAll @StringLength(min = 1, max = 63) String schema,
            @ForAll @StringLength(min = 1, max = 63) String table) {
        Assume.that(!(schema + table).contains("\0"));
        Name.Qualified name = Name.ofTable(quote(schema) + "." + quote(table)).orElseThrow();
        assertThat(name.schema().spellings()).containsExactly(schema);
        assertThat(name.table().spellings()).containsExactly(table);
    }

    private static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
