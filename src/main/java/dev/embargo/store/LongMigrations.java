package dev.embargo.store;

import io.quarkus.flyway.FlywayConfigurationCustomizer;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/** Lifts the server's time-outs and our own for a migration, which grows with the store. */
@Singleton
public final class LongMigrations implements FlywayConfigurationCustomizer, Callback {
  private int usualNetworkTimeout;

  @Override
  public void customize(FluentConfiguration migration) {
    migration.callbacks(this);
  }

  @Override
  public boolean supports(Event event, Context context) {
    return event == Event.BEFORE_EACH_MIGRATE || event == Event.AFTER_EACH_MIGRATE;
  }

  @Override
  public void handle(Event event, Context context) {
    Connection connection = context.getConnection();
    try (Statement statement = connection.createStatement()) {
      if (event == Event.BEFORE_EACH_MIGRATE) {
        usualNetworkTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, 0);
        statement.execute(
            """
            select set_config(name, '0', true) from pg_settings
            where name in ('statement_timeout', 'lock_timeout', 'transaction_timeout')
            """);
      } else {
        connection.setNetworkTimeout(Runnable::run, usualNetworkTimeout);
      }
    } catch (SQLException failure) {
      throw new SqlFailure(failure);
    }
  }

  @Override
  public boolean canHandleInTransaction(Event event, Context context) {
    return true;
  }

  @Override
  public String getCallbackName() {
    return "long migrations";
  }
}
