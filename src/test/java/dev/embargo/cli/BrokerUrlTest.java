package dev.embargo.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.ConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerUrlTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "amqp://admin:se@cret@broker",
        "amqp://admin:cret@my_broker",
        "amqp://admin:12/cret@broker",
        "amqp://admin:12#cret@broker",
        "amqp://admin:cret@broker:port",
        "amqp:///vhost"
      })
  void noPartFallsBackToADefault(String url) {
    assertThatThrownBy(() -> BrokerUrl.factory(url))
        .isInstanceOf(Failure.class)
        .hasMessageNotContaining("cret");
  }

  @Test
  void anEscapedLoginIsRead() {
    ConnectionFactory factory = BrokerUrl.factory("amqps://admin:se%40cret@broker/");

    assertThat(factory.getPassword()).isEqualTo("se@cret");
    assertThat(factory.getHost()).isEqualTo("broker");
    assertThat(factory.getVirtualHost()).isEqualTo("/");
  }
}
