package dev.embargo.ops;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.embargo.store.lookup.ReadingTable;
import dev.embargo.store.lookup.ReadingTable.What;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.EnumSet;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** Logs and counts the readings of content that this replica has put on record. */
@Startup
@Singleton
final class ReadingLog {
  private static final Logger LOG = Logger.getLogger(ReadingLog.class);

  private final MeterRegistry registry;

  ReadingLog(MeterRegistry registry) {
    this.registry = registry;
    EnumSet.allOf(What.class).forEach(this::counter);
  }

  private Counter counter(What what) {
    return Counter.builder("embargo.content.readings")
        .description("Readings of content, each counted once per reader and hour")
        .tag("what", what.label())
        .register(registry);
  }

  void recorded(@Observes ReadingTable.Recorded readings) {
    counter(readings.what()).increment(readings.subjects().size());
    // Quoted as in JSON, so that a name cannot begin a line of its own.
    LOG.infof(
        "Content read: by=%s readerId=%s what=%s of=%s",
        TextNode.valueOf(readings.reader().name()),
        TextNode.valueOf(readings.reader().id()),
        readings.what().label(),
        readings.subjects().stream()
            .map(subject -> TextNode.valueOf(subject).toString())
            .collect(Collectors.joining(",")));
  }
}
