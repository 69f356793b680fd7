package dev.embargo.faults;

import static dev.embargo.harness.Servers.erlang;
import static dev.embargo.harness.Servers.services;
import static dev.embargo.harness.Servers.setting;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Database;
import dev.embargo.harness.Fault;
import dev.embargo.harness.GatewayPort;
import dev.embargo.harness.Replica;
import dev.embargo.harness.TcpProxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Three replicas of the packaged service and a gateway, with a store, an outbox and a virtual host
 * of their own.
 */
final class Site implements AutoCloseable {
  static final int REPLICAS = 3;
  static final List<String> NODES = List.of("rabbitmq", "rabbitmq-2", "rabbitmq-3");

  private static final Map<String, Integer> PORTS = new ConcurrentHashMap<>();

  /** Of the store, the virtual host and the service's user on the broker. */
  final String name;

  final Layout layout;
  final Database store;
  final Broker broker;
  final List<Replica> replicas = new ArrayList<>();
  final Replica gateway;
  String encryptionKey = "none";
  final TcpProxy gatewaysBrokerLink = new TcpProxy(port("rabbitmq"));

  private final GatewayPort gatewayPort = new GatewayPort();
  private final Database application;
  private final List<Address> nodes;
  private final Map<Replica, TcpProxy> databaseLinks = new HashMap<>();
  private final Map<Replica, TcpProxy> brokerLinks = new HashMap<>();

  Site(Layout layout) throws IOException, SQLException {
    this.layout = layout;
    String label = "faults_" + layout.name().toLowerCase(Locale.ROOT);
    name = label + "_" + ProcessHandle.current().pid();
    switch (layout) {
      case POOLED -> services("start", "pgbouncer");
      case STANDBY -> Standby.attach("postgres-2", "postgres");
      case CLUSTER -> NODES.stream().skip(1).forEach(Site::join);
      case PLAIN -> {}
    }
    nodes =
        NODES.stream()
            .limit(layout == Layout.CLUSTER ? NODES.size() : 1)
            .map(node -> new Address("127.0.0.1", port(node)))
            .toList();
    store = new Database(name);
    application = new Database(name + "_application");
    application.execute(Files.readString(Path.of("examples/outbox/outbox.sql")));
    broker = new Broker(name);
    erlang(
        "ok = rabbit_auth_backend_internal:add_user(<<\"%s\">>, <<\"%s\">>, <<\"tests\">>)"
            .formatted(name, name));
    permit(".*", ".*");
    for (int i = 1; i <= REPLICAS; i++) {
      replicas.add(connected(GatewayPort.believedBy(new Replica(label + "-" + i, store, broker))));
    }
    gateway =
        reachingTheBroker(
            gatewayPort.alone(new Replica(label + "-gateway", store, broker)), gatewaysBrokerLink);
  }

  private static void join(String node) {
    services("start", node);
    services("rabbitmqctl", "-n", node + "@localhost", "await_startup");
    services("rabbitmqctl", "-n", node + "@localhost", "stop_app");
    services("rabbitmqctl", "-n", node + "@localhost", "join_cluster", "rabbitmq@localhost");
    services("rabbitmqctl", "-n", node + "@localhost", "start_app");
  }

  private Replica connected(Replica replica) {
    TcpProxy toDatabase = new TcpProxy(port(layout == Layout.POOLED ? "pgbouncer" : "postgres"));
    TcpProxy toBroker = new TcpProxy(port("rabbitmq"));
    databaseLinks.put(replica, toDatabase);
    brokerLinks.put(replica, toBroker);
    // PgBouncer carries prepared statements only from version 1.21 on.
    String options = layout == Layout.POOLED ? "?prepareThreshold=0" : "";
    Function<String, String> url =
        database ->
            layout == Layout.STANDBY
                ? directUrl(database)
                : "jdbc:postgresql://127.0.0.1:" + toDatabase.port() + "/" + database + options;
    return reachingTheBroker(Returns.configured(replica), toBroker)
        .env("QUARKUS_DATASOURCE_JDBC_URL", url.apply(name))
        .env("EMBARGO_OUTBOXES_SHOP_JDBC_URL", url.apply(name + "_application"))
        .env("EMBARGO_OUTBOXES_SHOP_USERNAME", setting("PGUSER"))
        .env("EMBARGO_OUTBOXES_SHOP_PASSWORD", setting("PGPASSWORD"))
        .env("RABBITMQ_USERNAME", name)
        .env("RABBITMQ_PASSWORD", name);
  }

  private Replica reachingTheBroker(Replica replica, TcpProxy link) {
    if (layout == Layout.CLUSTER) {
      replica.env(
          "RABBITMQ_ADDRESSES",
          nodes.stream().map(Address::toString).collect(Collectors.joining(",")));
    }
    return replica.env("RABBITMQ_PORT", Integer.toString(link.port()));
  }

  /** Remembered, since a server's file is empty for a moment while it restarts. */
  private static int port(String server) {
    return PORTS.computeIfAbsent(server, Site::readPort);
  }

  private static int readPort(String server) {
    try {
      return Integer.parseInt(
          Files.readString(Path.of(setting("SERVICES_DIR"), server + ".port")).strip());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Starts all replicas at the same moment. */
  void start() {
    replicas.forEach(Replica::launch);
    if (!gateway.isRunning()) {
      gateway.launch().awaitReady();
    }
    replicas.forEach(Replica::awaitReady);
    broker.awaitConsumer(Broker.INTAKE);
  }

  /** Sets what the service may write to and read from on the broker. */
  void permit(String write, String read) {
    erlang(
        """
        Name = <<"%s">>,
        ok = rabbit_auth_backend_internal:set_permissions(Name, Name, <<".*">>, <<"%s">>, <<"%s">>, Name)\
        """
            .formatted(name, write, read));
  }

  TcpProxy databaseLink(Replica replica) {
    return databaseLinks.get(replica);
  }

  TcpProxy brokerLink(Replica replica) {
    return brokerLinks.get(replica);
  }

  Fault onEveryReplica(Function<Replica, Fault> fault) {
    List<Fault> faults = replicas.stream().map(fault).toList();
    return () -> faults.forEach(Fault::close);
  }

  com.rabbitmq.client.Connection connectToBroker() throws IOException, TimeoutException {
    return connectTo(nodes);
  }

  com.rabbitmq.client.Connection connectToGateway() throws IOException, TimeoutException {
    return connectTo(List.of(new Address("127.0.0.1", gatewayPort.number())));
  }

  private com.rabbitmq.client.Connection connectTo(List<Address> addresses)
      throws IOException, TimeoutException {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setUsername(setting("RABBITMQ_USERNAME"));
    factory.setPassword(setting("RABBITMQ_PASSWORD"));
    factory.setVirtualHost(name);
    factory.setAutomaticRecoveryEnabled(false);
    factory.setChannelRpcTimeout(10_000);
    return factory.newConnection(addresses);
  }

  Connection connectToStore() throws SQLException {
    return connect(directUrl(name));
  }

  Connection connectToApplication() throws SQLException {
    return connect(directUrl(name + "_application"));
  }

  /** The first value that a query on the store gives, on whichever server is the primary. */
  long number(String sql) throws SQLException {
    try (Connection connection = connectToStore();
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getLong(1);
    }
  }

  /** Runs a statement on a server, outside the store. */
  static String onServer(String server, String sql) throws SQLException {
    try (Connection connection =
            connect("jdbc:postgresql://127.0.0.1:" + port(server) + "/postgres");
        Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return "";
      }
      try (ResultSet row = statement.getResultSet()) {
        return row.next() ? row.getString(1) : "";
      }
    }
  }

  private String directUrl(String database) {
    return layout == Layout.STANDBY
        ? "jdbc:postgresql://127.0.0.1:%d,127.0.0.1:%d/%s?targetServerType=primary"
            .formatted(port("postgres"), port("postgres-2"), database)
        : "jdbc:postgresql://127.0.0.1:%d/%s".formatted(port("postgres"), database);
  }

  private static Connection connect(String url) throws SQLException {
    return DriverManager.getConnection(url, setting("PGUSER"), setting("PGPASSWORD"));
  }

  @Override
  public void close() throws SQLException {
    replicas.forEach(Replica::discard);
    gateway.discard();
    gatewaysBrokerLink.close();
    databaseLinks.values().forEach(TcpProxy::close);
    brokerLinks.values().forEach(TcpProxy::close);
    switch (layout) {
      case POOLED -> services("kill", "pgbouncer");
      case STANDBY -> Standby.detach();
      default -> {}
    }
    broker.drop();
    erlang("rabbit_auth_backend_internal:delete_user(<<\"%s\">>, <<\"tests\">>)".formatted(name));
    store.drop();
    application.drop();
  }
}
