package dev.shardwright.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** {@code import vschema}, and what {@code advise} does before it connects. */
class MigratingTest {
    private record Result(int exitCode, String out, String err) {
        List<JsonNode> documents() throws IOException {
            try (var documents = new YAMLMapper().readerFor(JsonNode.class).<JsonNode>readValues(out)) {
                return documents.readAll();
            }
        }
    }

    private static String shop() throws IOException {
        return Files.readString(Path.of("../examples/vschema/shop.vschema"));
    }

    @Test
    void vindexesBecomeColocationAndGlobalIndexes() throws IOException {
        Result result = importing(shop());
        assertThat(result.documents())
                .extracting(document -> document.get("kind").asString()
                        + document.get("spec").toString().replace("\"", ""))
                .containsExactly(
                        "ReferenceTable{cluster:main,table:public.countries}",
                        "DistributedTable{cluster:main,table:public.customers,shardKey:id,shards:32}",
                        "GlobalIndex{cluster:main,distributedTable:customers,column:email}",
                        "DistributedTable{cluster:main,table:public.orders,shardKey:customer_id,colocateWith:customers,snowflakeId:id}");
        assertThat(result.err()).contains("loses its uniqueness", "customer_email_lookup gets no resource");
    }

    @Test
    void howTheFileWasSavedChangesNothing() throws IOException {
        String saved = "\uFEFF"
                + shop().replace("\n", "\r\n")
                        .replace("column_vindexes", "columnVindexes")
                        .replace("auto_increment", "autoIncrement");
        assertThat(importing(saved)).isEqualTo(importing(shop()));
        assertThat(importing("{\"keyspaces\": {\"shop\": " + shop() + "}}")).isEqualTo(importing(shop()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "sharded": true     | "sharded": true, "foreignKeyMode": "managed" | 0 | foreign_key_mode = "managed" has no equivalent
            "sharded": true     | "sharded": false              | 0 | orders gets no resource
            "from": "email"     | "write_only": "true"          | 0 | params.write_only
            "type": "reference" | "pinned": "80"                | 0 | pinned to keyspace id 80
            "type": "xxhash"    | "type": "numeric"             | 0 | not as numeric placed it
            ["customer_id"]     | ["region", "customer_id"]     | 0 | hash of region alone
            "type": "reference" | "type": "refrence"            | 1 | tables.countries.type must be
            "name": "xxhash"    | "name": "hash"                | 1 | is not among the vindexes: hash
            "auto_increment"    | "autoIncrement": {}, "auto_increment" | 1 | two spellings
            "sharded": true,    | "sharded": true               | 1 | not valid JSON at line 3
            """)
    void nothingIsDroppedSilently(String from, String to, int exitCode, String message) throws IOException {
        Result result = importing(shop().replace(from, to));
        assertThat(result.exitCode()).isEqualTo(exitCode);
        assertThat(result.err()).contains(message);
    }

    @Test
    void namesStayText() throws IOException {
        Result result = importing(shop().replace("\"orders\"", "\"O\\\"\\n---\\nkind: Pod\\u0085\\uffff\""));
        assertThat(result.documents()).hasSize(4);
        assertThat(result.documents().getFirst().at("/spec/table").asString())
                .isEqualTo("public.\"O\"\"\n---\nkind: Pod\u0085\uffff\"");
        assertThat(result.documents().getFirst().at("/metadata/name").asString())
                .isEqualTo("o-kind-pod");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "advise postgresql://me:s3cret@127.0.0.1:1/shop",
                "advise --url x --uri=postgresql://me:s3cret@127.0.0.1:1/shop",
                "advise --shards --url=postgresql://me:s3cret@127.0.0.1:1/shop",
                "advise --url postgresql://me:s3cret/x@127.0.0.1:1/shop",
                "advise --url postgresql://me:s3cret%@127.0.0.1:1/shop",
                "advise --url password=s3cret",
                "import"
            })
    void misuseNeverQuotesAPassword(String arguments) {
        Result result = run("", arguments.split(" "));
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.out() + result.err()).doesNotContain("s3cret");
    }

    private static Result importing(String vschema) {
        return run(vschema, "import", "vschema", "-");
    }

    private static Result run(String input, String... args) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int exitCode = KubectlShard.run(
                new Terminal(new ByteArrayInputStream(input.getBytes(UTF_8)), out, err, 0, false), args);
        return new Result(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }
}
