package dev.shardwright.cli.advise;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddressTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://me:a+b%2Fc@d@db:5433/shop?sslmode=require | jdbc:postgresql://db:5433/shop | a+b/c@d
            postgres://me@[::1]/shop                               | jdbc:postgresql://[::1]/shop   | inherited
            jdbc:postgresql://a,b/shop?user=me&password=x@y%26z    | jdbc:postgresql://a,b/shop     | x@y&z
            """)
    void credentialsAreKeptOutOfTheUrl(String given, String url, String password) {
        var address = new Address(given, Map.of("PGPASSWORD", "inherited"));
        assertThat(address.url).isEqualTo(url);
        assertThat(address.properties).containsEntry("user", "me").containsEntry("password", password);
    }
}
