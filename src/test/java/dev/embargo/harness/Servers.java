package dev.embargo.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** The PostgreSQL and RabbitMQ that scripts/test has started, which all test classes share. */
public final class Servers {
  private Servers() {}

  /** Runs scripts/services on them, as in {@code services("kill", "postgres")}. */
  public static String services(String verb, String... arguments) {
    List<String> command =
        new ArrayList<>(List.of("scripts/services", verb, setting("SERVICES_DIR")));
    command.addAll(List.of(arguments));
    return run(command);
  }

  /** Makes the broker stop reading from every connection that publishes, in all virtual hosts. */
  public static Fault memoryAlarm() {
    setMemoryWatermark("0.0", "=/=");
    return () -> setMemoryWatermark("0.6", "=:=");
  }

  private static void setMemoryWatermark(String fraction, String comparisonWithNoAlarms) {
    erlang("vm_memory_monitor:set_vm_memory_high_watermark(" + fraction + ")");
    Wait.until(
        "the broker's alarms to follow the watermark " + fraction,
        () ->
            erlang("rabbit_alarm:get_alarms() " + comparisonWithNoAlarms + " []").contains("true"));
  }

  /** Evaluates an expression inside the broker, which is far quicker than rabbitmqctl. */
  public static String erlang(String expression) {
    String result = services("eval", expression + ".");
    if (!result.startsWith("{ok,")) {
      throw new IllegalStateException(expression + " gave " + result);
    }
    return result;
  }

  public static String setting(String name) {
    String value = System.getenv(name);
    if (value == null) {
      throw new IllegalStateException(name + " is not set: run the tests with scripts/test");
    }
    return value;
  }

  /** Runs a command to its end and returns what it printed. */
  public static String run(List<String> command) {
    return Unchecked.get(() -> {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.waitFor() != 0) {
        throw new IllegalStateException(command + " failed: " + output);
      }
      return output;
    });
  }
}
