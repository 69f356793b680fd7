package dev.embargo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.embargo.format.Completeness;
import dev.embargo.format.Line;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands in this process, against fixed replies. */
class CommandsTest {
  private static final String RECORD = "{'id':'7','state':'delivered'}";

  @TempDir Path folder;

  private final HttpServer server =
      HttpServer.create(
          new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final PrintWriter printer = new PrintWriter(out);
  private int cells;

  CommandsTest() throws IOException {
    server.start();
  }

  @AfterEach
  void stopServer() {
    server.stop(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--token SECRET list",
        "--token=SECRET list",
        "lst --token SECRET",
        "list --tokn SECRET",
        "list -tSECRET",
        "list --token= SECRET",
        "list --limit --token=SECRET",
        "plugin --token SECRET move",
        "--broker amqp://admin:SECRET@broker cells one"
      })
  void aWrongCommandShowsNoSecret(String words) {
    assertThat(run(words.split(" ", -1))).isEqualTo(Failure.WRONG_USE);
    assertThat(err.toString()).isNotEmpty().doesNotContain("SECRET");
  }

  @Test
  void outputThatCannotBeWrittenIsNoSuccess() {
    printer.close();

    assertThat(run("show", "7", "--url", answering(200, RECORD))).isEqualTo(Failure.INCOMPLETE);
    assertThat(err.toString()).contains("could not be written");
  }

  @Test
  void sendSaysWhenItStoredNothing() {
    assertThat(run("send", "a", "x", "--url", answering(201, RECORD))).isZero();
    assertThat(err.toString()).isEmpty();

    assertThat(run("send", "a", "x", "--url", answering(200, RECORD))).isZero();
    assertThat(err.toString()).startsWith("Nothing new is stored");
  }

  @ParameterizedTest
  @ValueSource(strings = {"<h1>Not Found</h1>", "{'detail':'There is no message'}"})
  void aCancelIsNotDoneWhileAnotherServerAnswersForACell(String page) {
    String both = answering(200, RECORD) + "," + answering(404, page);

    assertThat(run("cancel", "--key=a", "--url", both)).isEqualTo(Failure.WRONG_USE);
    assertThat(err.toString()).contains("not as Embargo does");
  }

  @Test
  void anExportIsWholeOnlyWithEveryCell() throws IOException {
    Service cell =
        new Service(
            answering(
                200,
                "{'embargo':1,'kind':'start'}\n{'embargo':1,'kind':'rule'}\n{'embargo':1,'kind':'end','lines':1}\n"),
            null);
    var whole = new ByteArrayOutputStream();
    new ExportWriter(whole, new Terminal()).export(List.of(cell, cell), Map.of());
    assertThat(whole.toString(UTF_8)).hasLineCount(4);
    assertThat(flawOf(whole)).isNull();

    var cut = new ByteArrayOutputStream();
    List<Service> oneDown = List.of(cell, new Service(answering(503, "down"), null));
    assertThatThrownBy(() -> new ExportWriter(cut, new Terminal()).export(oneDown, Map.of()))
        .hasMessageContaining("503");
    assertThat(flawOf(cut)).contains("cut short");
  }

  @ParameterizedTest
  @CsvSource({
    "0,off,--leave=3m,0,0 are left there",
    "2,off,--leave=3m,3,2 are left there",
    "2,off,--dry-run,0,2 are left there",
    "0,down,--leave=3m,3,0 removed from the plugin.",
    "0,down,--json,3,\"left\":null"
  })
  void aMoveIsDoneOnlyWhenNoNodeCanHoldMore(
      int waiting, String otherNode, String option, int exitCode, String said) throws IOException {
    String broker = rabbitmqctl("echo node a " + waiting + " 1; echo node b " + otherNode);

    assertThat(run("plugin", "move", option, broker, "--url", answering(500, "unused")))
        .isEqualTo(exitCode);
    assertThat(out.toString()).contains(said);
  }

  @Test
  void aMoveThatMayHaveDoubledAMessageIsNoSuccess() throws IOException {
    String broker =
        rabbitmqctl(
            """
            echo node a 0 1; echo removed 0
            if grep -q 'Before = 9223' asked && ! grep -q moved log; then
              echo message 1893661200000 4P2TTLomffgiD32EME+4kQ== Lw== am9icw== AAA= AP8K bWFpbA==
            fi
            if grep -q 'Moved = ' asked; then echo moved > log; fi\
            """);

    assertThat(run("plugin", "move", broker, "--url", answering(200, "{'imported':1}")))
        .isEqualTo(Failure.REFUSED);
    assertThat(err.toString()).contains("may arrive twice");
  }

  private String rabbitmqctl(String answer) throws IOException {
    String script = "cd \"${0%/*}\"; touch log; cat > asked\n" + answer + "\necho done\n";
    return "--rabbitmqctl=sh " + Files.writeString(folder.resolve("rabbitmqctl"), script);
  }

  private static @Nullable String flawOf(ByteArrayOutputStream export) {
    Completeness completeness = new Completeness();
    export
        .toString(UTF_8)
        .lines()
        .forEach(line -> completeness.see(new Line(0, line.getBytes(UTF_8))));
    return completeness.flaw();
  }

  /** The address of a new cell that has this reply to everything. */
  private String answering(int status, String singleQuoted) {
    String path = "/cell" + ++cells;
    byte[] body = singleQuoted.replace('\'', '"').getBytes(UTF_8);
    server.createContext(
        path,
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
          }
        });
    return "http://127.0.0.1:" + server.getAddress().getPort() + path;
  }

  private int run(String... arguments) {
    return EmbargoCommand.create().setOut(printer).setErr(new PrintWriter(err)).execute(arguments);
  }
}
