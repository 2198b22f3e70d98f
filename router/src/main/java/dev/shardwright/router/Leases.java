package dev.shardwright.router;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;

/** One router's dealings with shardwright.generator. */
record Leases(Pools pools, UUID client) implements Ids.Lessor {
    @Override
    public Ids.Lease lease() throws SQLException {
        try (Connection coordinator = pools.coordinator();
                PreparedStatement statement =
                        coordinator.prepareStatement("SELECT * FROM shardwright.lease_generator(?)")) {
            statement.setObject(1, client);
            try (ResultSet row = statement.executeQuery()) {
                row.next();
                return new Ids.Lease(row.getInt("number"), row.getLong("valid_from"), row.getLong("valid_until"));
            }
        }
    }

    @Override
    public void giveBack(long unusedFrom) throws SQLException {
        try (Connection coordinator = pools.coordinator();
                PreparedStatement statement =
                        coordinator.prepareStatement("SELECT shardwright.return_generator(?, ?)")) {
            statement.setObject(1, client);
            statement.setLong(2, unusedFrom);
            statement.execute();
        }
    }
}
