package dev.shardwright.operator.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.util.io.pem.PemReader;
import org.postgresql.PGProperty;
import org.postgresql.ssl.WrappedFactory;

/** Trusts one cluster's CAs and presents its client certificate. The driver's own factory reads only files. */
public final class TlsSockets extends WrappedFactory {
    private static final String CA = "shardwright.ca";
    private static final String CERTIFICATE = "shardwright.certificate";
    private static final String KEY = "shardwright.key";
    private static final char[] NO_PASSWORD = {};
    /** By the texts that they were parsed from. A context takes a few KiB, and each renewal brings one. */
    private static final Map<Credentials, SSLContext> CONTEXTS = new ConcurrentHashMap<>();

    static void configure(Properties properties, Credentials credentials) {
        PGProperty.SSL_MODE.set(properties, "verify-full");
        PGProperty.SSL_FACTORY.set(properties, TlsSockets.class.getName());
        properties.setProperty(CA, credentials.caCertificate());
        properties.setProperty(CERTIFICATE, credentials.certificate());
        properties.setProperty(KEY, credentials.key());
    }

    /** Called by the driver. */
    public TlsSockets(Properties properties) throws GeneralSecurityException, IOException {
        var credentials = new Credentials(
                Map.of(), properties.getProperty(CA), properties.getProperty(CERTIFICATE), properties.getProperty(KEY));
        SSLContext context = CONTEXTS.get(credentials);
        if (context == null) {
            context = context(credentials);
            if (CONTEXTS.size() > 4096) {
                CONTEXTS.clear();
            }
            CONTEXTS.put(credentials, context);
        }
        factory = context.getSocketFactory();
    }

    public static SSLContext context(Credentials credentials) throws GeneralSecurityException, IOException {
        KeyStore trusted = emptyStore();
        for (Certificate ca : certificates(credentials.caCertificate())) {
            trusted.setCertificateEntry("ca" + trusted.size(), ca);
        }
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);

        byte[] pkcs8 = new PemReader(new StringReader(credentials.key()))
                .readPemObject()
                .getContent();
        Certificate[] chain = certificates(credentials.certificate());
        KeyStore own = emptyStore();
        own.setKeyEntry(
                "client",
                KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
                        .generatePrivate(new PKCS8EncodedKeySpec(pkcs8)),
                NO_PASSWORD,
                chain);
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(own, NO_PASSWORD);

        var context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    /** JKS, because PKCS12 would spend thousands of hash rounds on a store that never leaves memory. */
    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        var store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private static Certificate[] certificates(String pem) throws GeneralSecurityException {
        return CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
                .toArray(Certificate[]::new);
    }
}
