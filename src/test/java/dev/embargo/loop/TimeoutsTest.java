package dev.embargo.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class TimeoutsTest {
  @Test
  void eachLiesBelowTheOneThatCountsOnIt() throws IOException {
    Properties settings = new Properties();
    try (Reader file =
        Files.newBufferedReader(Path.of("src/main/resources/application.properties"))) {
      settings.load(file);
    }
    String socket = "quarkus.datasource.jdbc.additional-jdbc-properties.socketTimeout";

    assertRising(
        Timeouts.LONGEST_ROUND,
        Timeouts.LAST_PUBLISH,
        Timeouts.LONGEST_ROUND.plus(Timeouts.BROKER_ANSWER),
        Timeouts.STATEMENT,
        Duration.ofSeconds(Long.parseLong(settings.getProperty(socket))),
        Timeouts.IDLE_IN_TRANSACTION,
        Timeouts.LONGEST_TRANSACTION);
    assertRising(
        Timeouts.CONFIRM_IN_ROUND,
        Timeouts.CONFIRM.plus(Timeouts.LONGEST_ROUND),
        Timeouts.CONFIRM_ABANDONED);
    assertRising(Timeouts.LONGEST_SLEEP, Timeouts.CHANGE_HORIZON, Timeouts.CHANGES_KEPT);
  }

  private static void assertRising(Duration... times) {
    assertThat(List.of(times)).isSorted().doesNotHaveDuplicates();
  }
}
