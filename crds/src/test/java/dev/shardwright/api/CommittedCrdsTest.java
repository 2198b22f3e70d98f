package dev.shardwright.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class CommittedCrdsTest {
    private static final List<Path> COPIES = List.of(Path.of("generated"), Path.of("../helm/shardwright/files/crds"));

    static Set<Class<? extends HasMetadata>> kinds() {
        return CrdGenerator.KINDS.keySet();
    }

    @BeforeAll
    static void regenerateWhenAsked() throws IOException {
        if (Boolean.getBoolean("crds.write")) {
            for (Path directory : COPIES) {
                Files.createDirectories(directory);
                for (var kind : kinds()) {
                    Files.writeString(directory.resolve(fileName(kind)), CrdGenerator.yaml(kind));
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void bothCopiesMatchTheTypes(Class<? extends HasMetadata> kind) {
        for (Path directory : COPIES) {
            assertThat(directory.resolve(fileName(kind)))
                    .as("run dev/generate-crds")
                    .hasContent(CrdGenerator.yaml(kind));
        }
    }

    @Test
    void noOtherCrdIsCommitted() {
        for (Path directory : COPIES) {
            assertThat(directory.toFile().list())
                    .containsExactlyInAnyOrderElementsOf(
                            kinds().stream().map(CommittedCrdsTest::fileName).toList());
        }
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void everyFieldIsExplained(Class<? extends HasMetadata> kind) {
        JsonNode parts = CrdGenerator.crd(kind).at("/spec/versions/0/schema/openAPIV3Schema/properties");
        assertThat(unexplained(parts.required("spec"))).isEmpty();
        assertThat(unexplained(parts.required("status"))).isEmpty();
    }

    private static List<String> unexplained(JsonNode schema) {
        var names = new ArrayList<String>();
        for (var field : schema.path("properties").properties()) {
            if (!field.getValue().has("description")) {
                names.add(field.getKey());
            }
            names.addAll(
                    unexplained(field.getValue().has("items") ? field.getValue().get("items") : field.getValue()));
        }
        return names;
    }

    private static String fileName(Class<? extends HasMetadata> kind) {
        return HasMetadata.getPlural(kind) + ".yaml";
    }
}
