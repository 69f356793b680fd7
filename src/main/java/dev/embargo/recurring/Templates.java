package dev.embargo.recurring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Caller;
import dev.embargo.message.Destination;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.WaysIn;
import dev.embargo.parsing.Arrival;
import dev.embargo.parsing.ArrivalReader;
import dev.embargo.parsing.Draft;
import dev.embargo.parsing.DraftParser;
import dev.embargo.parsing.Instruction;
import dev.embargo.parsing.JsonSlice;
import dev.embargo.store.recurring.ScheduleRow;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * Turns the message of a schedule into its occurrences, by the validation that all messages get.
 */
@Singleton
final class Templates {
  /** What "@" and a time with milliseconds add to a schedule's name in a message id. */
  static final int ID_SUFFIX_BYTES = 25;

  private final DraftParser parser;
  private final ArrivalReader reader;
  private final Sources sources;
  private final Source source;

  Templates(DraftParser parser, ArrivalReader reader, Sources sources) {
    this.parser = parser;
    this.reader = reader;
    this.sources = sources;
    this.source = sources.builtIn();
  }

  /** Gives the occurrence for each time. They all share one body. */
  LongFunction<Instruction> occurrences(ScheduleKey key, ScheduleRow.Definition definition) {
    Draft draft = parse(definition);
    Long window = definition.window();
    return time -> {
      Arrival arrival = arrival(key, draft);
      arrival.envelope().setText(Property.MESSAGE_ID, messageId(key, time));
      arrival.fields().put(DirectiveName.START, time);
      if (window != null) {
        arrival.fields().put(DirectiveName.END, time + window);
      }
      return read(arrival);
    };
  }

  static String messageId(ScheduleKey key, long time) {
    return key.name() + "@" + Instant.ofEpochMilli(time);
  }

  /** A rejected record would not hold the occurrence's window, so a retry would send it at once. */
  private Instruction read(Arrival arrival) {
    return reader.read(arrival).orThrow();
  }

  /** Refuses a message that could not recur, and says where it goes. */
  Destination check(ScheduleKey key, ScheduleRow.Definition definition) {
    Draft draft = parse(definition);
    Object tenant = draft.fields().get(DirectiveName.TENANT);
    if (tenant != null && !tenant.toString().equals(key.tenant())) {
      throw Refusal.invalid(
          "tenant", tenant, "must be the schedule's own, which the parameter tenant names");
    }
    Object vhost = draft.fields().get(DirectiveName.VHOST);
    if (vhost != null && !vhost.toString().equals(key.vhost().name())) {
      throw Refusal.invalid(
          "vhost", vhost, "must be the schedule's own, which the parameter vhost names");
    }
    if (draft.properties().get(Property.MESSAGE_ID) != null) {
      throw Refusal.invalid(
          "messageId", null, "cannot be given: it is the schedule's name, @ and the time");
    }
    Arrival arrival = arrival(key, draft);
    arrival.fields().putIfAbsent(DirectiveName.DELAY, 0L);
    if (!(read(arrival) instanceof Instruction.Schedule message) || message.key() != null) {
      throw Refusal.invalid(
          "key",
          null,
          "cannot be used in a schedule: each occurrence would replace the one before");
    }
    StatedWindow stated = message.window();
    if (stated.start() != null || stated.delay() > 0 || stated.end() != null) {
      StatedWindow.Moment moment = stated.start() != null ? stated.start() : stated.end();
      throw Refusal.invalid(
          moment == null ? "delay" : moment.field(),
          null,
          "cannot be used in a schedule, whose times and window say when a message is visible");
    }

    // Each occurrence would leave a closing event that waits for ever.
    if (message.addressing().onClose() != null
        && definition.window() == null
        && source.defaultWindow() == 0) {
      throw Refusal.invalid("window", null, "is required for a message with onClose");
    }
    return message.addressing().destination();
  }

  /** The wait after each start, which is no reason to call an occurrence missed. */
  long releaseMargin() {
    return source.releaseMargin();
  }

  private Draft parse(ScheduleRow.Definition definition) {
    byte[] json = definition.message().getBytes(UTF_8);
    return parser.parse(JsonSlice.of(json, json.length));
  }

  private Arrival arrival(ScheduleKey key, Draft draft) {
    Arrival plain = draft.toArrival(sources, Caller.service(key.tenant()).on(key.vhost()));
    return new Arrival(
        plain.source(),
        WaysIn.schedule(key.name()),
        null,
        null,
        plain.envelope(),
        plain.body(),
        new EnumMap<>(plain.fields()),
        Set.of());
  }
}
