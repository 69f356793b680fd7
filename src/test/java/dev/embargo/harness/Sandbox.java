package dev.embargo.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A database and a virtual host of its own for one test class, and the packaged service on them.
 *
 * <pre>{@code
 * @RegisterExtension static final Sandbox sandbox = Sandbox.withService();
 *
 * Inbox inbox = sandbox.broker().inbox("greeting");
 * sandbox.broker().publish(AmqpMessage.to("greeting").id("m1").header("x-delay", 500));
 * inbox.awaitOne();
 * sandbox.api().awaitByMessageId("m1", "delivered");
 * }</pre>
 *
 * <p>The tests of a class share the service and its stored messages, since a start costs seconds.
 * Inboxes and further replicas last for one test. A test may leave the service dead: it is started
 * again for the next.
 */
public final class Sandbox
    implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  private final UnaryOperator<Replica> serviceSetUp;
  private final List<Replica> furtherReplicas = new ArrayList<>();
  private String testClass;
  private Database database;
  private Broker broker;
  private Replica service;
  private int replicaCount;

  private Sandbox(UnaryOperator<Replica> serviceSetUp) {
    this.serviceSetUp = serviceSetUp;
  }

  public static Sandbox withService() {
    return withService(replica -> replica);
  }

  public static Sandbox withService(UnaryOperator<Replica> setUp) {
    return new Sandbox(setUp);
  }

  /** For tests that start their own, with {@link #newReplica}. */
  public static Sandbox withoutService() {
    return new Sandbox(null);
  }

  public Database database() {
    return database;
  }

  public Broker broker() {
    return broker;
  }

  public Replica service() {
    return service;
  }

  public Api api() {
    return service.api();
  }

  public Http http() {
    return new Http(service.url());
  }

  /** A further replica, not yet started, that is killed when the test ends. */
  public Replica newReplica() {
    Replica replica = nextReplica();
    furtherReplicas.add(replica);
    return replica;
  }

  private Replica nextReplica() {
    return new Replica(testClass + "-" + ++replicaCount, database, broker);
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    testClass = context.getRequiredTestClass().getSimpleName();
    String name = testClass.toLowerCase(Locale.ROOT) + "_" + ProcessHandle.current().pid();
    database = new Database(name);
    broker = new Broker(name);
    if (serviceSetUp != null) {
      service = serviceSetUp.apply(nextReplica());
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    if (service != null && !service.isRunning()) {
      // The first request loads classes on both sides, for longer than a test's short window.
      service.start().api().request().get("/messages");
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    furtherReplicas.forEach(Replica::discard);
    furtherReplicas.clear();
    broker.closeInboxes();
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (service != null) {
      service.discard();
    }
    if (broker != null) {
      broker.drop();
    }
    if (database != null) {
      database.drop();
    }
  }
}
