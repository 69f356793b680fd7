package dev.embargo.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class LedgerTest {
  private static final long START_MICROS = 5_000_000;

  private final Load load = Load.burst(Shape.PLAIN, 100, START_MICROS / 1_000);
  private final Messages messages = new Messages(load);
  private final Ledger ledger = new Ledger(load);

  @Test
  void measuresLatenessFromTheStart() {
    receiveAllButTheFirst();
    ledger.record(messages.body(0), START_MICROS);

    ledger.verify(100);
    assertThat(ledger.lateness(50)).isEqualTo(49);
    assertThat(ledger.lateness(99)).isEqualTo(98);
    assertThat(ledger.secondsFromStartToLast()).isEqualTo(0.099);
  }

  @Test
  void failsOnAMissingMessage() {
    receiveAllButTheFirst();

    assertThatThrownBy(() -> ledger.verify(100)).hasMessageContaining("99 arrived of 100");
  }

  @Test
  void failsOnAMessageThatIsAMicrosecondEarly() {
    receiveAllButTheFirst();
    ledger.record(messages.body(0), START_MICROS - 1);

    assertThatThrownBy(() -> ledger.verify(100)).hasMessageContaining("1 early");
  }

  @Test
  void failsOnACopy() {
    receiveAllButTheFirst();
    ledger.record(messages.body(1), START_MICROS);

    assertThatThrownBy(() -> ledger.verify(99)).hasMessageContaining("1 doubled");
  }

  @Test
  void failsOnAnAlteredBody() {
    receiveAllButTheFirst();
    byte[] altered = messages.body(0);
    altered[200]++;
    ledger.record(altered, START_MICROS);

    assertThatThrownBy(() -> ledger.verify(99)).hasMessageContaining("1 altered");
  }

  private void receiveAllButTheFirst() {
    for (int index = 1; index < load.count(); index++) {
      ledger.record(messages.body(index), START_MICROS + index * 1_000L);
    }
  }
}
