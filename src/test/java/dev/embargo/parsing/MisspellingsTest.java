package dev.embargo.parsing;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MisspellingsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "visibleFrom",
        "visible_from",
        "x_delay",
        "X-Delay-Ms",
        "x-visibility-from",
        "delay",
        "x-dealy",
        "x-delai",
        "x-delayed",
        "x-deliver-at",
        "x-opt-delivery-tme"
      })
  void aHeaderThatNearlySpellsAStartIsNoticed(String header) {
    assertThat(Misspellings.nearlySpellsAStart(header)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x-delay",
        "X-DELAY",
        "x-visible-from",
        "x-visible-to",
        "x-relay",
        "x-death",
        "x-delivery-count",
        "x-delayed-type",
        "x-replay",
        "traceparent",
        "visibility",
        "deliveryTime",
        "__TypeId__",
        "x",
        ""
      })
  void rightSpellingsAndOtherPeoplesHeadersAreLeftAlone(String header) {
    assertThat(Misspellings.nearlySpellsAStart(header)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"x-visible-form,true", "X-Schedule-At,true", "x-visib,false", "my-x-visible,false"})
  void twoPrefixesAreReservedInAnyCase(String header, boolean reserved) {
    assertThat(Misspellings.isReserved(header)).isEqualTo(reserved);
  }

  @Property(seed = "1")
  void anyOneSlipInAStartIsNoticed(
      @ForAll @IntRange(max = 10) int at, @ForAll @CharRange(from = 'a', to = 'z') char letter) {
    String start = "xvisiblefrom";
    String before = start.substring(0, at);

    assertThat(
            new String[] {
              before + letter + start.substring(at),
              before + letter + start.substring(at + 1),
              before + start.substring(at + 1),
              before + start.charAt(at + 1) + start.charAt(at) + start.substring(at + 2)
            })
        .allMatch(Misspellings::nearlySpellsAStart);
  }
}
