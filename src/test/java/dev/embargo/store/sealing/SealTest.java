package dev.embargo.store.sealing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.embargo.config.WrongSetting;
import dev.embargo.message.Fingerprint;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class SealTest {
  private static final String ONE = "11".repeat(32);
  private static final String OTHER = "aB".repeat(32);
  private static final Seal SEAL = new Keyring(List.of(ONE)).current();
  private static final Fingerprint FINGERPRINT = Fingerprint.of("id", "yes".getBytes(UTF_8));

  @Property(tries = 60, seed = "1")
  void aBodyOfAnySizeOpensWholeAndInPiecesButNotOnceChangedCutOrMoved(
      @ForAll @IntRange(max = 2) int pieces,
      @ForAll @IntRange(min = -30, max = 30) int more,
      @ForAll long seed) {
    Random random = new Random(seed);
    byte[] body = new byte[Math.abs(pieces * Seal.PIECE + more)];
    random.nextBytes(body);

    byte[] sealed = SEAL.body(7, body);

    assertThat(SEAL.openBody(7, sealed)).isEqualTo(body);
    assertThat(Seal.bodySize(SEAL.id(), sealed.length)).isEqualTo(body.length);
    assertThat(
            SEAL.openPiece(
                7,
                0,
                body.length,
                Arrays.copyOf(sealed, Math.min(sealed.length, Seal.SEALED_PIECE))))
        .isEqualTo(Arrays.copyOf(body, Math.min(body.length, Seal.PIECE)));
    assertThat(SEAL.openBody(8, sealed)).isNull();
    assertThat(SEAL.openEnvelope(7, sealed)).isNull();
    assertThat(new Keyring(List.of(OTHER)).current().openBody(7, sealed)).isNull();
    for (int kept : List.of(0, 5, Seal.SEALED_PIECE, Seal.SEALED_PIECE + 5, sealed.length - 1)) {
      assertThat(SEAL.openBody(7, Arrays.copyOf(sealed, Math.min(kept, sealed.length - 1))))
          .isNull();
    }
    sealed[random.nextInt(sealed.length)] ^= 1;
    assertThat(SEAL.openBody(7, sealed)).isNull();
  }

  @Test
  void aRowKeepsItsContentAndDigestsThroughEveryChangeOfKey() {
    SealedMessage plain =
        new SealedMessage(7, 0, FINGERPRINT, 42L, new byte[] {0, 0}, "yes".getBytes(UTF_8));

    SealedMessage first = plain.resealed(new Keyring(List.of(ONE)));
    SealedMessage second = first.resealed(new Keyring(List.of(OTHER, ONE)));

    assertThat(List.of(plain, first, second))
        .extracting(row -> row.fingerprint().high())
        .doesNotHaveDuplicates()
        .allSatisfy(high ->
            assertThat(high)
                .isBetween(Fingerprint.leastHigh("id"), Fingerprint.greatestHigh("id")));
    assertThat(List.of(plain, first, second))
        .extracting(row -> row.fingerprint().low())
        .doesNotHaveDuplicates();
    assertThat(List.of(plain, first, second))
        .extracting(SealedMessage::keyedDigest)
        .doesNotHaveDuplicates();
    assertThat(second.resealed(new Keyring(List.of("none", OTHER))))
        .usingRecursiveComparison()
        .isEqualTo(plain);
  }

  @Test
  void aRetiredFingerprintDoesNotComeBack() {
    Fingerprint stored = SEAL.fingerprint(FINGERPRINT);
    Fingerprint retired = new Fingerprint(stored.high(), stored.low() ^ 7);
    byte[] envelope = SEAL.envelope(7, FINGERPRINT, new byte[2]);

    assertThat(SEAL.openHead(7, stored, envelope).fingerprint()).isEqualTo(FINGERPRINT);
    assertThat(SEAL.openHead(7, retired, envelope).fingerprint()).isEqualTo(retired);
  }

  @Test
  void aTextOpensOnlyInItsOwnRow() {
    String sealed = SEAL.text(List.of("table", "ab", "c"), "geheim");

    assertThat(SEAL.openText(List.of("table", "ab", "c"), sealed)).isEqualTo("geheim");
    assertThat(SEAL.openText(List.of("table", "a", "bc"), sealed)).isNull();
    assertThat(SEAL.openText(List.of("table", "ab", "c"), "{}")).isNull();
  }

  @Test
  void aKeyMayHaveSpacesAroundItAndAWrongOneIsNamedByItsPlaceAlone() {
    assertThat(new Keyring(List.of(" " + ONE + "\n")).current().id()).isEqualTo(SEAL.id());
    assertThatThrownBy(() -> new Keyring(List.of(ONE, OTHER.substring(1))))
        .isInstanceOf(WrongSetting.class)
        .hasMessageContaining("key 2 is not one")
        .hasMessageNotContaining("aBaB");
    assertThatThrownBy(() -> new Keyring(List.of(OTHER, OTHER.toUpperCase(Locale.ROOT))))
        .hasMessageContaining("repeats");
  }
}
