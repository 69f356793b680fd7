package dev.embargo.config;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.embargo.message.Names;
import dev.embargo.parsing.Reading;
import dev.embargo.store.intake.OutboxTable;
import io.smallrye.config.SmallRyeConfigBuilder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings of sources and outboxes that stop the start. */
class WrongSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.exchange=x a.target-exchange=x | would feed itself
          a.exchange=x a.target-exchange=x a.routing-keys=offer.* | would feed itself
          a.exchange=x a.target-exchange=x a.routing-keys=offer.# a.target-routing-key=offer | would feed itself
          a.exchange=x a.target-exchange=y b.exchange=y b.target-exchange=x | would feed itself
          a.exchange=x a.target-exchange=embargo.intake | would feed itself
          intake.target-exchange=embargo.intake | would feed itself
          a.zone=UTC | EMBARGO_SOURCES_A_EXCHANGE
          a.exchange=x a.zone=Mars | EMBARGO_SOURCES_A_ZONE
          a.exchange=x a.from=publishAt | EMBARGO_SOURCES_A_FROM
          a.exchange=x a.vhost=unserved | EMBARGO_SOURCES_A_VHOST
          a.exchange=x a.key=header: | EMBARGO_SOURCES_A_KEY
          a.exchange=x a.default-window=0s | EMBARGO_SOURCES_A_DEFAULT_WINDOW
          a.exchange=x a.release-margin=-1s | EMBARGO_SOURCES_A_RELEASE_MARGIN
          """)
  void aWrongSourceIsRefusedWithItsCause(String lines, String cause) {
    Settings settings = settings("embargo.sources.", lines);

    assertThatThrownBy(() -> new Sources(settings, new Names("embargo"), Reading.HOSTS))
        .isInstanceOf(WrongSetting.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc-url=postgres://localhost/shop?password=secret | JDBC_URL
          jdbc-url=jdbc:postgresql://localhost:port/shop?password=secret | JDBC_URL
          jdbc-url=jdbc:postgresql:shop table=Outbox;drop | TABLE
          jdbc-url=jdbc:postgresql:shop poll-interval=0s | POLL_INTERVAL
          """)
  void aWrongOutboxIsRefusedWithoutShowingItsPassword(String lines, String setting) {
    Settings.OutboxSettings outbox =
        settings("embargo.outboxes.shop.", lines).outboxes().get("shop");

    assertThatThrownBy(() -> OutboxTable.check("shop", outbox))
        .isInstanceOf(WrongSetting.class)
        .hasMessageContaining("EMBARGO_OUTBOXES_SHOP_" + setting)
        .hasMessageNotContaining("secret");
  }

  private static Settings settings(String prefix, String lines) {
    SmallRyeConfigBuilder builder =
        new SmallRyeConfigBuilder().addDiscoveredConverters().withMapping(Settings.class);
    for (String line : lines.split(" ", -1)) {
      String[] nameAndValue = line.split("=", 2);
      builder.withDefaultValue(prefix + nameAndValue[0], nameAndValue[1]);
    }
    return builder.build().getConfigMapping(Settings.class);
  }
}
