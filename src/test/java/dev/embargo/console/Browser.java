package dev.embargo.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Replica;
import dev.embargo.harness.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.Point;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** A browser on the console, used as a person would: by labels, texts and keys. */
final class Browser implements AutoCloseable {
  private static final String WITHIN = "((//dialog)[last()] | /html[not(//dialog)])";

  private final RemoteWebDriver driver;
  private final Supplier<String> serviceUrl;
  private String signedIn;

  Browser(RemoteWebDriver driver, Supplier<String> serviceUrl) {
    this.driver = driver;
    this.serviceUrl = serviceUrl;
  }

  String addressOf(String page) {
    return serviceUrl.get() + "/#/" + page;
  }

  void signOut(String page) {
    open(addressOf(page));
    run("sessionStorage.clear()");
    reload();
    signedIn = null;
  }

  /** Draws a page afresh, signed in with a token. */
  void visit(String token, String page) {
    if (token.equals(signedIn)) {
      run(
          "history.pushState(null, '', arguments[0]); dispatchEvent(new Event('hashchange'))",
          "#/" + page);
      awaitCount("dialog", 0);
    } else {
      signOut(page);
      type("Access token", "Bearer " + Replica.secretOf(token) + " " + Keys.ENTER);
      signedIn = token;
    }
    awaitCount(".sidebar", 1);
  }

  /** Has every part of the page that refreshes itself do so now. */
  void refresh() {
    run("document.dispatchEvent(new Event('visibilitychange'))");
  }

  void back() {
    driver.navigate().back();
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
    devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /**
   * Answers the page's next request to a path with an expression, which may await {@code real(url,
   * options)}. A dry run is let through.
   */
  void interceptOnce(String path, String reply) {
    run(
        """
        const [real, path] = [fetch, arguments[0]];
        window.fetch = async (url, options) => {
          if (!url.split('?')[0].endsWith(path) || options.body?.includes('dryRun')) return real(url, options);
          window.fetch = real;
          return %s;
        }\
        """
            .formatted(reply),
        path);
  }

  void downloadTo(Path folder) {
    devTools(
        "Browser.setDownloadBehavior",
        Map.of("behavior", "allow", "downloadPath", folder.toString()));
  }

  /** Only Chromium has these. */
  private void devTools(String command, Map<String, Object> parameters) {
    ((ChromeDriver) driver).executeCdpCommand(command, parameters);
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
    on(named(name), this::click);
  }

  /** Two clicks at one place, with time between them for the page to change. */
  void doubleClick(String name, Runnable between) {
    Point place = driver.findElement(named(name)).getLocation();
    for (int clicks : new int[] {1, 2}) {
      for (String type : List.of("mousePressed", "mouseReleased")) {
        devTools(
            "Input.dispatchMouseEvent",
            Map.of(
                "type",
                type,
                "x",
                place.x + 20,
                "y",
                place.y + 10,
                "button",
                "left",
                "clickCount",
                clicks));
      }
      between.run();
    }
  }

  /** A form's foot may cover it, and a line that appears may move it from under the pointer. */
  private void click(WebElement target) {
    run(
        """
        window.missed = true;
        arguments[0].addEventListener('click', () => (window.missed = false));
        arguments[0].scrollIntoView({block: 'center'})\
        """,
        target);
    target.click();
    assertThat(run("return window.missed === true")).as("the click missed").isEqualTo(false);
  }

  private static By named(String name) {
    return By.xpath(
        WITHIN
            + "//*[self::a or self::button or self::summary][not(@disabled)][normalize-space() = '%1$s' or @aria-label = '%1$s' or text() = '%1$s']"
                .formatted(name));
  }

  void clickFirst(String selector) {
    on(By.cssSelector(selector), this::click);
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
        field -> {
          field.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE);
          field.sendKeys(text);
        });
  }

  /** Moves what one field holds into another, by the clipboard. */
  void cutAndPaste(String from, String to) {
    on(
        By.xpath(labelled(from)),
        field -> field.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.chord(Keys.CONTROL, "x")));
    on(
        By.xpath(labelled(to)),
        field -> field.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.chord(Keys.CONTROL, "v")));
  }

  String valueOf(String label) {
    return driver.findElement(By.xpath(labelled(label))).getDomProperty("value");
  }

  /** Waits for texts under the field with this label: its error, its hint or how it is read. */
  void seesAt(String label, String... texts) {
    on(
        By.xpath(labelled(label)),
        field ->
            assertThat(text("#" + field.getDomAttribute("aria-describedby")))
                .as(label)
                .contains(texts));
  }

  void tick(String name) {
    clickFirst("[type=checkbox][name=%s]".formatted(name));
  }

  /** Waits until the keyboard is on the control or button with this name. */
  void isOn(String name) {
    eventually(() ->
        assertThat(
                run(
                    "const e = document.activeElement; return e.name || e.ariaLabel || e.textContent"))
            .isEqualTo(name));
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
    return WITHIN
        + "//label[. = '%s']/following-sibling::*[1]/descendant-or-self::*[@name]".formatted(label);
  }

  private void on(By target, Consumer<WebElement> action) {
    eventually(() -> {
      List<WebElement> found = driver.findElements(target);
      assertThat(found)
          .withFailMessage(() -> "No " + target + " in\n" + text("main, dialog :is(p, small)"))
          .isNotEmpty();
      action.accept(found.get(0));
    });
  }

  /** Pages load and redraw by themselves, so what is asked for may be missing or just replaced. */
  private static void eventually(Runnable step) {
    Wait.untilAsserted(() -> {
      try {
        step.run();
      } catch (WebDriverException notYet) {
        throw new AssertionError(notYet.getRawMessage(), notYet);
      }
    });
  }

  @Override
  public String toString() {
    return driver.getCapabilities().getBrowserName();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
