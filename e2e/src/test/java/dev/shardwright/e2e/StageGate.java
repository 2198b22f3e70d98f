package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

/** Holds the Postgres engine's moves as they reach a stage, by a trigger on the catalog. */
final class StageGate implements AutoCloseable {
    private final Shop shop;
    private final Session session;
    private final String stage;

    /** @param stage one of the catalog's, or settled */
    StageGate(Shop shop, String stage) {
        this.shop = shop;
        this.stage = stage;
        this.session = shop.connectAsSuperuser(Shop.COORDINATOR);
        session.run("""
                CREATE OR REPLACE FUNCTION shardwright.gate() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$
                BEGIN
                    PERFORM pg_advisory_xact_lock_shared(43, hashtext(CASE WHEN NEW.settled THEN 'settled' ELSE NEW.stage END));
                    RETURN NEW;
                END $$;
                SET event_triggers = off;
                CREATE OR REPLACE TRIGGER shardwright_gate BEFORE UPDATE OF stage, waits_for, settled ON shardwright.move
                FOR EACH ROW EXECUTE FUNCTION shardwright.gate('shardwright.move');
                SELECT pg_advisory_lock(43, hashtext('%s'))""".formatted(stage));
    }

    /** A move that has come this far. */
    record Held(String id, String shard, String source, String target, String targetDatabase) {}

    Held awaitMove() {
        Kube.eventually(() -> assertThat(session.run("SELECT pid FROM pg_locks WHERE classid = 43 AND NOT granted"))
                .as("a move at the stage %s", stage)
                .isNotEmpty());
        String[] move = session.run(
                        "SELECT id, shard, sources[1].worker, targets[1].worker, targets[1].database FROM shardwright.open_move ORDER BY id DESC")
                .getFirst()
                .split("\\|");
        return new Held(move[0], move[1], move[2], move[3], move[4]);
    }

    /** Lets a move commit, and holds it before its clean-up. */
    void passOnlyTheCommit(Held move) {
        session.run(
                "SELECT pg_advisory_lock(hashtextextended('shardwright_move_%s', 0)), pg_advisory_unlock(43, hashtext('%s'))"
                        .formatted(move.id(), stage));
        Kube.eventually(() -> assertThat(
                        shop.sqlOn(Shop.COORDINATOR, "SELECT stage FROM shardwright.move WHERE id = " + move.id()))
                .containsExactly("switched"));
    }

    @Override
    public void close() {
        session.close();
    }
}
