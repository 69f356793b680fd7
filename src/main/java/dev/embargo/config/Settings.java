package dev.embargo.config;

import dev.embargo.message.State;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithDefaults;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Embargo's own settings. docs/configuration.md explains each. */
@ConfigMapping(prefix = "embargo")
public interface Settings {
  Optional<String> auth();

  Map<String, TokenSettings> tokens();

  Oidc oidc();

  @WithDefault("embargo")
  String prefix();

  @WithDefault("true")
  boolean declareTopology();

  Optional<List<String>> allowedExchanges();

  Optional<List<String>> allowedQueues();

  @WithDefault("false")
  boolean impersonate();

  @WithDefault("false")
  boolean brokerStampsArrival();

  @WithDefault("7d")
  Duration retention();

  @WithDefault("0")
  int cell();

  @WithDefault("false")
  boolean demoQueue();

  @WithDefault("failed,rejected")
  Optional<Set<State>> logMessages();

  Optional<List<String>> virtualHosts();

  Gateway gateway();

  Encryption encryption();

  Retry retry();

  Limits limits();

  @WithDefaults
  Map<String, SourceSettings> sources();

  Map<String, OutboxSettings> outboxes();

  /** A bearer token. Its name is what the history records. */
  interface TokenSettings {
    String secret();

    List<String> role();

    Optional<String> vhost();

    Optional<String> tenant();
  }

  /** The keys that seal content in the database. The first one encrypts. */
  interface Encryption {
    Optional<List<String>> keys();
  }

  /** How an OIDC access token is tied to a tenant. */
  interface Oidc {
    @WithDefault("tenant")
    String tenantClaim();

    @WithDefault("false")
    boolean requireTenant();
  }

  /** The AMQP listener that applications dial instead of the broker. */
  interface Gateway {
    /** Text, because Kubernetes sets this variable to a URL for a Service named embargo-gateway. */
    Optional<String> port();

    @WithDefault("0.0.0.0")
    String host();

    Optional<List<String>> secret();

    @WithDefault("false")
    boolean alone();

    Optional<String> certificate();

    Optional<String> key();

    @WithDefault("guest")
    Optional<Set<String>> loopbackUsers();
  }

  /** The back-off for a message that the broker returns or refuses. */
  interface Retry {
    @WithDefault("1s")
    Duration firstWait();

    @WithDefault("5m")
    Duration longestWait();

    @WithDefault("24h")
    Duration giveUpAfter();
  }

  /** The sizes past which input is refused. */
  interface Limits {
    @WithDefault("16M")
    MemorySize body();

    @WithDefault("64K")
    MemorySize envelope();

    @WithDefault("16")
    int nesting();

    @WithDefault("255")
    int name();

    @WithDefault("10000")
    int batchMessages();

    @WithDefault("64M")
    MemorySize batchSize();
  }

  /** An intake on an exchange, and how to read what arrives there. */
  interface SourceSettings {
    Optional<String> vhost();

    Optional<String> exchange();

    @WithDefault("#")
    List<String> routingKeys();

    Optional<String> targetExchange();

    Optional<String> targetRoutingKey();

    @WithDefault("/visibility/from")
    String from();

    @WithDefault("/visibility/to")
    String to();

    Optional<String> key();

    Optional<String> tenant();

    Optional<String> zone();

    Optional<Duration> defaultWindow();

    @WithDefault("false")
    boolean requireWindow();

    @WithDefault("0s")
    Duration releaseMargin();

    @WithDefault("true")
    boolean readBody();

    Optional<List<String>> backoff();

    @WithDefault("0")
    double jitter();

    Optional<List<String>> queues();
  }

  /** A table in an application's own database. */
  interface OutboxSettings {
    String jdbcUrl();

    Optional<String> username();

    Optional<String> password();

    Optional<String> vhost();

    @WithDefault("embargo_outbox")
    String table();

    @WithDefault("intake")
    String source();

    @WithDefault("100ms")
    Duration pollInterval();
  }
}
