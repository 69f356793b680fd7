package dev.embargo.store;

import dev.embargo.config.WrongSetting;
import dev.embargo.loop.Outage;
import io.quarkus.flyway.FlywayConfigurationCustomizer;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.util.Objects;
import org.eclipse.microprofile.config.Config;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.postgresql.Driver;

/**
 * Stops a start that the database turns away. The migration would take it for an outage and wait.
 */
@Singleton
public final class DatabaseLogin implements FlywayConfigurationCustomizer {
  private static final String URL = "quarkus.datasource.jdbc.url";

  /** Left to the driver, the error would quote the URL, password and all. */
  public static void checkUrl(Config config) {
    String url = config.getOptionalValue(URL, String.class).orElse("");
    if (Driver.parseURL(url, null) == null) {
      throw new WrongSetting(URL, "must look like jdbc:postgresql://host:5432/database");
    }
  }

  @Override
  public void customize(FluentConfiguration migration) {
    try {
      migration.getDataSource().getConnection().close();
    } catch (SQLException failure) {
      String state = Objects.toString(failure.getSQLState(), "");
      if (state.startsWith("28") || state.equals("08004")) {
        throw new WrongSetting(
            "quarkus.datasource.username",
            "or its password is refused by PostgreSQL: " + Outage.describe(failure));
      }
      if (state.equals("3D000")) {
        throw new WrongSetting(URL, "names a database that does not exist");
      }
    }
  }
}
