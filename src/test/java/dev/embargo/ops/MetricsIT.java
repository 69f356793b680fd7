package dev.embargo.ops;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetricsIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service -> service.behindProxies().env("EMBARGO_LIMITS_BODY", "1K"));

  private static Scrape scrape() {
    return Scrape.of(sandbox.api());
  }

  private static void awaitRise(Scrape before, Map<String, Integer> rises) {
    Wait.untilAsserted(() -> {
      Scrape now = scrape();
      rises.forEach((series, rise) ->
          assertThat(now.value(series) - before.value(series)).as(series).isEqualTo((double) rise));
    });
  }

  @Test
  void everyWayThatAMessageGoesIsCountedOnceAndAddsNoSeries() {
    Inbox inbox = sandbox.broker().inbox("counted");
    Scrape before = scrape();
    AmqpMessage twice = AmqpMessage.to("counted").id("twice").header("x-tenant", "acme");

    sandbox
        .broker()
        .publish(
            twice,
            twice,
            AmqpMessage.to("counted").header("x-delay", "soon").id("two\nlines"),
            AmqpMessage.to("counted").visibleTo(Wait.inSeconds(-60)),
            AmqpMessage.to("counted").body(new byte[2000]));
    sandbox.http().schedule(RestMessage.to("counted").visibleFrom(Wait.inSeconds(-3600)));
    sandbox.http().schedule(RestMessage.to("counted").key("cart-81").waiting());
    sandbox.http().schedule(RestMessage.to("counted").key("cart-81").waiting());
    sandbox.http().delete("/keys/cart-81").expect(200);
    sandbox.http().get("/no/such/route").expect(404);
    inbox.await(2);

    awaitRise(
        before,
        Map.of(
            "embargo_accepted_total{way=\"amqp\"}", 4,
            "embargo_accepted_total{way=\"rest\"}", 3,
            "embargo_duplicates_total", 1,
            "embargo_outcomes_total{state=\"delivered\"}", 2,
            "embargo_outcomes_total{state=\"rejected\"}", 2,
            "embargo_outcomes_total{state=\"expired\"}", 1,
            "embargo_outcomes_total{state=\"replaced\"}", 1,
            "embargo_outcomes_total{state=\"cancelled\"}", 1,
            "embargo_lateness_seconds_count", 2,
            "embargo_lateness_seconds_bucket{le=\"300.0\"}", 2));
    Wait.untilAsserted(() -> {
      Scrape now = scrape();
      assertThat(now.value("embargo_messages", "state", "rejected")).isEqualTo(2);
      assertThat(now.value("embargo_parked_messages")).isEqualTo(1);
      assertThat(sandbox.service().log())
          .containsPattern("Message rejected: id=\"\\d+\" messageId=\"two\\\\nlines\" reason=");
    });
    assertThat(scrape().series().keySet())
        .filteredOn(series -> !series.startsWith("jvm_"))
        .isSubsetOf(before.series().keySet());
  }

  @Test
  void aMessageThatNoQueueTakesShowsAsRefusedPublishes() {
    Scrape before = scrape();
    String id = sandbox.http().schedule(RestMessage.to("nobody"));

    Wait.untilAsserted(() ->
        assertThat(scrape().value("embargo_refused_publishes_total"))
            .isGreaterThan(before.value("embargo_refused_publishes_total")));
    sandbox.http().delete("/messages/" + id).expect(200);
    awaitRise(before, Map.of("embargo_lateness_seconds_count", 0));
  }

  @Test
  void withoutTheBrokerMessagesShowAsOverdueAndThenAsLate() {
    Inbox inbox = sandbox.broker().inbox("late");
    Scrape before = scrape();
    try (Fault outage = sandbox.service().brokerLink().refuse()) {
      Wait.until(
          "the outage", () -> scrape().value("embargo_component_up", "component", "timer") == 0);
      sandbox.http().schedule(RestMessage.to("late"));

      Wait.untilAsserted(() -> {
        Scrape now = scrape();
        assertThat(now.value("embargo_component_up", "component", "broker")).isZero();
        assertThat(now.value("embargo_component_up", "component", "database")).isOne();
        assertThat(now.value("embargo_messages", "state", "scheduled")).isOne();
        assertThat(now.value("embargo_overdue_messages")).isOne();
        assertThat(now.value("embargo_oldest_overdue_seconds")).isBetween(0.5, 600.0);
        assertThat(now.value("embargo_parked_messages")).isNaN();
      });
    }
    inbox.awaitOne();
    awaitRise(
        before,
        Map.of(
            "embargo_lateness_seconds_bucket{le=\"0.25\"}", 0,
            "embargo_lateness_seconds_bucket{le=\"300.0\"}", 1));
  }

  @Test
  void withoutTheDatabaseAScrapeStillAnswersAndShowsTheIntakeFillingUp() {
    Inbox inbox = sandbox.broker().inbox("unread");
    Scrape before = scrape();
    try (Fault outage = sandbox.service().databaseLink().refuse()) {
      sandbox.broker().publish(AmqpMessage.to("unread"));

      Wait.untilAsserted(() -> {
        Scrape now = scrape();
        assertThat(now.value("embargo_component_up", "component", "database")).isZero();
        assertThat(now.value("embargo_overdue_messages")).isNaN();
        assertThat(now.value("embargo_intake_backlog_messages", "source", "intake"))
            .isPositive()
            .isEqualTo(sandbox.broker().queue(Broker.INTAKE).orElseThrow().getMessageCount());
      });
    }
    inbox.awaitOne();
    awaitRise(before, Map.of("embargo_lateness_seconds_count", 1));
  }

  @Test
  void everyMetricInTheAlertsAndTheDashboardExistsAndEveryOneOfOursIsDocumented()
      throws IOException {
    JsonNode alerts = new YAMLMapper().readTree(new File("monitoring/alerts.yaml"));
    JsonNode dashboard = new ObjectMapper().readTree(new File("monitoring/dashboard.json"));
    List<String> queries = new ArrayList<>(alerts.findValuesAsText("expr"));
    queries.addAll(dashboard.findValuesAsText("expr"));
    Scrape scrape = scrape();

    assertThat(queries)
        .hasSizeGreaterThan(20)
        .allSatisfy(query -> assertThat(metricsIn(query)).isNotEmpty().isSubsetOf(scrape.names()));
    String manual = Files.readString(Path.of("docs/operations.md"));
    assertThat(manual).contains(alerts.findValuesAsText("alert"));
    assertThat(scrape.names())
        .filteredOn(name -> name.startsWith("embargo_"))
        .map(name -> name.replaceFirst("_(bucket|count|sum|max)$", ""))
        .allSatisfy(name -> assertThat(manual).contains("`" + name + "`"));
  }

  /** What is left of a query without its selectors, ranges, groupings and function names. */
  private static Set<String> metricsIn(String query) {
    String bare = query.replaceAll("\\{[^}]*}|\\[[^]]*]|by \\([^)]*\\)", "");
    return Pattern.compile("\\b[a-z]\\w*+(?!\\s*\\()")
        .matcher(bare)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }
}
