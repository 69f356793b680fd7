package dev.embargo.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.embargo.config.WrongSetting;
import dev.embargo.loop.Outage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import javax.net.ssl.TrustManagerFactory;

/** Reads the authorities that may sign the broker's certificate. */
final class TrustStores {
  static final String SETTING = "rabbitmq-trust-store-path";

  private TrustStores() {}

  /** With no file, those that the JVM trusts. */
  static TrustManagerFactory read(Optional<String> file, Optional<String> password) {
    try {
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(file.isEmpty() ? null : open(Path.of(file.get()), password));
      return trust;
    } catch (GeneralSecurityException | IOException unreadable) {
      throw new WrongSetting(
          SETTING,
          "must name a PEM file, or a PKCS #12 or JKS file that rabbitmq-trust-store-password opens: "
              + Outage.describe(unreadable));
    }
  }

  private static KeyStore open(Path file, Optional<String> password)
      throws GeneralSecurityException, IOException {
    if (!Files.isReadable(file)) {
      throw new IOException(file + " cannot be read");
    }
    byte[] bytes = Files.readAllBytes(file);
    // This type reads JKS too.
    KeyStore store = KeyStore.getInstance("PKCS12");
    if (new String(bytes, ISO_8859_1).contains("-----BEGIN CERTIFICATE-----")) {
      store.load(null, null);
      for (Certificate authority :
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(bytes))) {
        store.setCertificateEntry("authority-" + store.size(), authority);
      }
    } else {
      store.load(new ByteArrayInputStream(bytes), password.map(String::toCharArray).orElse(null));
    }
    if (store.size() == 0) {
      throw new IOException("it shows no certificate");
    }
    return store;
  }
}
