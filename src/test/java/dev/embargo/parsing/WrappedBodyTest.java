package dev.embargo.parsing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WrappedBodyTest {
  @ParameterizedTest
  @CsvSource({
    "text, 005377a1027b7d, {}",
    "long text, 005377b1000000027b7d, {}",
    "bytes as a value, 005377a0027b7d, {}",
    "two sections of bytes and a footer, 005375a0017b005375a0017d005378c10100, {}",
    "null, 00537740, ''",
    "a map, 005377c10100, ",
    "a sequence, 00537645, ",
    "text that is cut short, 005377a1057b7d, ",
    "a length past 31 bits, 005377b1ffffffff, "
  })
  void onlyTextAndBytesAreUnwrapped(String what, String hex, String content) {
    assertThat(
            WrappedBody.content(HexFormat.of().parseHex(hex))
                .map(bytes -> new String(bytes, UTF_8))
                .orElse(null))
        .as(what)
        .isEqualTo(content);
  }

  @Property(seed = "1")
  void noBodyThrowsOrGrows(@ForAll byte[] rest) {
    byte[] body = Arrays.copyOf(new byte[] {0, 0x53, 0x77}, 3 + rest.length);
    System.arraycopy(rest, 0, body, 3, rest.length);

    assertThat(WrappedBody.content(body).orElse(new byte[0]).length).isLessThan(body.length);
  }
}
