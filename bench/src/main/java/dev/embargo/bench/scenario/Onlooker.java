package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Http;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.system.Embargo;
import dev.embargo.bench.system.Kind;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Makes the requests of an open console, on its dearest view, beside a steady load. */
record Onlooker(Embargo embargo, Trials trials) {
  private static final int REFRESH_SECONDS = 5;

  void watch() throws Exception {
    CountDownLatch over = new CountDownLatch(1);
    Future<Boolean> console =
        Background.start(() -> {
          try (Http http = embargo.connect()) {
            do {
              refresh(http);
            } while (!over.await(REFRESH_SECONDS, TimeUnit.SECONDS));
          }
          return true;
        });
    try {
      for (int repeat = 0; repeat < trials.effort().repeats(); repeat++) {
        trials.lateness(
            Figure.millis("Lateness p99 with a console open"), Kind.EMBARGO.steadyRate(), 8);
      }
    } finally {
      over.countDown();
    }
    console.get();
  }

  private static void refresh(Http http) throws IOException {
    Instant now = Instant.now();
    for (String path :
        List.of(
            "stats",
            "status",
            "messages?state=scheduled&limit=4&dueAfter=" + now,
            "forecast?interval=1d&from=" + now + "&to=" + now.plus(Duration.ofDays(31)))) {
      http.call("GET", "/api/v1/" + path, "");
    }
  }
}
