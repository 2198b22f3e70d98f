package dev.shardwright.e2e;

import static dev.shardwright.e2e.Kube.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.ShardClusterSpec.EngineName;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is wrong with a node shows in the doctor's report, and the remedy that it names works. */
class HealthIT {
    private final Shop shop = SharedShop.get();

    private void awaitDoctor(String... words) {
        eventually(() -> {
            shop.poke();
            assertThat(shop.shard("doctor").output().replaceAll("\\s+", " ")).contains(words);
        });
    }

    @Test
    @AboveTheEngine
    void eachReadOnlyPrimaryIsNamed() {
        List<String> nodes = List.of(Shop.worker(0), Shop.worker(1));
        nodes.forEach(node -> configure(node, "SET default_transaction_read_only = on"));
        try {
            awaitDoctor(
                    "NodeReadOnly",
                    "shop-main-0: it is read-only",
                    "shop-main-1: it is read-only",
                    "ALTER SYSTEM RESET");
        } finally {
            nodes.forEach(node -> configure(node, "RESET default_transaction_read_only"));
        }
        shop.awaitReady();
    }

    private void configure(String node, String change) {
        shop.sqlOn(node, "ALTER SYSTEM " + change);
        shop.sqlOn(node, "SELECT pg_reload_conf()");
    }

    @Test
    @OnlyOn(EngineName.Citus)
    void metadataOutOfSyncIsNamed() {
        shop.sqlOn(
                Shop.COORDINATOR,
                "SELECT stop_metadata_sync_to_node('%s', 5432, false)".formatted(shop.host(Shop.worker(1))));
        try {
            awaitDoctor("NodeOutOfSync", "shop-main-1", "citus_activate_node");
        } finally {
            shop.sqlOn(
                    Shop.COORDINATOR,
                    "SELECT citus_activate_node(nodename, nodeport) FROM pg_dist_node WHERE NOT (isactive AND metadatasynced)");
        }
        shop.awaitReady();
    }

    @Test
    @Tag("long")
    void anIdleSlotAndAnAbandonedTransactionAreNamed() {
        boolean citus = EngineProbe.ENGINE == EngineName.Citus;
        try (Session session = shop.connectAsSuperuser(Shop.worker(0), "postgres")) {
            session.run("SELECT pg_create_logical_replication_slot('forgotten', 'pgoutput')");
            if (citus) {
                session.run("BEGIN; PREPARE TRANSACTION 'o''clock'");
                awaitDoctor("AbandonedTransaction", "'o''clock' in postgres");
                session.run("ROLLBACK PREPARED 'o''clock'");
            }
            awaitDoctor("LeftoverSlot", "'forgotten' in postgres");
            session.run("SELECT pg_drop_replication_slot('forgotten')");
        }
        eventually(
                () -> assertThat(shop.shard("doctor").output()).doesNotContain("LeftoverSlot", "AbandonedTransaction"));
    }
}
