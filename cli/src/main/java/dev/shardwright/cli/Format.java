package dev.shardwright.cli;

import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

/** The values of {@code -o}, spelled as they are typed. */
enum Format {
    json,
    yaml;

    String write(Object value) {
        return (this == json ? jsonWriter() : yamlWriter()).writeValueAsString(value);
    }

    private static ObjectWriter jsonWriter() {
        Separators separators = Separators.createDefaultInstance()
                .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator("");
        return new ObjectMapper()
                .writer()
                .with(new DefaultPrettyPrinter(separators).withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE));
    }

    /** Every string stays in double quotes and on one line, where an escape means the same as in JSON. */
    private static ObjectWriter yamlWriter() {
        return YAMLMapper.builder()
                .disable(YAMLWriteFeature.WRITE_DOC_START_MARKER, YAMLWriteFeature.SPLIT_LINES)
                .build()
                .writer();
    }
}
