package dev.embargo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Option;

/** Runs the broker's own tool, wherever the user says that it is. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Rabbitmqctl {
  private static final int LONGEST_COMPLAINT = 600;

  @Option(
      names = "--rabbitmqctl",
      paramLabel = "COMMAND",
      defaultValue = "${env:EMBARGO_RABBITMQCTL:-rabbitmqctl}",
      description =
          "Such as 'kubectl exec -i rabbitmq-0 -- rabbitmqctl'; it is split at spaces."
              + " Default: EMBARGO_RABBITMQCTL, or rabbitmqctl.")
  String command;

  /** Returns the lines that it printed. */
  List<String> run(String input, String... arguments) throws IOException {
    List<String> words = new ArrayList<>(List.of(command.strip().split("\\s+", -1)));
    words.addAll(List.of(arguments));
    Process process;
    try {
      process = new ProcessBuilder(words).start();
    } catch (IOException missing) {
      throw Failure.wrongUse(
          words.getFirst() + " cannot be run; say where it is with --rabbitmqctl.");
    }
    var feeding = CompletableFuture.runAsync(() -> feed(process, input), Rabbitmqctl::onOwnThread);
    var complaint =
        CompletableFuture.supplyAsync(
            () -> process.errorReader(UTF_8).lines().toList(), Rabbitmqctl::onOwnThread);
    try (BufferedReader out = process.inputReader(UTF_8)) {
      List<String> lines = out.lines().toList();
      feeding.join();
      if (process.onExit().join().exitValue() != 0) {
        String said = String.join(" ", complaint.join()).strip();
        throw Failure.incomplete(
            "rabbitmqctl failed: " + said.substring(0, Math.min(said.length(), LONGEST_COMPLAINT)));
      }
      return lines;
    }
  }

  private static void onOwnThread(Runnable work) {
    new Thread(work).start();
  }

  private static void feed(Process process, String input) {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    } catch (IOException endedEarly) {
      // Its exit code and its complaint say why.
    }
  }
}
