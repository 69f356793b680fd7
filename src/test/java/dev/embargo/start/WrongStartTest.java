package dev.embargo.start;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is refused before Quarkus starts, given one good token and a database. */
class WrongStartTest {
  private static final String SECRET = "canary-0123456789";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          EMBARGO_AUTH=none | would let everyone in
          EMBARGO_AUTH=token | can only be none
          EMBARGO_TOKENS_CI_SECRET=canary | (EMBARGO_TOKENS_CI_SECRET) must be at least 16
          EMBARGO_TOKENS_CI_SECRET=canary with three spaces | with no space
          EMBARGO_TOKENS_CI_SECRET=canary$$0123456789 | with no space or $
          EMBARGO_TOKENS_CI_SECRET= | (EMBARGO_TOKENS_CI_SECRET) must be set
          EMBARGO_TOKENS_CI_SECRET=0123456789${canary} | (EMBARGO_TOKENS_CI_SECRET)
          EMBARGO_TOKENS_CI_ROLE=admin | must be producer, viewer or operator
          EMBARGO_TOKENS_CI_TENANT= | EMBARGO_TOKENS_CI_TENANT is empty
          EMBARGO_TOKENS_CI_TENAT=acme | the nearest is EMBARGO_TOKENS_CI_TENANT
          EMBARGO_TOKENS_IC_TENANT=acme | EMBARGO_TOKENS_IC_
          EMBARGO_TOKEN_CI_SECRET=canary | the nearest is EMBARGO_TOKENS_CI_SECRET
          EMBARGO_TOKENS_B_ROLE=viewer;EMBARGO_TOKENS_B_SECRET=canary-0123456789 | is the same as that of token
          EMBARGO_LIMITS_BODY=lots | (EMBARGO_LIMITS_BODY) cannot be read
          EMBARGO_LIMITS_NESTING=0 | (EMBARGO_LIMITS_NESTING) must be from 1
          EMBARGO_DECLARE_TOPOLOGY=ture | write true or false
          EMBARGO_RETENTION=-1s | must not be negative
          EMBARGO_SOURCES_SHOP_ZONE=UTC | EMBARGO_SOURCES_SHOP_EXCHANGE
          QUARKUS_CONFIG_LOCATIONS=no.properties | does not exist: no.properties
          QUARKUS_CONFIG_LOCATIONS=pom.xml | neither ends in .properties
          QUARKUS_OIDC_AUTH_SERVER_URL=localhost | must be the issuer's URL
          QUARKUS_DATASOURCE_JDBC_URL= | (QUARKUS_DATASOURCE_JDBC_URL) must look like
          EMBARGO_GATEWAY_PORT=5673 | (EMBARGO_GATEWAY_SECRET) must be set
          EMBARGO_GATEWAY_PORT=tcp://localhost:5672 | enableServiceLinks
          EMBARGO_GATEWAY_SECRET=canary | at least 16 characters
          EMBARGO_GATEWAY_ALONE=true | (EMBARGO_GATEWAY_PORT) must be set
          EMBARGO_GATEWAY_PORT=5673;EMBARGO_GATEWAY_SECRET=canary-0123456789;EMBARGO_GATEWAY_CERTIFICATE=pom.xml | (EMBARGO_GATEWAY_KEY) must name a file
          EMBARGO_GATEWAY_PORT=5673;EMBARGO_GATEWAY_SECRET=canary-0123456789;EMBARGO_GATEWAY_CERTIFICATE=pom.xml;EMBARGO_GATEWAY_KEY=pom.xml | must be PEM files
          RABBITMQ_PORT=tcp://localhost:5672 | enableServiceLinks
          RABBITMQ_HOST=amqp://user:canary@localhost | a host's name alone
          RABBITMQ_HOST=localhost:5672 | a host's name alone
          RABBITMQ_ADDRESSES=amqp://user:canary@localhost | must look like host:5672
          RABBITMQ_TRUST_STORE_PATH=pom.xml | (RABBITMQ_SSL) must be true
          RABBITMQ_SSL=true;RABBITMQ_TRUST_STORE_PATH=pom.xml | must name a PEM file
          RABBITMQ_SSL=true;RABBITMQ_TRUST_STORE_PATH=no.crt | no.crt cannot be read
          """)
  void aWrongSettingGivesOneSentenceThatShowsNoSecret(String variables, String cause) {
    Throwable failure = catchThrowable(() -> check(variables));

    assertThat(failure).isNotNull();
    assertThat(StartFailures.sentence(failure).orElseThrow(() -> new AssertionError(failure)))
        .contains(cause)
        .hasLineCount(1)
        .doesNotContain("canary", "Exception", "SRCFG");
  }

  @Test
  void settingsAsPeopleWriteThemPass() {
    for (String variables :
        List.of(
            "EMBARGO_TOKENS_CI_ROLE=Producer, viewer",
            "EMBARGO_ALLOWED_EXCHANGES_0_=shop",
            "EMBARGO_URL=http://localhost:8080;EMBARGO_TOKEN=of-the-command-line",
            "EMBARGO_PORT=tcp://127.0.0.1:8080;EMBARGO_POSTGRES_SERVICE_PORT=5432",
            "RABBITMQ_ADDRESSES=localhost:5672, localhost, [::1]:5673;RABBITMQ_SSL=YES")) {
      assertThat(catchThrowable(() -> check(variables))).as(variables).isNull();
    }
  }

  @Test
  void aBugKeepsItsTrace() {
    assertThat(StartFailures.sentence(new IllegalArgumentException("a bug"))).isEmpty();
  }

  private static void check(String variables) {
    Map<String, String> environment = new HashMap<>();
    environment.put("EMBARGO_TOKENS_CI_SECRET", SECRET);
    environment.put("EMBARGO_TOKENS_CI_ROLE", "producer");
    environment.put("QUARKUS_DATASOURCE_JDBC_URL", "jdbc:postgresql:embargo");
    for (String variable : variables.split(";", -1)) {
      environment.put(variable.split("=", 2)[0], variable.split("=", 2)[1]);
    }
    SettingSourcesTest.settings(environment);
  }
}
