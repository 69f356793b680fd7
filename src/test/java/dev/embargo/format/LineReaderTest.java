package dev.embargo.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class LineReaderTest {
  private static final String START = "{\"embargo\":1,\"kind\":\"start\"}\n";

  @Property(tries = 300, seed = "15")
  void linesAreTheSameHoweverTheBytesArrive(
      @ForAll @Chars({'a', 'b', ' ', '\r', '\n'}) @StringLength(max = 60) String text,
      @ForAll @IntRange(min = 1, max = 9) int step)
      throws IOException {
    List<String> expected = new ArrayList<>();
    String[] lines = text.split("\n", -1);
    for (int i = 0; i < lines.length; i++) {
      if (lines[i].length() > 8 || !lines[i].isBlank()) {
        expected.add((i + 1) + ":" + (lines[i].length() > 8 ? "" : lines[i].strip()));
      }
    }

    assertThat(read(text, 8, step))
        .map(line -> line.number() + ":" + new String(line.bytes(), UTF_8))
        .isEqualTo(expected);
  }

  @Test
  void aByteOrderMarkIsNoPartOfALine() throws IOException {
    assertThat(read("\uFEFF{}\r\n\uFEFF{}", 100, 100))
        .map(line -> new String(line.bytes(), UTF_8))
        .containsExactly("{}", "{}");
  }

  @Test
  void anExportIsWholeOnlyWithItsEndAndEveryLine() throws IOException {
    String end = "{\"kind\":\"end\",\"lines\":2,\"embargo\":1}\n";

    assertThat(flawOf(START + "a\nb\n" + end + START + "c\n\nd\n" + end)).isNull();
    assertThat(flawOf("{\"routingKey\":\"plain requests have no end\"}")).isNull();
    assertThat(flawOf(START + "a\nb\n")).contains("cut short");
    assertThat(flawOf(START + "a\nb\n" + end.substring(0, 20))).contains("cut short");
    assertThat(flawOf(START + "a\n" + START + "c\nd\n" + end)).contains("cut short");
    assertThat(flawOf(START + "a\n" + end)).contains("had 2 lines, and 1 are here");
  }

  private static String flawOf(String text) throws IOException {
    Completeness completeness = new Completeness();
    read(text, 1000, 1000).forEach(completeness::see);
    return completeness.flaw();
  }

  private static List<Line> read(String text, int longest, int step) throws IOException {
    var in =
        new ByteArrayInputStream(text.getBytes(UTF_8)) {
          @Override
          public synchronized int read(byte[] into, int from, int length) {
            return super.read(into, from, Math.min(length, step));
          }
        };
    LineReader reader = new LineReader(in, longest, 1);
    List<Line> lines = new ArrayList<>();
    for (Line line = reader.next(); line != null; line = reader.next()) {
      lines.add(line);
    }
    return lines;
  }
}
