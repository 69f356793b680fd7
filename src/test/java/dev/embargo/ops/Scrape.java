package dev.embargo.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Api;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** One answer of /q/metrics, by series as Prometheus writes them: {@code name{label="value"}}. */
public record Scrape(Map<String, Double> series) {
  public static Scrape of(Api api) {
    return new Scrape(
        api.root()
            .get("/q/metrics")
            .then()
            .statusCode(200)
            .extract()
            .asString()
            .lines()
            .filter(line -> !line.startsWith("#"))
            .map(line -> line.split(" (?=\\S+$)", 2))
            .collect(Collectors.toMap(parts -> parts[0], parts -> Double.valueOf(parts[1]))));
  }

  public double value(String name) {
    assertThat(series).containsKey(name);
    return series.get(name);
  }

  public double value(String name, String label, String value) {
    return value("%s{%s=\"%s\"}".formatted(name, label, value));
  }

  Set<String> names() {
    return series.keySet().stream().map(one -> one.split("\\{", 2)[0]).collect(Collectors.toSet());
  }
}
