package dev.embargo.console;

import java.io.File;
import java.util.Arrays;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.firefox.FirefoxDriver;
import org.openqa.selenium.firefox.FirefoxOptions;
import org.openqa.selenium.firefox.GeckoDriverService;
import org.openqa.selenium.logging.LogType;

/** Starts the headless browsers that scripts/test provides. Neither can look up a host. */
final class Drivers {
  static final String ZONE = "Asia/Kolkata";
  static final String FIREFOX_HOME = System.getenv().getOrDefault("FIREFOX_HOME", "");

  /** It warns that it has no bindings for this version's DevTools, which nothing here needs. */
  private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

  static {
    SELENIUM.setLevel(Level.SEVERE);
  }

  private Drivers() {}

  static ChromeDriver chromium() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--window-size=1280,1000",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    // Chromium does not start as root with its sandbox on.
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability(ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "SEVERE"));
    return new ChromeDriver(
        new ChromeDriverService.Builder()
            .usingDriverExecutable(onPath("chromedriver"))
            .withEnvironment(Map.of("TZ", ZONE))
            .build(),
        options);
  }

  static FirefoxDriver firefox() {
    return new FirefoxDriver(
        new GeckoDriverService.Builder()
            .usingDriverExecutable(new File(FIREFOX_HOME, "bin/geckodriver"))
            .withEnvironment(Map.of("TZ", ZONE, "LD_LIBRARY_PATH", FIREFOX_HOME + "/lib"))
            .build(),
        new FirefoxOptions()
            .setBinary(FIREFOX_HOME + "/bin/FirefoxApp/firefox")
            .addArguments("--headless", "--width=1280", "--height=1000")
            .addPreference("network.dns.disabled", true)
            .addPreference("network.proxy.type", 0));
  }

  private static File onPath(String program) {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new AssertionError(program + " is not on the PATH; use scripts/test"));
  }
}
