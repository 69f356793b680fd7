package dev.embargo.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Cli;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Plays back what the command's own Erlang printed on RabbitMQ 4.2.5 with plugin 4.2.0. Of the
 * three messages there, one has typed headers, CC and BCC, one has bytes for a body and its delay
 * as text, and one has a message id of 200 bytes.
 */
class PluginMoveIT {
  private static final String CAPTURED_SECOND = "1799101052";
  private static final String TYPED = "PPFzsvqVqEY7Kg2MDnXqog==";
  private static final String BYTES = "4P2TTLomffgiD32EME+4kQ==";

  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(replica -> replica.env("EMBARGO_LIMITS_NAME", "100"));

  @TempDir Path folder;

  private final long dueSecond = Wait.inSeconds(2).getEpochSecond();

  @Test
  void onlyWhatIsCommittedIsRemovedAndAnInterruptedMoveDoublesNothing() throws IOException {
    sandbox.broker().onChannel(channel -> channel.exchangeDeclare("jobs", "direct"));
    Inbox mail = sandbox.broker().inbox("jobs", "mail");
    Inbox open = sandbox.broker().inbox("jobs", "open");
    Inbox blind = sandbox.broker().inbox("jobs", "blind");

    move(List.of("nodes", "page", "empty-page"), "--dry-run").expect(1);
    assertThat(stored()).isZero();

    assertThat(move(List.of("nodes", "page")).expect(3).err()).contains("rabbitmqctl failed");
    assertThat(stored()).isEqualTo(2);

    JsonNode repeated =
        move(List.of("nodes", "page", "removed", "empty-page", "empty-page", "nodes"), "--json")
            .expect(1)
            .summary();
    assertThat(List.of("imported", "present", "refused", "removed"))
        .map(count -> repeated.path(count).asInt())
        .containsExactly(0, 2, 1, 2);
    assertThat(idsToRemove("asked-2")).containsExactly(BYTES, TYPED);

    // The same, once they have come too near their time to be moved. The refused one is left.
    move(List.of("nodes", "empty-page", "page", "removed", "empty-page", "nodes")).expect(3);
    assertThat(idsToRemove("asked-3")).containsExactly(BYTES, TYPED);
    assertThat(stored()).isEqualTo(2);

    Arrival typed = mail.await(2).get(0);
    assertThat(typed.dueAt().toEpochMilli()).isEqualTo(dueSecond * 1000 + 385);
    assertThat(typed.at()).isAfterOrEqualTo(typed.dueAt());
    assertThat(typed.text()).isEqualTo("{\"to\":\"Zoë\"}");
    assertThat(typed.properties().getPriority()).isEqualTo(3);
    assertThat(typed.headers())
        .containsEntry("short", (short) 7)
        .containsEntry("x-delay", -3_600_000)
        .doesNotContainKey("BCC");
    assertThat(mail.arrivals().get(1).body()).containsExactly(0, -1, 10);
    assertThat(List.of(open.awaitOne(), blind.awaitOne()))
        .map(Arrival::messageId)
        .containsOnly("typed");
  }

  /** A call for which no answer is left fails. */
  private Cli.Result move(List<String> answers, String... options) throws IOException {
    try (var old = Files.list(folder)) {
      for (Path file : old.toList()) {
        Files.delete(file);
      }
    }
    String host =
        Base64.getEncoder()
            .encodeToString(sandbox.broker().virtualHost().getBytes(StandardCharsets.UTF_8));
    for (int i = 0; i < answers.size(); i++) {
      String captured =
          Files.readString(Path.of("src/test/resources/plugin", answers.get(i) + ".txt"));
      Files.writeString(
          folder.resolve("answer-" + i),
          captured
              .replace(" Lw== ", " " + host + " ")
              .replace(CAPTURED_SECOND, Long.toString(dueSecond)));
    }
    Path script =
        Files.writeString(
            folder.resolve("rabbitmqctl"),
            "cd \"${0%/*}\"; n=$(ls | grep -c asked); cat > asked-$n; cat answer-$n");
    List<String> command = new ArrayList<>(List.of("plugin", "move", "--rabbitmqctl=sh " + script));
    command.addAll(List.of(options));
    return Cli.of(sandbox.service()).run(command.toArray());
  }

  /** Each has its due time before it. */
  private List<String> idsToRemove(String call) throws IOException {
    String moved = Files.readString(folder.resolve(call)).split("\"", -1)[1];
    ByteBuffer pairs = ByteBuffer.wrap(Base64.getDecoder().decode(moved));
    List<String> ids = new ArrayList<>();
    byte[] id = new byte[16];
    while (pairs.hasRemaining()) {
      assertThat(pairs.getLong() / 1000).isEqualTo(dueSecond);
      pairs.get(id);
      ids.add(Base64.getEncoder().encodeToString(id));
    }
    return ids;
  }

  private static long stored() {
    return sandbox.database().number("select count(*) from scheduled_message");
  }
}
