package dev.embargo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExamplesInDocsTest {
  @ParameterizedTest
  @CsvSource({
    "clients.md, clients/Remind.java",
    "clients.md, clients/remind.js",
    "clients.md, clients/remind.py",
    "sources.md, story-feed/embargo.properties",
    "sources.md, celery/embargo.properties",
    "sources.md, celery/tasks.py",
    "leaving-the-plugin.md, delayed-exchange/embargo.properties",
    "outbox.md, inbox/ship_orders.py"
  })
  void aPageShowsTheExampleAsTheTestsRunIt(String page, String example) throws IOException {
    assertThat(Files.readString(Path.of("docs", page)))
        .contains(Files.readString(Path.of("examples", example)));
  }
}
