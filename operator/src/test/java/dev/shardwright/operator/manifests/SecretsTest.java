package dev.shardwright.operator.manifests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwright.operator.Fixtures;
import dev.shardwright.operator.engine.TlsSockets;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;

class SecretsTest {
    private static final Instant NOW = Instant.parse("2027-01-01T00:00:00Z");
    private static final KeyPurposeId[] BOTH = {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};

    private final Metadata metadata = new Metadata(Fixtures.cluster(1, List.of()));
    private final List<String> names = Identity.requiredNames(metadata);
    private final Secret own = renewed(SecretManifests.internal(metadata), NOW);
    private final Authority theirs = Authority.create("theirs", NOW);

    @Test
    void overFifteenYearsEachStateTrustsItsNeighboursAndFewAreWritten() {
        Secret before = own;
        int writes = 0;
        for (int day = 0; day < 15 * 365; day += 10) {
            Instant now = NOW.plus(Duration.ofDays(day));
            Secret after = renewed(before, now);
            requireMutualTrust(before, after, now);
            assertThat(identity(after).flaw(metadata, now.plus(Duration.ofDays(60))))
                    .isEmpty();
            writes += after.equals(before) ? 0 : 1;
            before = after;
        }
        assertThat(writes).isBetween(20, 30);
        assertThat(identity(before).trusted())
                .hasSize(1)
                .isNotEqualTo(identity(own).trusted());
    }

    @Test
    void aBroughtCertificateComesAndGoesInStepsThatWaitForThePods() throws Exception {
        Secret brought = brought("RSA", names, BOTH);
        Secret before = own;
        for (int minute = 0; minute < 30; minute++) {
            Instant now = NOW.plus(Duration.ofMinutes(minute));
            Secret after =
                    minute < 15 ? SecretManifests.adopting(metadata, before, brought, now) : renewed(before, now);
            requireMutualTrust(before, after, now);
            assertThat(identity(after).chain().equals(identity(brought).chain()))
                    .isEqualTo(minute >= 5 && minute < 20);
            assertThat(identity(after).trusted()).hasSize(minute % 15 < 10 ? 2 : 1);
            TlsSockets.context(SecretManifests.credentials(after, SecretManifests.application(metadata)));
            before = after;
        }
    }

    @Test
    void keysInPkcs1AndSec1AreTaken() throws Exception {
        for (String algorithm : List.of("RSA", "EC")) {
            Secret brought = brought(algorithm, names, BOTH);
            assertThat(text(brought, "tls.key")).contains("BEGIN " + algorithm + " PRIVATE KEY");
            Secret internal = SecretManifests.adopting(metadata, SecretManifests.internal(metadata), brought, NOW);
            assertThat(text(internal, "tls.key")).contains("BEGIN PRIVATE KEY");
            assertThat(SecretManifests.adopting(metadata, internal, brought, NOW))
                    .isEqualTo(internal);
            TlsSockets.context(SecretManifests.credentials(internal, SecretManifests.application(metadata)));
        }
    }

    @Test
    void aWrongCertificateIsRefusedWithItsRemedy() throws Exception {
        Secret good = brought("EC", names, BOTH);
        Map.of(
                        "add *.shop-pods.ns.svc, localhost", brought("EC", names.subList(0, 1), BOTH),
                        "client auth", brought("EC", names, KeyPurposeId.id_kp_serverAuth),
                        "tls.key is not the key", with(good, "tls.key", text(own, "tls.key")),
                        "unencrypted PEM", with(good, "tls.key", "nonsense"),
                        "valid root", with(good, "ca.crt", text(own, "ca.crt")),
                        "in ca.crt: add it", with(good, "ca.crt", ""))
                .forEach((message, wrong) -> assertThatThrownBy(
                                () -> SecretManifests.adopting(metadata, own, wrong, NOW))
                        .hasMessageContaining(message));
        assertThatThrownBy(() -> SecretManifests.adopting(metadata, own, good, NOW.plus(Duration.ofDays(91))))
                .hasMessageContaining("expired at");
    }

    @Test
    void theUrisFollowThePassword() {
        Secret edited = with(SecretManifests.application(metadata), "password", "a b+@/é");
        Secret application = SecretManifests.application(metadata, edited, edited, own);
        assertThat(text(application, "uri")).startsWith("postgresql://app:a%20b%2B%40%2F%C3%A9@shop.ns.svc");
        assertThat(text(application, "jdbc-uri")).endsWith("&password=a%20b%2B%40%2F%C3%A9");
        assertThatThrownBy(() -> SecretManifests.application(metadata, edited, with(edited, "password", "a\n"), own))
                .hasMessageContaining("line break");
    }

    @Test
    void eachRequestRotatesThePasswordsOnce() {
        assertThat(SecretManifests.rotated(metadata, own)).isEqualTo(own);
        metadata.cluster().getMetadata().setAnnotations(Map.of("shardwright.dev/rotate-passwords", "1"));
        Secret rotated = SecretManifests.rotated(metadata, own);
        own.getData()
                .forEach((key, value) ->
                        assertThat(value.equals(rotated.getData().get(key))).isEqualTo(!key.endsWith("-password")));
        assertThat(SecretManifests.rotated(metadata, rotated)).isEqualTo(rotated);
    }

    private static void requireMutualTrust(Secret one, Secret other, Instant now) {
        assertThat(identity(one).issuedBy(identity(other).trusted(), now)).isTrue();
        assertThat(identity(other).issuedBy(identity(one).trusted(), now)).isTrue();
    }

    private Secret renewed(Secret internal, Instant now) {
        return SecretManifests.renewed(metadata, internal, "cluster.local", now);
    }

    private Secret brought(String algorithm, List<String> dnsNames, KeyPurposeId... usages) throws Exception {
        var generator = KeyPairGenerator.getInstance(algorithm, new BouncyCastleProvider());
        generator.initialize(algorithm.equals("EC") ? 256 : 2048);
        KeyPair keys = generator.generateKeyPair();
        var certificate = new JcaX509v3CertificateBuilder(
                        theirs.certificate(),
                        BigInteger.ONE,
                        Date.from(NOW),
                        Date.from(NOW.plus(Duration.ofDays(90))),
                        new X500Name("CN=shop"),
                        keys.getPublic())
                .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(usages))
                .addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(dnsNames.stream()
                                .map(name -> new GeneralName(GeneralName.dNSName, name))
                                .toArray(GeneralName[]::new)))
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(theirs.key()));
        Secret secret =
                new SecretBuilder().withMetadata(Fixtures.metadata("mine")).build();
        return with(
                with(with(secret, "ca.crt", pem(theirs.certificate())), "tls.crt", pem(certificate)),
                "tls.key",
                pem(keys.getPrivate()));
    }

    private static String pem(Object object) throws Exception {
        var text = new StringWriter();
        try (var writer = new JcaPEMWriter(text)) {
            writer.writeObject(object);
        }
        return text.toString();
    }

    private static Identity identity(Secret secret) {
        return new Identity(
                Pem.certificates(text(secret, "ca.crt")),
                Pem.certificates(text(secret, "tls.crt")),
                text(secret, "tls.key"));
    }

    private static Secret with(Secret secret, String key, String value) {
        return secret.edit()
                .addToData(key, Base64.getEncoder().encodeToString(value.getBytes(UTF_8)))
                .build();
    }

    private static String text(Secret secret, String key) {
        return new String(Base64.getDecoder().decode(secret.getData().getOrDefault(key, "")), UTF_8);
    }
}
