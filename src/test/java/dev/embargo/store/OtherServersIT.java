package dev.embargo.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.ApplicationDatabase;
import dev.embargo.harness.Database;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A PostgreSQL whose settings are not the defaults, and that others use too. */
class OtherServersIT {
  private static final String SETTINGS =
      "current_setting('transaction_isolation') || ', ' || current_setting('synchronous_commit')";

  @RegisterExtension static final ApplicationDatabase shop = new ApplicationDatabase("strict");
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService(OtherServersIT::setUp);

  private static Replica setUp(Replica replica) {
    shop.readBy(replica);
    for (Database database : List.of(sandbox.database(), shop.database())) {
      database.execute("create publication everything for all tables");
      String alter = "alter database " + database.column("select current_database()").get(0);
      database.execute(alter + " set default_transaction_isolation = 'repeatable read'");
      database.execute(alter + " set synchronous_commit = off");
      database.execute(alter + " set lock_timeout = '20ms'");
    }
    return replica;
  }

  @Test
  void correctionsThatRaceLeaveOneScheduledMessageUnderEachKey() {
    List<CompletableFuture<Http.Reply>> replies;
    try (Fault stall = sandbox.database().blockWrites("scheduled_message")) {
      replies =
          IntStream.range(0, 2)
              .mapToObj(i -> List.of(RestMessage.to("raced").key("raced").body("v" + i).waiting()))
              .map(batch -> inBackground(() -> sandbox.http().post("/messages/batch", batch)))
              .toList();
      sandbox.database().awaitBlockedWriter();
      sandbox
          .broker()
          .publish(
              AmqpMessage.to("raced")
                  .header("x-schedule-key", "raced")
                  .visibleFrom(Wait.inSeconds(3600)));
      Wait.until("two that wait", () -> sandbox.database().blockedWriters() >= 2);
    }
    replies.forEach(reply -> reply.join().expect(200));
    Wait.until("all three", () -> sandbox.api().list(Map.of("key", "raced")).size() == 3);

    assertThat(sandbox.api().list(Map.of("key", "raced", "state", "scheduled"))).hasSize(1);
  }

  @Test
  void anOutboxIsReadWithOurSettings() {
    shop.database()
        .execute(
            """
            create table seen (settings text);
            create function see() returns trigger language plpgsql security definer as
              'begin insert into seen select %s; return null; end';
            create trigger see after delete on embargo_outbox for each row execute function see();
            insert into embargo_outbox (routing_key, payload_text, delay) values ('row', '', '1h')
            """
                .formatted(SETTINGS.replace("'", "''")));
    shop.awaitEmptyOutbox();

    assertThat(shop.database().column("select * from seen")).containsExactly("read committed, on");
  }

  @ParameterizedTest
  @CsvSource({
    "off,on,true",
    "local,on,false",
    "remote_write,on,true",
    "remote_apply,remote_apply,false"
  })
  void aCommitIsMadeDurableButNeverWeakerAndNothingOutlivesTheTransaction(
      String set, String used, boolean atomic) throws SQLException {
    try (Connection connection = sandbox.database().connect();
        var statement = connection.createStatement()) {
      statement.execute("set synchronous_commit = " + set);

      String during =
          new Tx(connection, atomic)
              .run(tx -> tx.one("select " + SETTINGS, row -> row.getString(1)));

      assertThat(during).isEqualTo("read committed, " + used);
      var after = statement.executeQuery("select " + SETTINGS);
      after.next();
      assertThat(after.getString(1)).isEqualTo("repeatable read, " + set);
    }
  }

  @Test
  void everyTableCanBeDeletedFromUnderAPublicationOfAllTables() {
    List<String> tables =
        sandbox.database().column("select tablename from pg_tables where schemaname = 'public'");

    assertThat(tables).contains("count_change");
    tables.forEach(table -> sandbox.database().execute("delete from " + table + " where false"));
  }

  @Test
  void aDeploymentInAnotherSchemaSharesNoLockAndEndsNoneOfOurSessions() throws SQLException {
    sandbox.database().execute("create schema neighbour");
    Replica neighbour =
        sandbox
            .newReplica()
            .env(
                "QUARKUS_DATASOURCE_JDBC_URL",
                sandbox.database().url() + "?currentSchema=neighbour")
            .env("EMBARGO_PREFIX", "neighbour")
            .start();
    Http theirs = new Http(neighbour.url());

    try (Connection frozen = sandbox.database().connect()) {
      String ourName =
          new Tx(frozen, true)
              .run(tx -> {
                Locks.instructions(tx);
                Locks.rules(tx);
                theirs.schedule(RestMessage.to("theirs").key("theirs").waiting());
                theirs.put("/destinations?routingKey=x", Map.of("paused", true)).expect(200);
                return sessionName(tx);
              });
      frozen.setSchema("neighbour");
      frozen.commit();
      assertThat(new Tx(frozen, true).run(OtherServersIT::sessionName)).isNotEqualTo(ourName);
    }
  }

  @Test
  void aMigrationMayTakeLongerThanTheServersTimeOutAndOurOwn() {
    Database database = sandbox.database();
    database.execute(
        """
        create schema slow;
        create sequence slow_once;
        create function take_long() returns event_trigger language plpgsql as
          $$ begin if nextval('public.slow_once') = 1 then perform pg_sleep(3.2); end if; end $$;
        create event trigger take_long on ddl_command_start when tag in ('CREATE FUNCTION')
          execute function take_long()
        """);
    String limits = "&socketTimeout=3&options=-c%20statement_timeout=3s";

    sandbox
        .newReplica()
        .env("QUARKUS_DATASOURCE_JDBC_URL", database.url() + "?currentSchema=slow" + limits)
        .env("EMBARGO_PREFIX", "slow")
        .start();

    assertThat(database.column("select is_called from slow_once")).containsExactly("t");
  }

  private static String sessionName(Tx tx) {
    return tx.one("show application_name", row -> row.getString(1));
  }

  private static <T> CompletableFuture<T> inBackground(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, task -> new Thread(task).start());
  }
}
