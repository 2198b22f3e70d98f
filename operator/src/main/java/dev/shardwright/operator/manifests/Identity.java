package dev.shardwright.operator.manifests;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.security.GeneralSecurityException;
import java.security.cert.CertPathBuilder;
import java.security.cert.CertStore;
import java.security.cert.CertificateParsingException;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.KeyPurposeId;

/** The certificate with which a cluster's parts both serve and log in to each other, and the CAs that they trust. */
record Identity(List<X509Certificate> trusted, List<X509Certificate> chain, String key) {

    /** Workers come and go under one certificate. Citus connects to itself, and people use kubectl port-forward. */
    static List<String> requiredNames(Metadata metadata) {
        return List.of("*." + metadata.namespace() + ".svc", metadata.podHost("*"), "localhost");
    }

    /** Why the cluster could not work with it at that time, and the remedy. */
    Optional<String> flaw(Metadata metadata, Instant time) {
        if (chain.isEmpty() || trusted.isEmpty()) {
            return Optional.of("it has no PEM certificate in " + (chain.isEmpty() ? "tls.crt" : "ca.crt") + ": add it");
        }
        X509Certificate leaf = chain.getFirst();
        Instant start = leaf.getNotBefore().toInstant();
        Instant end = leaf.getNotAfter().toInstant();
        if (time.isBefore(start) || time.isAfter(end)) {
            return Optional.of(
                    time.isAfter(end)
                            ? "its certificate expired at " + end + ": renew it"
                            : "its certificate is not valid until " + start);
        }
        if (!(leaf.getPublicKey() instanceof ECPublicKey
                || (leaf.getPublicKey() instanceof RSAPublicKey rsa
                        && rsa.getModulus().bitLength() >= 2048))) {
            return Optional.of("its key is of a kind that the nodes refuse: use EC, or RSA with at least 2048 bits");
        }
        if (Pem.keyOf(leaf, key).isEmpty()) {
            return Optional.of(
                    "tls.key is not the key of the first certificate in tls.crt: give that key, as unencrypted PEM");
        }
        if (!issuedBy(trusted, time)) {
            return Optional.of(
                    "tls.crt does not lead to a valid root in ca.crt: put the root there, and any intermediates after the certificate");
        }
        try {
            return lacks(leaf, metadata);
        } catch (CertificateParsingException e) {
            return Optional.of("its certificate's extensions cannot be read: issue it again");
        }
    }

    private static Optional<String> lacks(X509Certificate leaf, Metadata metadata) throws CertificateParsingException {
        List<String> names = Stream.ofNullable(leaf.getSubjectAlternativeNames())
                .flatMap(all -> all.stream())
                .filter(name -> name.getFirst().equals(GeneralName.dNSName))
                .map(name -> name.get(1).toString().toLowerCase(Locale.ROOT))
                .toList();
        List<String> missing = requiredNames(metadata).stream()
                .filter(name -> !names.contains(name))
                .toList();
        if (!missing.isEmpty()) {
            return Optional.of("its certificate lacks DNS names: add " + String.join(", ", missing));
        }
        // A certificate that lists no usages has them all.
        List<String> both = List.of(KeyPurposeId.id_kp_serverAuth.getId(), KeyPurposeId.id_kp_clientAuth.getId());
        boolean signs = leaf.getKeyUsage() == null || leaf.getKeyUsage()[0];
        return signs && requireNonNullElse(leaf.getExtendedKeyUsage(), both).containsAll(both)
                ? Optional.empty()
                : Optional.of(
                        "its certificate must both serve and log in: give it the usages digital signature, server auth and client auth");
    }

    /** As OpenSSL sees it, for which a chain ends only at a root, and only at one that has not expired. */
    boolean issuedBy(List<X509Certificate> authorities, Instant time) {
        try {
            var target = new X509CertSelector();
            target.setCertificate(chain.getFirst());
            var parameters = new PKIXBuilderParameters(
                    authorities.stream()
                            .filter(ca -> ca.getSubjectX500Principal().equals(ca.getIssuerX500Principal())
                                    && time.isBefore(ca.getNotAfter().toInstant()))
                            .map(ca -> new TrustAnchor(ca, null))
                            .collect(toSet()),
                    target);
            parameters.setRevocationEnabled(false);
            parameters.setDate(Date.from(time));
            parameters.addCertStore(CertStore.getInstance(
                    "Collection",
                    new CollectionCertStoreParameters(
                            Stream.concat(chain.stream(), authorities.stream()).toList())));
            CertPathBuilder.getInstance("PKIX").build(parameters);
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    @Override
    public String toString() {
        return "Identity[redacted]";
    }
}
