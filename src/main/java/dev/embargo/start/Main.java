package dev.embargo.start;

import io.quarkus.dev.appstate.ApplicationStateNotification;
import io.quarkus.runtime.ApplicationLifecycleManager;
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
  Main() {}

  public static void main(String... arguments) {
    try {
      Preflight.Checked settings =
          Preflight.check(() -> ConfigUtils.emptyConfigBuilder().addDiscoveredSources());
      if (settings.runsGatewayAlone()) {
        GatewayAlone.run(settings.config());
        return;
      }
      AddedSettings.set(settings.added());
    } catch (RuntimeException | InterruptedException failure) {
      // Dev mode waits for this, and then for a change to the settings.
      ApplicationStateNotification.notifyStartupFailed(failure);
      exit(1, failure);
      return;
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
    // This ends the process, except in dev mode, where a reload passes through here.
    ApplicationLifecycleManager.getDefaultExitCodeHandler().accept(code, failure);
  }

  private static String trace(Throwable failure) {
    StringWriter text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString();
  }
}
