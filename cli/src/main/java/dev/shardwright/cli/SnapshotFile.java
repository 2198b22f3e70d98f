package dev.shardwright.cli;

import dev.shardwright.planner.ShardGroup;
import dev.shardwright.planner.Snapshot;
import dev.shardwright.planner.Worker;
import java.io.InputStream;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Reads a snapshot from JSON. Unknown fields are ignored; a value of the wrong type is refused, never guessed at. */
final class SnapshotFile {
    private SnapshotFile() {}

    /** @param path or "-" for standard input */
    static Snapshot read(String path, InputStream standardInput) {
        var file = new JsonFile(path, standardInput);
        try {
            return parse(file.read("snapshot"));
        } catch (IllegalArgumentException e) {
            throw new Failure(file.name() + " is not a snapshot: " + e.getMessage(), e);
        }
    }

    private static Snapshot parse(JsonNode json) {
        if (!json.isObject()) {
            throw new IllegalArgumentException("it must be an object with \"workers\" and \"shardGroups\"");
        }
        var root = new Value(json, "");
        return new Snapshot(
                root.field("workers").items().stream().map(SnapshotFile::worker).toList(),
                root.field("shardGroups").items().stream()
                        .map(SnapshotFile::shardGroup)
                        .toList());
    }

    private static Worker worker(Value worker) {
        Value weight = worker.field("weight");
        Value draining = worker.field("draining");
        Value capacity = worker.field("capacityBytes");
        return new Worker(
                worker.field("name").text(),
                worker.field("pool").text(),
                weight.absent() ? 1 : weight.as("a number", JsonNode::isNumber).doubleValue(),
                !draining.absent()
                        && draining.as("true or false", JsonNode::isBoolean).booleanValue(),
                capacity.absent() ? null : capacity.bytes());
    }

    private static ShardGroup shardGroup(Value group) {
        Value pools = group.field("allowedPools");
        return new ShardGroup(
                group.field("id").text(),
                group.field("colocationGroup").text(),
                group.field("worker").text(),
                group.field("bytes").bytes(),
                pools.absent()
                        ? List.of()
                        : pools.items().stream().map(Value::text).toList());
    }

    /** A JSON value that knows its place in the file, for messages. */
    private record Value(JsonNode json, String path) {
        Value field(String name) {
            return new Value(as("an object", JsonNode::isObject).path(name), path.isEmpty() ? name : path + "." + name);
        }

        List<Value> items() {
            return IntStream.range(0, as("a list", JsonNode::isArray).size())
                    .mapToObj(i -> new Value(json.get(i), path + "[" + i + "]"))
                    .toList();
        }

        String text() {
            return as(
                            "a name in quotes",
                            node -> node.isString() && !node.stringValue().isBlank())
                    .stringValue();
        }

        long bytes() {
            return as("a whole number of bytes", node -> node.canConvertToExactIntegral() && node.canConvertToLong())
                    .longValue();
        }

        boolean absent() {
            return json.isMissingNode() || json.isNull();
        }

        JsonNode as(String expected, Predicate<JsonNode> test) {
            if (absent()) {
                throw new IllegalArgumentException(path + " is missing: it must be " + expected);
            }
            if (!test.test(json)) {
                throw new IllegalArgumentException(
                        path + " must be " + expected + (json.isValueNode() ? ", not " + json : ""));
            }
            return json;
        }
    }
}
