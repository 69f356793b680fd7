package dev.embargo.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The service's classes in the JVM's own form, which shortens each of the suite's many starts. */
final class ClassArchive {
  /** A new package empties this folder, so the archive is never older than the classes. */
  private static final Path FILE = Path.of("target", "quarkus-app", "tests.aot");

  private ClassArchive() {}

  /** The packaged jars in the launcher's order. The JVM archives less of what that loads itself. */
  static String classPath() {
    return Stream.of(
            "quarkus/transformed-bytecode.jar",
            "quarkus/generated-bytecode.jar",
            "app/*",
            "lib/boot/*",
            "lib/main/*")
        .map(jars -> FILE.resolveSibling(jars).toString())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** The JVM's option that uses the archive, which the first call makes from one start. */
  static synchronized String option() {
    if (!Files.exists(FILE)) {
      String name = "archive_" + ProcessHandle.current().pid();
      Database database = new Database(name);
      Broker broker = new Broker(name);
      Replica replica =
          new Replica("ClassArchive", database, broker)
              .launchedBy(Replica.command("-XX:AOTCacheOutput=" + FILE), Path.of("."));
      Api api = replica.start().api();
      // What most tests go on to load.
      Inbox inbox = broker.inbox("archive");
      broker.publish(AmqpMessage.to("archive").id("by-amqp").body("{}").header("x-delay", 1));
      api.await(api.schedule(RestMessage.to("archive").key("by-rest")), "delivered");
      api.awaitByMessageId("by-amqp", "delivered");
      inbox.await(2);
      replica.stop();
      broker.drop();
      database.drop();
    }
    return "-XX:AOTCache=" + FILE;
  }
}
