package dev.shardwright.cli.vschema;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * The keyspaces of a file.
 *
 * @param unread the settings that mean nothing here
 */
record VSchema(List<Keyspace> keyspaces, List<String> unread) {
    /** @param name empty if the file is just the keyspace */
    record Keyspace(String name, boolean sharded, List<Vindex> vindexes, List<Table> tables) {}

    /** @param table where a lookup keeps its entries, as keyspace.table or table */
    record Vindex(String name, String type, String owner, String table) {
        boolean lookup() {
            return type.contains("lookup");
        }
    }

    record Use(Vindex vindex, List<String> columns) {}

    /** A string is empty where the file gives none. The first use is the primary vindex. */
    record Table(
            String name,
            String type,
            List<Use> uses,
            String autoIncrement,
            String sequence,
            String pinned,
            String source) {}

    /** Takes a keyspace, a SrvVSchema, or keyspaces by name as vtexplain has them. */
    static VSchema parse(JsonNode json) {
        var root = new Node(json);
        var schema = new VSchema(new ArrayList<>(), new ArrayList<>());
        Map<String, Node> keyspaces;
        if (!root.field("keyspaces").absent()) {
            keyspaces = root.field("keyspaces").entries();
            schema.unread.addAll(root.unread());
        } else if (root.field("tables").absent()
                && root.field("vindexes").absent()
                && root.entries().values().stream().allMatch(Node::isObject)) {
            keyspaces = root.entries();
        } else {
            keyspaces = Map.of("", root);
        }
        keyspaces.forEach((name, node) -> schema.keyspaces.add(schema.keyspace(name, node)));
        if (schema.keyspaces.stream().allMatch(keyspace -> keyspace.tables().isEmpty())) {
            throw root.wrong("has no tables: save the output of 'vtctldclient GetVSchema KEYSPACE'");
        }
        return schema;
    }

    private Keyspace keyspace(String name, Node node) {
        boolean sharded = node.field("sharded").flag();
        var vindexes = new TreeMap<String, Vindex>();
        node.field("vindexes").entries().forEach((key, value) -> vindexes.put(key, vindex(key, value)));
        var tables = new ArrayList<Table>();
        node.field("tables").entries().forEach((key, value) -> tables.add(table(key, value, vindexes, sharded)));
        unread.addAll(node.unread());
        return new Keyspace(name, sharded, List.copyOf(vindexes.values()), tables);
    }

    private Vindex vindex(String name, Node node) {
        String type = node.field("type").name();
        Node params = node.field("params");
        String table = "";
        if (type.contains("lookup")) {
            table = params.field("table").text().replace("`", "");
            // These are columns of that table, which goes with them.
            params.field("from");
            params.field("to");
        }
        var vindex = new Vindex(name, type, Node.unquote(node.field("owner").text()), table);
        params.entries();
        unread.addAll(params.unread());
        unread.addAll(node.unread());
        return vindex;
    }

    private Table table(String name, Node node, Map<String, Vindex> vindexes, boolean sharded) {
        if (name.isBlank() || name.length() > 66) {
            throw node.wrong("is not a table's name");
        }
        Node increment = node.field("auto_increment");
        var table = new Table(
                Node.unquote(name),
                node.field("type").text(),
                node.field("column_vindexes").items().stream()
                        .map(use -> use(use, vindexes))
                        .toList(),
                increment.absent() ? "" : increment.field("column").name(),
                increment.field("sequence").text(),
                node.field("pinned").text(),
                node.field("source").text().replace("`", ""));
        if (!List.of("", "reference", "sequence").contains(table.type())) {
            throw node.field("type").wrong("must be reference, sequence or empty, not " + table.type());
        }
        if (sharded
                && table.type().isEmpty()
                && table.pinned().isEmpty()
                && table.uses().isEmpty()) {
            throw node.wrong("has no column_vindexes, which a table of a sharded keyspace needs");
        }
        unread.addAll(increment.unread());
        unread.addAll(node.unread());
        return table;
    }

    private Use use(Node node, Map<String, Vindex> vindexes) {
        Vindex vindex = vindexes.get(node.field("name").name());
        if (vindex == null) {
            throw node.field("name")
                    .wrong("is not among the vindexes: " + node.field("name").text());
        }
        List<String> columns =
                node.field("columns").items().stream().map(Node::name).toList();
        if (columns.isEmpty() == node.field("column").text().isEmpty()) {
            throw node.wrong("needs either column or columns");
        }
        unread.addAll(node.unread());
        return new Use(vindex, columns.isEmpty() ? List.of(node.field("column").name()) : columns);
    }
}
