package dev.embargo.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which deployment, or which cells, a command talks to. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Services {
  /** What the cells that answered said, and the exit code for those that did not. */
  record Answers<T>(List<T> values, int exitCode) {}

  @Option(
      names = "--url",
      order = 101,
      split = ",",
      paramLabel = "URL",
      defaultValue = "${env:EMBARGO_URL:-http://localhost:8080}",
      description =
          "Embargo's address, or those of all cells. Default: EMBARGO_URL, or http://localhost:8080.")
  List<String> urls;

  @Option(
      names = "--token",
      order = 102,
      paramLabel = "TOKEN",
      description = "Default: EMBARGO_TOKEN, which other users of the machine cannot see.")
  @Nullable String token;

  @Option(
      names = "--token-file",
      order = 103,
      paramLabel = "FILE",
      description = "Read the token from a file.")
  @Nullable Path tokenFile;

  List<Service> all() {
    String secret = secret();
    return urls.stream()
        .map(Services::checked)
        .distinct()
        .map(url -> new Service(url, secret))
        .toList();
  }

  /** For storing: only the broker knows which cell a key belongs to. */
  Service one() {
    List<Service> all = all();
    if (all.size() != 1) {
      throw Failure.wrongUse("This command stores messages in one cell; name it with --url.");
    }
    return all.getFirst();
  }

  /** Asks all at once. One that fails is reported, and hides nothing of the others. */
  <T> Answers<T> ask(Terminal terminal, Function<Service, T> question) {
    List<CompletableFuture<T>> asked =
        all().stream()
            .map(service ->
                CompletableFuture.supplyAsync(
                    () -> question.apply(service), work -> new Thread(work).start()))
            .toList();
    List<T> values = new ArrayList<>();
    int exitCode = 0;
    for (CompletableFuture<T> answer : asked) {
      try {
        values.add(answer.join());
      } catch (CompletionException thrown) {
        if (!(thrown.getCause() instanceof Failure failure)) {
          throw thrown;
        }
        terminal.note(failure.sentence());
        exitCode = Math.max(exitCode, failure.exitCode());
      }
    }
    return new Answers<>(values, exitCode);
  }

  private @Nullable String secret() {
    try {
      String given =
          tokenFile != null
              ? Files.readString(tokenFile)
              : token != null ? token : System.getenv("EMBARGO_TOKEN");
      if (given != null && !given.strip().matches("\\p{Print}*")) {
        throw Failure.wrongUse("The token must be one line of ASCII.");
      }
      return given == null || given.isBlank() ? null : given.strip();
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  /** Takes the address of the console or of the API too. */
  private static String checked(String given) {
    String url = given.strip().replaceFirst("/(#.*|api/v1/?)?$", "");
    try {
      if (url.matches("https?://[^?#@]+") && new URI(url).getAuthority() != null) {
        return url;
      }
    } catch (URISyntaxException reportedBelow) {
      // The sentence below says it better.
    }
    throw Failure.wrongUse("--url or EMBARGO_URL must be like http://localhost:8080.");
  }
}
