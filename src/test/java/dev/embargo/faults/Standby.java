package dev.embargo.faults;

import static dev.embargo.harness.Servers.services;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Wait;
import java.sql.SQLException;

/** The two PostgreSQL servers, of which one follows the other synchronously. */
final class Standby {
  private Standby() {}

  static void attach(String standby, String primary) throws SQLException {
    // The copy is made first, so that it has no standby to wait for once it is promoted.
    services("follow", standby, primary);
    setStandbyNames(primary, "*");
    String synchronous = "select count(*) from pg_stat_replication where sync_state = 'sync'";
    Wait.until("a synchronous standby", () -> Site.onServer(primary, synchronous).equals("1"));
    // This commit waits until the standby has everything from before it was synchronous.
    Site.onServer(primary, "comment on database postgres is 'replicated'");
  }

  /** Kills the primary, promotes the standby, and after {@code meanwhile} gives it a standby. */
  static void failOver(Runnable meanwhile) throws SQLException {
    String heir = isStandby("postgres") ? "postgres" : "postgres-2";
    String victim = heir.equals("postgres") ? "postgres-2" : "postgres";
    services("kill", victim);
    assertThat(Site.onServer(heir, "select pg_promote()")).isEqualTo("t");
    meanwhile.run();
    attach(victim, heir);
  }

  /** Leaves the first server as the only one. */
  static void detach() throws SQLException {
    if (isStandby("postgres")) {
      failOver(() -> {});
    }
    setStandbyNames("postgres", "");
    services("kill", "postgres-2");
  }

  private static boolean isStandby(String server) throws SQLException {
    return Site.onServer(server, "select pg_is_in_recovery()").equals("t");
  }

  private static void setStandbyNames(String server, String names) throws SQLException {
    Site.onServer(server, "alter system set synchronous_standby_names = '" + names + "'");
    Site.onServer(server, "select pg_reload_conf()");
  }
}
