package dev.embargo.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.embargo.message.Destination;
import dev.embargo.message.Names;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class DoctorTest {
  private final ObjectNode broker =
      (ObjectNode)
          json(
              """
              {'users': [{'name': 'service'}, {'name': 'shop'}],
               'permissions': [{'user': 'service', 'vhost': '/', 'configure': '^embargo', 'write': '^(embargo|jobs)', 'read': '^(embargo|news)'}],
               'exchanges': [{'name': 'news', 'vhost': '/', 'type': 'topic'}, {'name': 'jobs', 'vhost': '/', 'type': 'direct'},
                             {'name': 'embargo.parked', 'vhost': '/', 'type': 'fanout'}],
               'queues': [{'name': 'embargo.source.news', 'vhost': '/', 'arguments': {'x-dead-letter-strategy': 'at-least-once'}}],
               'bindings': [
                 {'source': 'news', 'vhost': '/', 'destination': 'embargo.source.news', 'destination_type': 'queue', 'routing_key': 'story.*'},
                 {'source': 'news', 'vhost': '/', 'destination': 'weather', 'destination_type': 'queue', 'routing_key': 'weather.#'},
                 {'source': 'jobs', 'vhost': '/', 'destination': 'mail', 'destination_type': 'queue', 'routing_key': 'mail'}]}\
              """);

  @Test
  void aSoundBrokerHasNothingToDo() {
    add(
        "policies",
        "{'name': 'ttl', 'vhost': '/', 'pattern': '', 'definition': {'message-ttl': 5}}");
    add(
        "policies",
        "{'name': 'elsewhere', 'vhost': 'x', 'pattern': '', 'priority': 9, 'definition': {'expires': 5}}");

    assertThat(findings("mail")).isEmpty();
  }

  @Test
  void aQueueThatSharesASourcesMessagesGetsThemEarly() {
    add(
        "bindings",
        "{'source': 'news', 'vhost': '/', 'destination': 'site', 'destination_type': 'queue', 'routing_key': '#.sent'}");

    assertThat(findings())
        .singleElement()
        .asString()
        .startsWith("early-queue: The queue site on /");
  }

  @Test
  void aConsumersQueueIsNotEmbargosForItsNameAlone() {
    bind("news", "#", "queue", "embargo.reminders");
    add("queues", "{'name': 'embargo.reminders'}");
    add("policies", "{'name': 'tidy', 'pattern': 'reminders', 'definition': {'expires': 5}}");

    assertThat(findings())
        .singleElement()
        .asString()
        .startsWith("early-queue: The queue embargo.reminders on /");
  }

  @Test
  void aQueueUpstreamOfASourceGetsItsMessagesEarlyAndAnotherCellDoesNot() {
    add("exchanges", "{'name': 'front', 'type': 'topic'}");
    add("exchanges", "{'name': 'cell2.control', 'type': 'direct'}");
    add("exchanges", "{'name': 'cell2.parked', 'type': 'fanout'}");
    bind("front", "*.sent", "exchange", "all");
    bind("all", "", "exchange", "news");
    bind("all", "#", "exchange", "front");
    bind("all", "", "exchange", "cell2.intake");
    bind("cell2.intake", "#", "queue", "cell2.intake");
    bind("front", "weather.*", "queue", "unrelated");
    assertThat(findings()).isEmpty();

    bind("front", "story.sent", "queue", "site");
    assertThat(findings()).singleElement().asString().contains("site on / is bound to front");
  }

  @Test
  void aTargetNeedsAQueueForItsRoutingKeyThoughExchangesLeadInACircle() {
    add(
        "bindings",
        "{'source': 'jobs', 'vhost': '/', 'destination': 'jobs', 'destination_type': 'exchange', 'routing_key': 'sms'}");
    assertThat(findings("mail", "sms"))
        .singleElement()
        .asString()
        .startsWith("no-queue: Messages wait for jobs with 'sms'");

    broker.withArray("exchanges").remove(1);
    broker.remove("bindings");
    assertThat(findings("mail")).singleElement().asString().endsWith("there is no such exchange.");
  }

  @Test
  void onlyThePoliciesInForceCount() {
    add(
        "policies",
        "{'name': 'all', 'vhost': '/', 'pattern': '.*', 'definition': {'overflow': 'drop-head', 'alternate-exchange': 'lost'}}");
    assertThat(findings())
        .satisfiesExactly(
            one -> assertThat(one).contains("Policy all on / sets overflow: drop-head"),
            one -> assertThat(one).contains("jobs on / has an alternate exchange from policy all"),
            one -> assertThat(one).contains("embargo.parked", "still under embargo"));

    add(
        "policies",
        "{'name': 'ours', 'vhost': '/', 'pattern': '^(embargo|jobs)', 'priority': 1, 'definition': {}}");
    assertThat(findings()).isEmpty();

    add(
        "parameters",
        "{'name': 'tidy', 'vhost': '/', 'component': 'operator_policy', 'value': {'pattern': '', 'apply-to': 'queues', 'definition': {'expires': 9}}}");
    assertThat(findings()).singleElement().asString().contains("Policy tidy on / sets expires: 9");
  }

  @Test
  void missingRightsAreNamed() {
    ((ObjectNode) broker.at("/permissions/0")).put("write", "^embargo").put("read", "");
    ((ObjectNode) broker.at("/exchanges/1")).putObject("arguments").put("x-delayed-type", "direct");
    add("permissions", "{'user': 'shop', 'vhost': '/', 'write': '^jobs$'}");
    add(
        "topic_permissions",
        "{'user': 'service', 'vhost': '/', 'exchange': 'jobs', 'write': '^sms'}");

    assertThat(findings("mail"))
        .satisfiesExactly(
            one ->
                assertThat(one)
                    .contains("service lacks read on embargo.parked, embargo.source.news, news"),
            one -> assertThat(one).contains("service lacks write on jobs on /"),
            one -> assertThat(one).contains("service lacks write on jobs with 'mail'"),
            one -> assertThat(one).contains("shop lacks write on embargo.gateway"));
  }

  @Test
  void aDelayedExchangeGetsItsPlainTypeAndNothingElseChanges() {
    ObjectNode jobs = (ObjectNode) broker.at("/exchanges/1");
    jobs.putObject("arguments").put("x-delayed-type", "direct");
    JsonNode plain = broker.deepCopy();
    jobs.put("type", "x-delayed-message");
    Definitions definitions = new Definitions(broker);

    assertThat(RoutingChecks.pluginTypes(definitions))
        .singleElement()
        .asString()
        .contains("Exchange jobs on /");
    assertThat(definitions.makeDelayedExchangesPlain()).hasSize(1);
    assertThat(definitions.root()).isEqualTo(plain);

    jobs.put("type", "x-delayed-message").remove("arguments");
    assertThatThrownBy(definitions::makeDelayedExchangesPlain)
        .hasMessageContaining("has no x-delayed-type");
  }

  private List<String> findings(String... waitingKeys) {
    JsonNode source =
        json(
            "{'name': 'news', 'exchange': 'news', 'routingKeys': ['story.*'], 'queue': 'embargo.source.news', 'targetExchange': 'jobs'}");
    List<Destination> waiting =
        Arrays.stream(waitingKeys).map(key -> new Destination("jobs", key)).toList();
    return DoctorCommand.examine(
            new Definitions(broker),
            new Deployment(
                "/", "service", new Names("embargo"), true, true, List.of(source), waiting))
        .stream()
        .map(finding -> finding.check() + ": " + finding.problem())
        .toList();
  }

  private void bind(String source, String key, String kind, String destination) {
    broker
        .withArray("bindings")
        .addObject()
        .put("source", source)
        .put("routing_key", key)
        .put("destination_type", kind)
        .put("destination", destination);
  }

  private void add(String section, String entry) {
    broker.withArray(section).add(json(entry));
  }

  private static JsonNode json(String singleQuoted) {
    return Json.tree(singleQuoted.replace('\'', '"'));
  }
}
