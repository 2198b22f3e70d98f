package dev.shardwright.operator.table;

import dev.shardwright.api.DistributedTable;
import dev.shardwright.api.ReferenceTable;
import dev.shardwright.api.TableResource;
import dev.shardwright.api.TableStatus;
import dev.shardwright.api.TenantPlacement;
import dev.shardwright.api.TenantPlacementStatus;
import dev.shardwright.operator.engine.Rules;
import dev.shardwright.operator.engine.Schema;
import dev.shardwright.operator.kube.Conditions;
import dev.shardwright.operator.kube.StatusWriter;
import dev.shardwright.operator.kube.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the status of a table's resource, or of a TenantPlacement. */
record TableReport(StatusWriter statuses) {

    void write(TableResource resource, Verdict verdict) {
        write(resource, verdict, List.of(), null);
    }

    void write(
            TableResource resource,
            Verdict verdict,
            Schema.@Nullable Table table,
            Rules rules,
            Optional<Verdict> placed) {
        if (table == null) {
            write(resource, verdict);
        } else {
            write(
                    resource,
                    verdict,
                    Stream.concat(
                                    rules.remarks(table).stream(),
                                    placed.stream()
                                            .map(how -> new Rules.Remark(
                                                    TableStatus.PLACED, how.ready(), how.reason(), how.message())))
                            .toList(),
                    table.spread() == Schema.Spread.Distributed ? table.shards() : null);
        }
    }

    void write(TenantPlacement tenant, Verdict verdict) {
        var conditions = new Conditions(tenant, tenant.getStatus(), verdict);
        statuses.write(tenant, new TenantPlacementStatus(conditions.generation(), conditions.list()));
    }

    private void write(TableResource resource, Verdict verdict, List<Rules.Remark> remarks, @Nullable Integer shards) {
        var conditions = new Conditions(resource, resource.getStatus(), verdict);
        remarks.forEach(remark -> conditions.add(remark.type(), remark.holds(), remark.reason(), remark.message()));
        var status = new TableStatus(conditions.generation(), conditions.list(), shards);
        if (resource instanceof DistributedTable distributed) {
            statuses.write(distributed, status);
        } else {
            statuses.write((ReferenceTable) resource, status);
        }
    }
}
