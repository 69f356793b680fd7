package dev.embargo.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.lifecycle.NewMessage;
import dev.embargo.message.Ending;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Reason;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.parsing.Instruction;
import dev.embargo.parsing.Reading;
import dev.embargo.store.messages.ClosingEventTable;
import dev.embargo.store.messages.EarlierMessages;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Admission's decisions, from what the store holds and what arrives. */
class BatchTest {
  private static final long NOW = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();
  private static final long HOUR = 3_600_000;
  private static final ScheduleKey KEY = new ScheduleKey(Reading.HOSTS.byDefault(), "", "story");
  private static final Reading READING =
      new Reading(Map.of("embargo.sources.intake.release-margin", "500ms"));

  private final ExistingMessages existing = new ExistingMessages();
  private final Batch batch = batchOn(existing);

  @ParameterizedTest
  @EnumSource(names = {"SCHEDULED", "CANCELLED", "EXPIRED", "FAILED"})
  void aCorrectionKeepsAWindowThatLiesAheadWhateverBecameOfItsMessage(State state) {
    stored(state, NOW + HOUR, NOW + 2 * HOUR, "closed");

    MessageRow correction = admit();

    assertThat(correction.window()).isEqualTo(new Window(NOW + HOUR, NOW + 2 * HOUR));
    assertThat(correction.addressing().onClose()).isEqualTo("closed");
    assertThat(batch.changes.replaced).hasSize(state == State.SCHEDULED ? 1 : 0);
  }

  @ParameterizedTest
  @EnumSource(names = {"DELIVERED", "CANCELLED", "EXPIRED"})
  void afterAStoryIsOverTheKeyStartsAfresh(State state) {
    stored(state, NOW - HOUR, NOW + HOUR, "closed");
    existing.under(KEY).closingEvents.add(new ClosingEventTable.Waiting(KEY, 1, NOW - 1, "closed"));

    MessageRow next = admit();

    assertThat(next.window()).isEqualTo(new Window(NOW, Window.NEVER));
    assertThat(next.addressing().onClose()).isNull();
  }

  @Test
  void aPostponedStoryKeepsItsClosingEventAndTheEndForIt() {
    stored(State.SCHEDULED, NOW + HOUR, NOW + 3 * HOUR, "closed");

    assertThat(admit("x-visible-from", NOW + 2 * HOUR).window().end()).isEqualTo(NOW + 3 * HOUR);
    MessageRow pastTheEnd = admit("x-visible-from", NOW + 4 * HOUR);
    assertThat(pastTheEnd.window().hasEnd()).isFalse();
    assertThat(pastTheEnd.addressing().onClose()).isEqualTo("closed");
  }

  @Test
  void withoutAClosingEventAStartOfItsOwnBeginsANewWindow() {
    stored(State.SCHEDULED, NOW + HOUR, NOW + 3 * HOUR, null);

    assertThat(admit("x-delay", "2h").window().hasEnd()).isFalse();
  }

  @Test
  void theSameMessageWithADelayOfZeroIsNoRepeatWhileItWaits() {
    stored(State.SCHEDULED, NOW + HOUR, Window.NEVER, null);
    admit("id", "m");

    assertThat(admit("id", "m", "x-delay", 0).window().start()).isEqualTo(NOW);
    assertThat(batch.apply(keyed("id", "m", "x-delay", 0)))
        .isInstanceOf(AdmissionResult.Repeat.class);
  }

  static Stream<List<Object>> doubtfulStarts() {
    return Stream.of(
        List.of("x-visible-from", "tomorrow"),
        List.of("x-visible-form", "2031-01-01T00:00:00Z"),
        List.of("x-delay-ms", 5000),
        List.of("x-visible-from", "2031-01-01T00:00:00", "x-visible-zone", "Nowhere"),
        List.of("x-visible-from", "2201-01-01T00:00:00Z"),
        List.of("body", "{\"visibility\": {\"from\": "));
  }

  @ParameterizedTest
  @MethodSource("doubtfulStarts")
  void afterAStartThatCouldNotBeReadACorrectionNeedsOneOfItsOwn(List<Object> first) {
    admit(first.toArray());
    batch.apply(READING.amqp("x-schedule-cancel", KEY.name()));
    admit();

    assertThat(last().ending().code()).isEqualTo(Reason.START_UNKNOWN);
    assertThat(admit("x-delay", 0).window().start()).isEqualTo(NOW);
  }

  @Test
  void aRejectedMessageDoesNotShortenTheEmbargoOfOneThatWaits() {
    stored(State.SCHEDULED, NOW + 2 * HOUR, Window.NEVER, null);
    admit("x-visible-from", NOW + HOUR, "x-visible-to", "never");

    assertThat(admit().window().start()).isEqualTo(NOW + 2 * HOUR);
  }

  @Test
  void theMarginDelaysTheTimerAndCanUseUpTheWindow() {
    admit("x-visible-from", NOW + HOUR, "x-visible-to", NOW + HOUR + 501);
    assertThat(last().dueAt()).isEqualTo(NOW + HOUR + 500);
    assertThat(last().ending()).isNull();

    admit("x-visible-from", NOW + HOUR, "x-visible-to", NOW + HOUR + 500);
    assertThat(last().ending()).isEqualTo(Ending.CLOSED_ON_ARRIVAL);
  }

  @Test
  void whatIsRefusedChangesNothing() {
    stored(State.SCHEDULED, NOW + HOUR, Window.NEVER, null);
    Batch refusing =
        new Batch(
            existing,
            READING.sources,
            new MessageTable.Reservation(NOW, 100),
            Admission.Unfit.REFUSE);

    assertThat(refusing.apply(keyed("x-visible-to", NOW - 1, "x-schedule-version", 7)))
        .isInstanceOf(AdmissionResult.Refused.class);
    assertThat(refusing.changes).usingRecursiveComparison().isEqualTo(new Changes());
  }

  @Property(seed = "12", tries = 500)
  void noMessageWithoutAStartLeavesBeforeTheLastOneStatedUnderItsKey(
      @ForAll @Size(max = 12) List<@IntRange(max = 6) Integer> steps) {
    Batch own = batchOn(new ExistingMessages());
    long embargo = NOW;
    for (int step : steps) {
      long start = NOW + (own.changes.added().size() * 7L % 5 + 1) * HOUR;
      Instruction instruction =
          switch (step) {
            case 0 -> keyed("x-visible-from", start);
            case 1 -> keyed("x-visible-from", start, "x-target-exchange", "barred");
            case 2 -> keyed("x-visible-from", "soon");
            case 3 -> keyed("x-delay", 0);
            case 4 -> READING.amqp("x-schedule-cancel", KEY.name());
            case 5 -> keyed("x-delay", -1);
            default -> keyed();
          };
      AdmissionResult result = own.apply(instruction);
      embargo = step < 2 ? start : step == 2 ? Window.NEVER : step == 3 ? NOW : embargo;
      if (step > 4 && result instanceof AdmissionResult.Stored stored) {
        assertThat(stored.state())
            .isEqualTo(embargo == Window.NEVER ? State.REJECTED : State.SCHEDULED);
        assertThat(Objects.requireNonNullElse(stored.message().startsAt(), Window.NEVER))
            .isGreaterThanOrEqualTo(embargo);
      }
      assertThat(own.changes.added().stream().filter(message -> message.ending() == null))
          .hasSizeLessThan(2);
    }
  }

  @Test
  void aCancelThatMayHaveBeenOvertakenLeavesTheMessageToAPerson() {
    stored(State.SCHEDULED, NOW + HOUR, Window.NEVER, null);
    Instruction.Cancel cancel = new Instruction.Cancel("AMQP", KEY, null);

    batch.apply(cancel.inDoubt());

    assertThat(batch.changes.setAside).containsExactly(1L);
    assertThat(batch.changes.cancelledBySender).isEmpty();
    batch.apply(cancel);
    assertThat(batch.changes.cancelledBySender.get("AMQP")).containsExactly(1L);
  }

  @Test
  void aMessageThatWasSetAsideIsScheduledWhenItIsSentAgain() {
    admit("id", "m", "x-visible-from", NOW + HOUR);
    batch.apply(new Instruction.Cancel("AMQP", KEY, null).inDoubt());
    assertThat(last().ending()).isEqualTo(Ending.CANCEL_IN_DOUBT);

    admit("id", "m", "x-visible-from", NOW + HOUR);

    assertThat(last().ending()).isNull();
  }

  private static Batch batchOn(ExistingMessages existing) {
    return new Batch(
        existing, READING.sources, new MessageTable.Reservation(NOW, 100), Admission.Unfit.RECORD);
  }

  private void stored(State state, long start, long end, String onClose) {
    existing.under(KEY).latest =
        new ExistingMessage(
            new EarlierMessages.Earlier(
                KEY.vhost(),
                1,
                Fingerprint.unique("first"),
                null,
                KEY,
                null,
                "first",
                new Window(start, end),
                onClose,
                "embargo.outbound",
                state));
  }

  private MessageRow admit(Object... headers) {
    return ((AdmissionResult.Stored) batch.apply(keyed(headers))).message();
  }

  private NewMessage last() {
    List<NewMessage> added = batch.changes.added();
    return added.getLast();
  }

  private static Instruction keyed(Object... headers) {
    return READING.amqp(
        Stream.concat(Stream.of("x-schedule-key", KEY.name()), Stream.of(headers)).toArray());
  }
}
