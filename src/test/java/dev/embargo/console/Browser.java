package dev.embargo.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Wait;
import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium from the PATH, used as a person would: by labels, texts and keys. */
final class Browser implements AutoCloseable {
  static final String ZONE = "Asia/Kolkata";

  /** It warns that it has no bindings for this version's DevTools, which nothing here needs. */
  private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

  private static final String WITHIN = "(//dialog | /html[not(//dialog)])";

  private final ChromeDriver driver;

  Browser() {
    SELENIUM.setLevel(Level.SEVERE);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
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
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver"))
                .withEnvironment(Map.of("TZ", ZONE))
                .build(),
            options);
    setWidth(1280);
  }

  private static File onPath(String program) {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new AssertionError(program + " is not on the PATH; use scripts/test"));
  }

  void open(String url) {
    driver.get(url);
  }

  void reload() {
    driver.navigate().refresh();
  }

  String address() {
    return driver.getCurrentUrl();
  }

  void setWidth(int width) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** What a person can read in everything that the selector matches. */
  String text(String selector) {
    return (String)
        run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText).join('\\n')",
            selector);
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  void sees(String selector, String... texts) {
    eventually(() -> assertThat(text(selector)).as(selector).contains(texts));
  }

  void awaitCount(String selector, int expected) {
    eventually(() -> assertThat(count(selector)).as(selector).isEqualTo(expected));
  }

  /** Clicks the link or button with this name; in the dialog, if one is open. */
  void click(String name) {
    on(
        By.xpath(
            WITHIN
                + "//*[self::a or self::button or self::summary][not(@disabled)][normalize-space() = '%1$s' or @aria-label = '%1$s' or text() = '%1$s']"
                    .formatted(name)),
        WebElement::click);
  }

  void clickFirst(String selector) {
    on(By.cssSelector(selector), WebElement::click);
  }

  /** Holds the mouse button down on an element for as long as the block takes. */
  void clickSlowly(String selector, Runnable meanwhile) {
    on(By.cssSelector(selector), target -> new Actions(driver).clickAndHold(target).perform());
    meanwhile.run();
    new Actions(driver).release().perform();
  }

  /** Replaces what the field with this label holds. */
  void type(String label, String text) {
    on(
        By.xpath(labelled(label)),
        field -> field.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text));
  }

  /** The order in which a date is typed depends on the locale, so this sets the value. */
  void setTime(String label, String wallTime) {
    on(
        By.xpath(labelled(label)),
        field -> run("arguments[0].value = arguments[1]", field, wallTime));
  }

  void choose(String label, String option) {
    on(By.xpath(labelled(label) + "/option[. = '%s']".formatted(option)), WebElement::click);
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /** Errors in scripts and breaches of the content security policy since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.matches(".*/api/v1/.* Failed to load resource: .*"))
        .toList();
  }

  private static String labelled(String label) {
    return WITHIN + "//label[. = '%s']/following-sibling::*[1]".formatted(label);
  }

  private void on(By target, Consumer<WebElement> action) {
    eventually(() -> action.accept(driver.findElement(target)));
  }

  /** Pages load and redraw by themselves, so what is asked for may be missing or just replaced. */
  private static void eventually(Runnable step) {
    Wait.untilAsserted(
        () -> {
          try {
            step.run();
          } catch (WebDriverException notYet) {
            throw new AssertionError(notYet.getRawMessage(), notYet);
          }
        });
  }

  @Override
  public void close() {
    driver.quit();
  }
}
