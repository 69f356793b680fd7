package dev.embargo.harness;

import static dev.embargo.harness.Servers.setting;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * An application's own database with the documented outbox table, which the service reads as a role
 * that has only the documented rights.
 */
public final class ApplicationDatabase implements AfterAllCallback {
  private final String outbox;
  private final String name;
  private Database database;
  private TcpProxy link;

  public ApplicationDatabase(String outbox) {
    this.outbox = outbox;
    this.name = outbox + "_" + ProcessHandle.current().pid();
  }

  /** Creates the database, and points the replica at it. */
  public Replica readBy(Replica replica) {
    database = new Database(name);
    link = new TcpProxy(Database.port());
    run("examples/outbox/outbox.sql");
    database.execute("CREATE ROLE %s LOGIN PASSWORD 'outbox'".formatted(name));
    database.execute("GRANT SELECT, DELETE, UPDATE (parked) ON embargo_outbox TO " + name);
    String prefix = "EMBARGO_OUTBOXES_" + outbox.toUpperCase(Locale.ROOT);
    return replica
        .env(prefix + "_JDBC_URL", database.urlThrough(link))
        .env(prefix + "_USERNAME", name)
        .env(prefix + "_PASSWORD", "outbox");
  }

  public Database database() {
    return database;
  }

  /** The service's way to the database. The application has its own. */
  public TcpProxy link() {
    return link;
  }

  /** The address as libpq takes it. */
  public String uri() {
    return "postgresql://%s:%s@%s/%s"
        .formatted(
            setting("PGUSER"),
            setting("PGPASSWORD"),
            URI.create(database.url().substring("jdbc:".length())).getAuthority(),
            name);
  }

  public void run(String sqlFile) {
    database.execute(Unchecked.get(() -> Files.readString(Path.of(sqlFile))));
  }

  public void awaitEmptyOutbox() {
    Wait.until(
        "an empty outbox", () -> database.number("SELECT count(*) FROM embargo_outbox") == 0);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (database != null) {
      link.close();
      database.execute("DROP OWNED BY %s; DROP ROLE %s".formatted(name, name));
      database.drop();
    }
  }
}
