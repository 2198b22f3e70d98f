package dev.shardwright.cli.vschema;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** A place in protobuf's JSON, where a field has two spellings. It remembers what was read, to list what was not. */
final class Node {
    private final JsonNode json;
    private final String path;
    private final Set<String> read;

    Node(JsonNode json) {
        this(json, "", new HashSet<>());
    }

    private Node(JsonNode json, String path, Set<String> read) {
        this.json = json.isNull() ? MissingNode.getInstance() : json;
        this.path = path;
        this.read = read;
    }

    private static String snake(String key) {
        return key.replaceAll("(?<=[a-z0-9])(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
    }

    private Node child(JsonNode value, String key) {
        return new Node(value, path.isEmpty() ? key : path + "." + key, read);
    }

    boolean absent() {
        return json.isMissingNode();
    }

    boolean isObject() {
        return json.isObject();
    }

    Node field(String name) {
        require(json.isObject(), "an object");
        List<JsonNode> found = json.properties().stream()
                .filter(entry -> snake(entry.getKey()).equals(name))
                .map(Map.Entry::getValue)
                .toList();
        Node field = child(found.isEmpty() ? MissingNode.getInstance() : found.getFirst(), name);
        if (found.size() > 1) {
            throw field.wrong("is given in two spellings: keep one");
        }
        read.add(field.path);
        return field;
    }

    /** Sorted, since Vitess writes a map in any order. */
    SortedMap<String, Node> entries() {
        require(json.isObject(), "an object");
        var entries = new TreeMap<String, Node>();
        json.properties().forEach(entry -> entries.put(entry.getKey(), child(entry.getValue(), entry.getKey())));
        return entries;
    }

    List<Node> items() {
        require(json.isArray(), "a list");
        var items = new ArrayList<Node>();
        json.forEach(item -> items.add(new Node(item, path + "[" + items.size() + "]", read)));
        return items;
    }

    /** Empty if it is absent, as in protobuf. */
    String text() {
        require(json.isString(), "a string");
        return json.asString().strip();
    }

    /** A table's or a column's name, without MySQL's quotes. */
    String name() {
        String name = unquote(text());
        if (name.isEmpty()) {
            throw wrong("is missing");
        }
        return name;
    }

    static String unquote(String name) {
        return name.matches("`[^`]+`") ? name.substring(1, name.length() - 1) : name;
    }

    boolean flag() {
        require(json.isBoolean(), "true or false");
        return json.asBoolean();
    }

    /** Each field that nobody asked for, with its value. Vitess prints unset fields too, and those say nothing. */
    List<String> unread() {
        var unread = new ArrayList<String>();
        for (var entry : json.properties()) {
            Node field = child(entry.getValue(), snake(entry.getKey()));
            if (!read.contains(field.path) && !unset(entry.getValue())) {
                unread.add(field.path + (entry.getValue().isValueNode() ? " = " + entry.getValue() : ""));
            }
        }
        unread.sort(null);
        return unread;
    }

    private static boolean unset(JsonNode value) {
        return value.isContainer()
                ? value.valueStream().allMatch(Node::unset)
                : value.isNull() || Set.of("", "false", "unspecified").contains(value.asString());
    }

    private void require(boolean holds, String what) {
        if (!holds && !absent()) {
            throw wrong("must be " + what);
        }
    }

    IllegalArgumentException wrong(String problem) {
        return new IllegalArgumentException((path.isEmpty() ? "it" : path) + " " + problem);
    }
}
