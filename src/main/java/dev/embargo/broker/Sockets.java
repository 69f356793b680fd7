package dev.embargo.broker;

import com.rabbitmq.client.Address;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Opens sockets to the broker, with TLS and a verified host name where the settings ask for it. */
final class Sockets {
  private static final int CONNECT_TIMEOUT_MILLIS = 2_000;

  private final @Nullable SSLSocketFactory tls;

  Sockets(BrokerSettings settings) {
    this.tls = settings.trust() == null ? null : tls(settings.trust());
  }

  private static SSLSocketFactory tls(TrustManagerFactory trust) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  Wire open(Address address, Wire.BodyGate gate) throws IOException {
    Socket tcp = new Socket();
    try {
      tcp.setTcpNoDelay(true);
      // Closing resets. After an orderly close, what a blocked broker had not yet read would
      // surface when its alarm clears, perhaps after the end of its window.
      tcp.setSoLinger(true, 0);
      int port = address.getPort();
      tcp.connect(new InetSocketAddress(address.getHost(), port), CONNECT_TIMEOUT_MILLIS);
      if (tls == null) {
        return new Wire(tcp, tcp, gate);
      }
      SSLSocket secured = (SSLSocket) tls.createSocket(tcp, address.getHost(), port, true);
      SSLParameters parameters = secured.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      secured.setSSLParameters(parameters);
      return new Wire(tcp, secured, gate);
    } catch (IOException | RuntimeException failure) {
      tcp.close();
      throw failure;
    }
  }
}
