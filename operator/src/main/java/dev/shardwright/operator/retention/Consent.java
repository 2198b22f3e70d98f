package dev.shardwright.operator.retention;

import dev.shardwright.api.RetentionStatus;
import dev.shardwright.operator.engine.expiry.RetentionLog.Entry;
import dev.shardwright.operator.engine.expiry.RetentionLog.Grant;
import dev.shardwright.operator.engine.expiry.RetentionLog.Offer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Whether a policy may delete, and when. A token is random and comes with a finished report, so it can be neither
 * guessed nor used for another table.
 */
record Consent(Policy policy, Entry entry) {

    /** Takes a confirmation, a longer age or another schedule into the entry. */
    static Consent of(Policy policy, Entry entry, Instant now) {
        Grant confirmed = entry.confirmed();
        Offer offer = entry.offer();
        long since = entry.timetable().equals(policy.timetable()) ? entry.since() : now.getEpochSecond();
        if (offer != null && allows(offer.grant(), policy)) {
            confirmed = offer.grant();
            since = now.getEpochSecond();
        }
        if (confirmed != null && covers(confirmed, policy)) {
            // Going back to the shorter age would remove rows that its report never saw.
            confirmed = new Grant(confirmed.token(), confirmed.subject(), policy.hours(), confirmed.cascades());
        }
        boolean inForce = confirmed != null && allows(confirmed, policy);
        return new Consent(
                policy, new Entry(confirmed, inForce ? null : offer, policy.timetable(), since, entry.lastRun()));
    }

    private static boolean covers(Grant grant, Policy policy) {
        return grant.subject().equals(policy.subject()) && grant.hours() <= policy.hours();
    }

    private static boolean allows(Grant grant, Policy policy) {
        return covers(grant, policy) && grant.token().equals(policy.confirm());
    }

    boolean inForce() {
        return entry.confirmed() != null && allows(entry.confirmed(), policy);
    }

    /** Whether whoever confirmed it was told of all these. */
    boolean allowsCascades(List<String> cascades) {
        return inForce() && cascades().containsAll(cascades);
    }

    /** Those that the confirmed report named. */
    List<String> cascades() {
        return entry.confirmed() == null ? List.of() : entry.confirmed().cascades();
    }

    /** The report for just this policy. */
    Optional<Offer> offer() {
        return Optional.ofNullable(entry.offer())
                .filter(offer -> covers(offer.grant(), policy) && offer.grant().hours() == policy.hours());
    }

    Instant nextRun() {
        return policy.next(Instant.ofEpochSecond(entry.since()));
    }

    boolean runDue(Instant now) {
        return inForce() && !nextRun().isAfter(now);
    }

    /** The rows are counted again whenever they would have been removed, so that the report stays true. */
    boolean reportDue(Instant now) {
        return !inForce()
                && offer().map(offer -> !policy.next(
                                        Instant.parse(offer.report().countedAt()))
                                .isAfter(now))
                        .orElse(true);
    }

    /** A token that is on its way through review outlasts a new count. */
    Grant grant(List<String> cascades, String random) {
        return offer().map(Offer::grant)
                .filter(grant -> grant.cascades().equals(cascades))
                .orElseGet(() -> new Grant(policy.age() + "-" + random, policy.subject(), policy.hours(), cascades));
    }

    Entry reported(Offer offer) {
        return new Entry(entry.confirmed(), offer, entry.timetable(), entry.since(), entry.lastRun());
    }

    Entry ran(RetentionStatus.Run run, Instant now) {
        return new Entry(entry.confirmed(), null, entry.timetable(), now.getEpochSecond(), run);
    }

    Entry revoked() {
        return new Entry(null, null, entry.timetable(), entry.since(), entry.lastRun());
    }
}
