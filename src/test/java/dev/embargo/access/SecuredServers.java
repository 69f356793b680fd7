package dev.embargo.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Database;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives the shared servers TLS for a while, and users with the rights of docs/security.md. */
final class SecuredServers implements AutoCloseable {
  static final String USER = "embargo_service";
  static final String PASSWORD = "canary-password";

  private final String page = Files.readString(Path.of("docs", "security.md"));
  private final Database database;
  private final String virtualHost;
  private final int brokerPort = freePort();

  SecuredServers(Database database, String virtualHost, Certificates certificates)
      throws IOException {
    this.database = database;
    this.virtualHost = virtualHost;
    secureDatabase(certificates);
    Servers.erlang(
        """
        Tls = [{certfile, "%s"}, {keyfile, "%s"}, {verify, verify_none}],
        ok = rabbit_networking:start_ssl_listener({"127.0.0.1", %d}, Tls, 1),
        ok = rabbit_auth_backend_internal:add_user(<<"%s">>, <<"%s">>, <<"tests">>)\
        """
            .formatted(certificates.certificate(), certificates.key(), brokerPort, USER, PASSWORD));
  }

  private void secureDatabase(Certificates certificates) throws IOException {
    Path data = Path.of(database.column("SHOW data_directory").get(0));
    for (var file :
        Map.of("server.crt", certificates.certificate(), "server.key", certificates.key())
            .entrySet()) {
      Path copy = data.resolve(file.getKey());
      Files.copy(file.getValue(), copy, StandardCopyOption.REPLACE_EXISTING);
      Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-------"));
      Files.setOwner(copy, Files.getOwner(data));
    }
    setDatabaseTls("on");
    String name = database.column("SELECT current_database()").get(0);
    database.execute("REVOKE ALL ON DATABASE " + name + " FROM PUBLIC");
    database.execute(
        onThePage("(?s)```sql\n(.*?)```", 0)
            .group(1)
            .replace("database embargo ", "database " + name + " ")
            .replace("…", PASSWORD));
  }

  private void setDatabaseTls(String value) {
    database.execute("ALTER SYSTEM SET ssl = " + value);
    database.execute("SELECT pg_reload_conf()");
    Wait.until("ssl = " + value, () -> database.column("SHOW ssl").equals(List.of(value)));
  }

  /** Gives the broker's user the rights of the page's first, second or later set_permissions. */
  void permit(int which) {
    Matcher rights = onThePage("set_permissions .* " + USER + " '(.*)' '(.*)' '(.*)'", which);
    Servers.erlang(
        """
        ok = rabbit_auth_backend_internal:set_permissions(
          <<"%s">>, <<"%s">>, <<"%s">>, <<"%s">>, <<"%s">>, <<"tests">>)\
        """
            .formatted(USER, virtualHost, rights.group(1), rights.group(2), rights.group(3))
            .replace("\\", "\\\\"));
  }

  private Matcher onThePage(String pattern, int which) {
    Matcher found = Pattern.compile(pattern).matcher(page);
    for (int i = 0; i <= which; i++) {
      assertThat(found.find()).as("%s on the page", pattern).isTrue();
    }
    return found;
  }

  int brokerPort() {
    return brokerPort;
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() {
    setDatabaseTls("off");
    database.execute("DROP OWNED BY " + USER + " CASCADE");
    database.execute("DROP ROLE " + USER);
    Servers.erlang(
        """
        rabbit_networking:stop_tcp_listener({"127.0.0.1", %d}),
        ok = rabbit_auth_backend_internal:delete_user(<<"%s">>, <<"tests">>)\
        """
            .formatted(brokerPort, USER));
  }
}
