package dev.embargo.access;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.embargo.harness.Servers;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A new authority, and a certificate from it for the name localhost and for no address. */
public record Certificates(Path authority, Path trustStore, Path certificate, Path key) {
  static final String PASSWORD = "password-of-a-test";

  public static Certificates in(Path folder) throws IOException, GeneralSecurityException {
    Path file = folder.resolve("keys.p12");
    generate(file, "-alias authority -dname CN=Authority -ext bc:c");
    generate(file, "-alias server -dname CN=Server -ext san=dns:localhost -signer authority");
    char[] password = PASSWORD.toCharArray();
    KeyStore keys = KeyStore.getInstance(file.toFile(), password);
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    trusted.setCertificateEntry("authority", keys.getCertificate("authority"));
    Path trustStore = folder.resolve("trust.p12");
    try (OutputStream out = Files.newOutputStream(trustStore)) {
      trusted.store(out, password);
    }
    return new Certificates(
        pem(folder.resolve("ca.crt"), "CERTIFICATE", keys.getCertificate("authority").getEncoded()),
        trustStore,
        pem(folder.resolve("tls.crt"), "CERTIFICATE", keys.getCertificate("server").getEncoded()),
        pem(
            folder.resolve("tls.key"),
            "PRIVATE KEY",
            keys.getKey("server", password).getEncoded()));
  }

  /** For a client that trusts only this authority. */
  public SSLContext trustingContext() throws IOException, GeneralSecurityException {
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(KeyStore.getInstance(trustStore.toFile(), PASSWORD.toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  private static void generate(Path file, String options) {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command = new ArrayList<>(List.of(keytool, "-keystore", file.toString()));
    String all = "-genkeypair -keyalg EC -startdate -1d -storepass " + PASSWORD + " " + options;
    command.addAll(List.of(all.split(" ", -1)));
    Servers.run(command);
  }

  private static Path pem(Path file, String kind, byte[] bytes) throws IOException {
    String text = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII)).encodeToString(bytes);
    return Files.writeString(
        file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(kind, text, kind));
  }
}
