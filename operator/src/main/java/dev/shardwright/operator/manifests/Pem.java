package dev.shardwright.operator.manifests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;

/** Reads and writes certificates and keys. What cannot be read counts as absent. */
final class Pem {
    private Pem() {}

    static List<X509Certificate> certificates(String text) {
        try {
            return CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(text.getBytes(UTF_8)))
                    .stream()
                    .map(X509Certificate.class::cast)
                    .toList();
        } catch (CertificateException e) {
            return List.of();
        }
    }

    /** The key in PKCS#1, SEC1 or PKCS#8, if it is this certificate's. */
    static Optional<PrivateKey> keyOf(X509Certificate certificate, String text) {
        try (var parser = new PEMParser(new StringReader(text))) {
            // OpenSSL writes a curve's parameters before its key.
            for (Object read = parser.readObject(); read != null; read = parser.readObject()) {
                if ((read instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : read)
                        instanceof PrivateKeyInfo info) {
                    String algorithm = certificate.getPublicKey().getAlgorithm();
                    PrivateKey key = KeyFactory.getInstance(algorithm)
                            .generatePrivate(new PKCS8EncodedKeySpec(info.getEncoded()));
                    var signature = Signature.getInstance(algorithm.equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
                    signature.initSign(key);
                    byte[] proof = signature.sign();
                    signature.initVerify(certificate.getPublicKey());
                    return signature.verify(proof) ? Optional.of(key) : Optional.empty();
                }
            }
            return Optional.empty();
        } catch (GeneralSecurityException | IOException | IllegalArgumentException | IllegalStateException e) {
            return Optional.empty();
        }
    }

    static String of(List<X509Certificate> certificates) {
        return certificates.stream().map(Pem::of).collect(joining());
    }

    static String of(X509Certificate certificate) {
        try {
            return block("CERTIFICATE", certificate.getEncoded());
        } catch (CertificateException e) {
            throw new IllegalStateException(e);
        }
    }

    static String of(PrivateKey key) {
        return block("PRIVATE KEY", key.getEncoded());
    }

    private static String block(String type, byte[] content) {
        return "-----BEGIN " + type + "-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content) + "\n-----END " + type
                + "-----\n";
    }
}
