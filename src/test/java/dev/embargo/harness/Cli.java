package dev.embargo.harness;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The packaged command line, in a process of its own. */
public record Cli(Map<String, String> environment) {
  public record Result(int exitCode, String out, String err) {
    public Result expect(int expected) {
      assertThat(exitCode).as("exit code, after:%n%s%s", out, err).isEqualTo(expected);
      return this;
    }

    public List<JsonNode> json() {
      return out.lines().map(line -> Unchecked.get(() -> Api.JSON.readTree(line))).toList();
    }

    /** The last line of JSON. */
    public JsonNode summary() {
      return json().getLast();
    }
  }

  public static Cli of(Replica... cells) {
    return new Cli(
        Map.of(
            "EMBARGO_URL", String.join(",", List.of(cells).stream().map(Replica::url).toList())));
  }

  public static Cli of(Replica service, String token) {
    return new Cli(Map.of("EMBARGO_URL", service.url(), "EMBARGO_TOKEN", Replica.secretOf(token)));
  }

  public Result run(Object... arguments) {
    List<String> command = new ArrayList<>(List.of("scripts/embargo"));
    List.of(arguments).forEach(argument -> command.add(argument.toString()));
    return Unchecked.get(() -> {
      Path out = Files.createTempFile("embargo", ".out");
      Path err = Files.createTempFile("embargo", ".err");
      ProcessBuilder builder =
          new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
      builder.environment().putAll(environment);
      builder.environment().put("EMBARGO_JAVA_OPTIONS", "-Xmx128m");
      Process process = builder.start();
      try {
        assertThat(process.waitFor(Wait.PATIENCE.toSeconds(), SECONDS))
            .as("end of %s", command)
            .isTrue();
        return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
      } finally {
        process.destroyForcibly();
        Files.delete(out);
        Files.delete(err);
      }
    });
  }
}
