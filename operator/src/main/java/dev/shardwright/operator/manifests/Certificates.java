package dev.shardwright.operator.manifests;

import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A cluster's certificates, and their next step. Pods see a change at different times, so a CA changes in three: all
 * trust both, then all use the new one, then the old one goes.
 *
 * @param caKey the key of the cluster's newest own CA, or empty
 * @param settled when everybody can be taken to have seen the last of those steps
 */
record Certificates(Identity identity, String caKey, Instant settled) {
    /** For the kubelets to update the pods' files, which can take them two minutes. */
    private static final Duration SPREAD = Duration.ofMinutes(5);
    /** For applications that read ca.crt only when they start, before a change that nobody asked for. */
    private static final Duration NOTICE = Duration.ofDays(30);

    /** One step towards a fresh certificate from the cluster's own CA. */
    Certificates renewed(Metadata metadata, String clusterDomain, Instant now) {
        Optional<Authority> own = identity.trusted().stream()
                .flatMap(ca -> Pem.keyOf(ca, caKey).map(key -> new Authority(ca, key)).stream())
                .findFirst();
        Authority authority =
                own.filter(ca -> !due(ca.certificate(), now)).orElseGet(() -> Authority.create(metadata.name(), now));
        List<X509Certificate> trusted = List.of(authority.certificate());
        boolean fresh = identity.flaw(metadata, now).isEmpty()
                && identity.issuedBy(trusted, now)
                && !due(identity.chain().getFirst(), now);
        String service = metadata.name() + "." + metadata.namespace();
        List<String> names = Stream.concat(
                        Stream.of(metadata.name(), service, service + ".svc", service + ".svc." + clusterDomain),
                        Identity.requiredNames(metadata).stream())
                .toList();
        Identity wanted = fresh
                ? new Identity(trusted, identity.chain(), identity.key())
                : authority.issue(metadata.name(), names, now);
        return towards(wanted, Pem.of(authority.key()), own.isPresent() ? NOTICE : SPREAD, metadata, now);
    }

    /** One step towards a certificate that the user has brought. */
    Certificates adopting(Identity brought, Metadata metadata, Instant now) {
        return towards(brought, "", SPREAD, metadata, now);
    }

    private Certificates towards(Identity wanted, String wantedCaKey, Duration notice, Metadata metadata, Instant now) {
        if (identity.flaw(metadata, now).isPresent() && !wanted.issuedBy(identity.trusted(), now)) {
            // Nothing works that waiting could keep working.
            return new Certificates(wanted, wantedCaKey, now);
        }
        List<X509Certificate> both = Stream.concat(identity.trusted().stream(), wanted.trusted().stream())
                .distinct()
                .toList();
        Instant ready = identity.trusted().containsAll(wanted.trusted()) ? settled : now.plus(notice);
        boolean waiting = now.isBefore(ready);
        if (identity.chain().equals(wanted.chain()) && identity.key().equals(wanted.key())) {
            return new Certificates(
                    waiting ? new Identity(both, wanted.chain(), wanted.key()) : wanted, wantedCaKey, ready);
        }
        return waiting && identity.flaw(metadata, now.plus(SPREAD)).isEmpty()
                ? new Certificates(new Identity(both, identity.chain(), identity.key()), wantedCaKey, ready)
                : new Certificates(
                        new Identity(both, wanted.chain(), wanted.key()),
                        wantedCaKey,
                        both.equals(wanted.trusted()) ? ready : now.plus(SPREAD));
    }

    /** With a third of its life left. */
    private static boolean due(X509Certificate certificate, Instant now) {
        Instant end = certificate.getNotAfter().toInstant();
        return now.isAfter(end.minus(
                Duration.between(certificate.getNotBefore().toInstant(), end).dividedBy(3)));
    }

    @Override
    public String toString() {
        return "Certificates[redacted]";
    }
}
