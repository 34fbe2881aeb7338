package awkward;

import java.sql.ResultSet;
import java.sql.SQLException;

/** Needs a stub of a large interface. */
public final class Ledger {
    private Ledger() {}

    public static int overdrawn(ResultSet rows) throws SQLException {
        int count = 0;
        while (rows.next()) {
            if (rows.getLong("balance") < -500) {
                count++;
            }
        }
        return count;
    }
}
