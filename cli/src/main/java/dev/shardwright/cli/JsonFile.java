package dev.shardwright.cli;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A JSON file that a person names on the command line. */
record JsonFile(String file, InputStream standardInput) {
    String name() {
        return file.equals("-") ? "standard input" : file;
    }

    /** @param what the file should hold, for messages */
    JsonNode read(String what) {
        try (InputStream in = file.equals("-") ? standardInput : new FileInputStream(file)) {
            return JsonMapper.builder()
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build()
                    .readTree(in.readAllBytes());
        } catch (JacksonException e) {
            TokenStreamLocation at = e.getLocation();
            String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
            // What follows in brackets is advice for Jackson's programmers.
            String problem = e.getOriginalMessage()
                    .replaceFirst("(?s)( \\((start marker|of type|for |not recognized|`)|: enable ).*", "");
            throw new Failure(name() + " is not valid JSON" + where + ": " + problem, e);
        } catch (IOException e) {
            throw new Failure("cannot read the " + what + " " + e.getMessage(), e);
        }
    }
}
