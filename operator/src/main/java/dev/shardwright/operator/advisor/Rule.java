package dev.shardwright.operator.advisor;

import dev.shardwright.api.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The kinds of finding, each named like its reason. */
enum Rule {
    FewKeyValues,
    SkewedKey,
    LastShardTakesWrites,
    SequentialScans,
    AsksEveryShard,
    FastGrowth;

    /** @param reword whether a finding that stands may take new figures */
    static List<Finding> findings(
            Subject subject, Reading.Table table, History history, List<Finding> before, boolean reword) {
        var findings = new ArrayList<Finding>();
        for (Rule rule : values()) {
            Optional<Finding> standing = before.stream()
                    .filter(finding -> finding.reason().equals(rule.name()))
                    .findFirst();
            var evidence = new Evidence(
                    subject, table, history, standing.map(Finding::message).orElse(""));
            Opinion opinion = evidence.large() ? rule.judge(evidence) : Opinion.Nothing.Wrong;
            if (opinion instanceof Opinion.Found found && (standing.isEmpty() || reword)) {
                findings.add(new Finding(rule.name(), found.message(), found.manifest()));
            } else if (opinion != Opinion.Nothing.Wrong) {
                standing.ifPresent(findings::add);
            }
        }
        return findings;
    }

    private Opinion judge(Evidence evidence) {
        return switch (this) {
            case FewKeyValues -> KeyRules.fewValues(evidence);
            case SkewedKey -> KeyRules.skew(evidence);
            case LastShardTakesWrites -> WriteRules.lastShard(evidence);
            case SequentialScans -> ScanRule.judge(evidence);
            case AsksEveryShard -> ScatterRule.judge(evidence);
            case FastGrowth -> WriteRules.growth(evidence);
        };
    }
}
