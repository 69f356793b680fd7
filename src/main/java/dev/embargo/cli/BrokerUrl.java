package dev.embargo.cli;

import com.rabbitmq.client.ConnectionFactory;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;

/** Reads the broker's address and login from a URL. */
final class BrokerUrl {
  private BrokerUrl() {}

  static ConnectionFactory factory(String url) {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setAutomaticRecoveryEnabled(false);
    factory.setConnectionTimeout(5_000);
    try {
      URI uri = new URI(url.replaceFirst("(?<=[^/])/$", ""));
      // For a part that Java has not found, the client would keep that of guest@localhost.
      if (uri.getHost() == null || (uri.getRawUserInfo() == null && url.contains("@"))) {
        throw new URISyntaxException(url, "No host or no login");
      }
      if ("amqps".equalsIgnoreCase(uri.getScheme())) {
        // Left to the URL, the client would trust any certificate.
        factory.useSslProtocol(SSLContext.getDefault());
        factory.enableHostnameVerification();
      }
      factory.setUri(uri);
      return factory;
    } catch (URISyntaxException | GeneralSecurityException | RuntimeException wrong) {
      // Its own message would show the password.
      throw Failure.wrongUse(
          "The broker's URL must be like amqp://user:password@host:5672/vhost. In the login, write @ as %40, / as %2F, : as %3A, ? as %3F and # as %23. The host can have no underscore.");
    }
  }
}
