package dev.embargo.transfer;

import static dev.embargo.harness.Api.expect;
import static dev.embargo.harness.Servers.setting;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Cli;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import io.restassured.specification.RequestSpecification;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class CommandLineIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(replica ->
          replica
              .withToken("admin", "operator")
              .withToken("acme", "operator")
              .env("EMBARGO_TOKENS_ACME_TENANT", "acme"));

  @TempDir Path folder;

  private final Cli cli = Cli.of(sandbox.service(), "admin");

  @Test
  void aPersonSendsListsShowsAndCancels() {
    String body = "{\"price\": 1.10}";
    String id =
        cli.run("send", "by.hand", body, "--in=1h", "--key=a/b c", "-H", "note=\033[2J", "--json")
            .expect(0)
            .summary()
            .path("id")
            .asText();

    assertThat(cli.run("list", "--routing-key=by.hand").expect(0).out())
        .contains(id, "scheduled", "a/b c");
    assertThat(cli.run("show", "--key=a/b c").expect(0).out())
        .contains("application/json", "headers.note", "accepted")
        .doesNotContain("\033");
    assertThat(cli.run("show", id, "--body").expect(0).out()).isEqualTo(body);
    assertThat(cli.run("cancel", id).expect(0).out())
        .isEqualTo("Message " + id + " is cancelled.\n");
    assertThat(cli.run("cancel", "--key=none").expect(1).err()).contains("no message under");
    assertThat(cli.run("show", id, "--url", sandbox.service().url() + "/x").expect(2).err())
        .contains("check --url");
    assertThat(cli.run("export", "--routing-key=none", "-o", "-").expect(0).out()).hasLineCount(2);
    assertThat(cli.run("send", "by.hand", "x", "--at=03/01/2030").expect(1).err())
        .contains("ambiguous");
    assertThat(Cli.of(sandbox.service(), "nobody").run("list").expect(2).err())
        .contains("does not accept the token");
  }

  @Test
  void aFileOfRequestsCanBeMendedAndImportedAgainThoughItsMessagesHaveLeft() throws IOException {
    Inbox inbox = sandbox.broker().inbox("mended");
    String good = "{\"routingKey\": \"mended\", \"delay\": 1, \"payloadText\": \"same\"}\n";
    Path file = Files.writeString(folder.resolve("requests.jsonl"), good + "\n{oops\n" + good);

    Cli.Result first = cli.run("import", file).expect(1);
    assertThat(first.err()).startsWith("Line 3: ");
    assertThat(first.out()).isEqualTo("2 imported, 0 already there, 1 refused.\n");
    inbox.await(2);

    Files.writeString(file, good.repeat(3));
    assertThat(cli.run("import", file).expect(0).out()).startsWith("1 imported, 2 already there");
    assertThat(cli.run("import", file, "--run=again", "--dry-run").expect(0).out())
        .startsWith("3 would be imported");
    assertThat(stored("routing_key = 'mended'")).isEqualTo(3);
  }

  @Test
  void aPieceWhoseReplyWasLostCanBeSentAgain() {
    String twice =
        "{\"routingKey\": \"piece\", \"delay\": \"1h\", \"payloadText\": \"\"}\n".repeat(2);
    for (int firstLine : List.of(1, 1, 3, 3)) {
      expect(
          200,
          as("admin")
              .queryParams("attempt", "a", "firstLine", firstLine)
              .body(twice)
              .post("/import"));
    }

    assertThat(stored("routing_key = 'piece'")).isEqualTo(4);
  }

  @Test
  void csvRowsAreReportedByTheirLines() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("jobs.csv"),
            "Queue;Run at;payloadText\r\ncsv;2090-01-03 09:00;\"two\r\nlines\"\r\ncsv;03.01.2090;x\r\n");

    List<JsonNode> said =
        cli.run(
                "import",
                file,
                "--column=Queue=routingKey",
                "--column=Run at=visibleFrom",
                "--set=zone=Europe/Berlin",
                "--json")
            .expect(1)
            .json();

    assertThat(said.get(0).path("line").asInt()).isEqualTo(4);
    assertThat(said.get(0).at("/problem/field").asText()).isEqualTo("visibleFrom");
    assertThat(
            expect(200, as("admin").get("/messages?routingKey=csv"))
                .at("/items/0/visibleFrom")
                .asText())
        .isEqualTo("2090-01-03T08:00:00Z");
  }

  @Test
  void aTenantsOperatorReachesNoOtherTenantAndNoOtherExchange() {
    schedule(RestMessage.to("tenants").waiting().with("tenant", "other"));
    String foreign = as("admin").get("/export?tenant=other").asString();
    String gateway = line("g", "'source':'embargo.gateway','exchange':'anywhere'");

    JsonNode report =
        importAs(
            "acme",
            foreign + gateway + line("own", "'id':'900000000000','exchange':'embargo.outbound'"));

    assertThat(report.path("problems").findValuesAsText("status")).containsExactly("403", "400");
    assertThat(report.path("imported").asInt()).isOne();
    assertThat(as("acme").get("/export").asString())
        .contains("\"tenant\":\"acme\"")
        .doesNotContain("other", "900000000000");
    assertThat(importAs("admin", gateway).path("imported").asInt()).isOne();
  }

  @Test
  void underAKeyTheLaterInstructionWinsWhicheverStoreGotIt() {
    String here = schedule(RestMessage.to("keyed").key("both").waiting());
    String keyed = "'exchange':'embargo.outbound','key':'both','id':'" + here + "','acceptedAt':";

    assertThat(
            importAs("admin", line("older", keyed + "'2020-01-01T00:00:00Z'"))
                .at("/problems/0/problem/status")
                .asInt())
        .isEqualTo(409);
    assertThat(
            importAs("admin", line("newer", keyed + "'" + Wait.inSeconds(60) + "'"))
                .path("imported")
                .asInt())
        .isOne();

    assertThat(
            sandbox
                .database()
                .column("select state from message_record where key = 'both' order by id"))
        .containsExactly("replaced", "scheduled");
    assertThat(as("admin").get("/export?key=both").asString().lines()).hasSize(3);
  }

  @Test
  void aLineThatIsWrongNamesItsFieldAndStopsNoOther() {
    String out = "'exchange':'embargo.outbound'";
    JsonNode report =
        importAs(
            "admin",
            "{\"embargo\":1,\"kind\":\"start\"}\n{\"embargo\":2,\"kind\":\"message\"}\n"
                + line("a", out + ",'visibleTo':'soon'")
                + line("b", out + ",'envelope':'gAA='")
                + line("c", out + ",'colour':1")
                + line("d", out + ",'state':'failed'")
                + line("e", out + ",'key':'a\\u0000'")
                + "x".repeat(24 << 20)
                + "\n"
                + line("f", out));

    assertThat(report.path("problems").findValuesAsText("field"))
        .containsExactly("embargo", "visibleTo", "properties", "colour", "code", "key", "body");
    assertThat(report.at("/problems/0/line").asInt()).isEqualTo(2);
    assertThat(report.path("imported").asInt()).isOne();
    assertThat(report.path("incomplete").asText()).contains("cut short");
  }

  @Test
  void aTenantsImportIntoTheStoreThatItCameFromDoublesNothing() {
    schedule(RestMessage.to("again").waiting().with("tenant", "acme"));

    assertThat(
            importAs("acme", as("acme").get("/export?routingKey=again").asString())
                .path("present")
                .asInt())
        .isOne();
  }

  @Test
  void whatAnotherDeploymentKeepsInTheDatabaseIsNotExported() {
    String id = schedule(RestMessage.to("shared").waiting());
    sandbox
        .database()
        .execute(
            "update scheduled_message set vhost = replace(vhost, 'embargo', 'other') where id = "
                + id);

    assertThat(as("admin").get("/export?routingKey=shared").asString().lines()).hasSize(2);
  }

  @Test
  void aMessageThatIsRejectedInDoubtStaysValid() {
    importAs(
        "admin",
        line(
            "doubt",
            "'exchange':'embargo.outbound','key':'doubt','state':'rejected','code':'overtaken','reason':'In doubt.'"));

    assertThat(stored("key = 'doubt' and valid")).isOne();
  }

  @Test
  void underNewIdsAReplayStillNamesItsOriginalAndACorrectionStopsIt() {
    String out = "'exchange':'embargo.outbound','messageId':'replayed',";
    String accepted = "2020-01-01T00:00:00Z";
    importAs(
        "acme",
        line(
            "7 " + accepted + " replayed",
            out + "'id':'7','key':'replayed','state':'delivered','acceptedAt':'" + accepted + "'"));
    importAs(
        "acme",
        line(
            "replay",
            out + "'id':'8','replays':'7','replaysOrigin':'7 " + accepted + " replayed'"));
    assertThat(as("acme").get("/export?messageId=replayed").asString())
        .contains("\"key\":\"replayed\"", " " + accepted + " replayed\"");

    importAs("acme", line("correction", out + "'key':'replayed'"));

    assertThat(
            sandbox
                .database()
                .column(
                    "select state from message_record where message_id = 'replayed' order by id"))
        .containsExactly("delivered", "replaced", "scheduled");
  }

  @Test
  void anOccurrenceThatTheWalkMayHaveMissedComesBeforeItsSchedule() {
    expect(
        201,
        as("admin")
            .body("{\"every\": \"5s\", \"message\": {\"routingKey\": \"tick\", \"payload\": 1}}")
            .put("/schedules/tick?tenant=ticks"));

    List<String> lines = as("admin").get("/export?tenant=ticks").asString().lines().toList();
    expect(200, as("admin").delete("/schedules/tick?tenant=ticks"));

    // Once from the walk, and once more since it is so recent.
    assertThat(lines.subList(0, lines.size() - 2)).filteredOn(lines.get(1)::equals).hasSize(2);
    assertThat(lines.get(lines.size() - 2)).contains("\"kind\":\"schedule\"");
  }

  @Test
  void theLargestBodyGoesOutAndInWithinTheHeap() {
    sandbox
        .broker()
        .publish(AmqpMessage.to("largest").header("x-delay", 3_600_000).body(new byte[16 << 20]));
    Wait.until("its record", () -> stored("routing_key = 'largest'") == 1);
    Path file = folder.resolve("largest.jsonl");

    cli.run("export", "--routing-key=largest", "-o", file).expect(0);

    assertThat(cli.run("import", file).expect(0).out()).startsWith("0 imported, 1 already there");
  }

  @Test
  void theDoctorReadsTheBrokersOwnDefinitions() {
    sandbox.broker().inbox("embargo.intake", "story.#");

    List<JsonNode> findings =
        cli.run(
                "doctor",
                "--json",
                "--rabbitmqctl",
                "scripts/services rabbitmqctl " + setting("SERVICES_DIR"))
            .expect(1)
            .json();

    assertThat(findings)
        .map(finding -> finding.path("check").asText())
        .contains("early-queue", "no-queue")
        .doesNotContain("rights", "policy");
  }

  private static String line(String origin, String more) {
    return "{'embargo':1,'kind':'message','origin':'%s','routingKey':'line','visibleFrom':'2090-01-01T00:00:00Z','payloadBase64':'',%s}\n"
        .formatted(origin, more)
        .replace('\'', '"');
  }

  private static String schedule(RestMessage message) {
    return sandbox.http().with(Replica.secretOf("admin")).schedule(message);
  }

  private static JsonNode importAs(String token, String lines) {
    return expect(200, as(token).body(lines.getBytes(StandardCharsets.UTF_8)).post("/import"));
  }

  private static RequestSpecification as(String token) {
    return sandbox.api().request().header("Authorization", "Bearer " + Replica.secretOf(token));
  }

  private static long stored(String condition) {
    return sandbox.database().number("select count(*) from scheduled_message where " + condition);
  }
}
