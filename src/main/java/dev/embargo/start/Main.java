package dev.embargo.start;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.quarkus.runtime.configuration.ConfigUtils;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Starts Quarkus, and ends a start that fails on a setting with one sentence. */
@QuarkusMain
public final class Main {
  private Main() {}

  public static void main(String... arguments) {
    try {
      SettingNames.check(System.getenv()).forEach(System.getProperties()::putIfAbsent);
      Preflight.check(ConfigUtils.emptyConfigBuilder()).forEach(System::setProperty);
    } catch (RuntimeException failure) {
      exit(1, failure);
    }
    // Until Quarkus has read its settings and set the level. If it fails, it prints all before
    // that.
    Logger.getLogger("").setLevel(Level.WARNING);
    EarlyStop.install();
    Quarkus.run(null, Main::exit, arguments);
  }

  private static void exit(int code, @Nullable Throwable failure) {
    EarlyStop.disarm();
    if (failure != null) {
      // The log may not have been set up yet, or may have been closed.
      System.err.println(
          "Embargo cannot start. "
              + StartFailures.sentence(failure).orElseGet(() -> trace(failure)));
    }
    System.exit(code);
  }

  private static String trace(Throwable failure) {
    StringWriter text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString();
  }
}
