package dev.embargo.parsing;

import static dev.embargo.harness.Bytes.utf8;
import static dev.embargo.message.Property.CONTENT_ENCODING;
import static dev.embargo.message.Property.CONTENT_TYPE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.config.Locator;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BodySearchTest {
  private static final String WINDOW = "{\"visibility\": {\"from\": \"then\"}}";

  private record Result(List<Object> found, String obstacle) {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"Visibility": {"FROM": "then"}}                          | [then]
          {"visibility": {"from": 1893661200000.50}}                | [1893661200000.50]
          {"visibility": {"from": "a", "from": "b"}}                | [a, b]
          {"visibility": {"from": "a"}} {"visibility": {"from": 2}} | [a, 2]
          {"score": NaN, "visibility": {"from": "then"}}            | [then]
          {"visibility": {"from": {"$date": 1}}}                    | [[object]]
          {"visibility": {"from": null}}                            | []
          {"visibility": "public"}                                  | []
          {"story": {"visibility": {"from": "then"}}}               | []
          [INFO] a line of a log                                    | []
          plain text                                                | []
          """)
  void onlyWhatIsAtThePointerIsFound(String body, String found) {
    Result result = search(new Envelope(), utf8(body));

    assertThat(result.found()).hasToString(found);
    assertThat(result.obstacle()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void anyUnicodeEncodingIsSearchedWithOrWithoutItsMark(String encoding) {
    for (String opening : List.of("", "\uFEFF", "\uFEFF\r\n ")) {
      assertThat(search(new Envelope(), (opening + WINDOW).getBytes(Charset.forName(encoding))))
          .isEqualTo(new Result(List.of("then"), null));
    }
  }

  @Test
  void aBodyThatIsDeclaredAsJsonMustBeJson() {
    Envelope envelope = new Envelope();
    envelope.setText(CONTENT_TYPE, "application/vnd.story+JSON");

    assertThat(search(envelope, utf8("plain text")).obstacle())
        .isEqualTo("is not well-formed JSON");
    assertThat(search(envelope, new byte[0]).obstacle()).isNull();
  }

  @Test
  void compressionIsNoticedWhetherDeclaredOrNot() throws IOException {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(compressed)) {
      gzip.write(utf8(WINDOW));
    }
    Envelope declared = new Envelope();
    declared.setText(CONTENT_ENCODING, "br");

    assertThat(search(new Envelope(), compressed.toByteArray()).obstacle())
        .isEqualTo("is compressed");
    assertThat(search(declared, utf8("anything")).obstacle()).isEqualTo("is compressed");
  }

  @Test
  void wellFormedJsonThatIsTooDeepIsNotCalledMalformed() {
    String body = "{\"a\":" + "[".repeat(5_000) + "]".repeat(5_000) + "}";

    assertThat(search(new Envelope(), utf8(body)).obstacle()).contains("nested too deeply");
  }

  @Test
  void endlessRepeatsAreCutOffByAValueThatIsNoTime() {
    List<Object> found = search(new Envelope(), utf8(WINDOW.repeat(100_000))).found();

    assertThat(found.size()).isLessThan(20_000);
    assertThat(found).last().isInstanceOf(List.class);
  }

  @Property(seed = "1")
  void aStartIsFoundAmongAnyOtherFields(@ForAll Random random) {
    assertThat(search(new Envelope(), utf8(amongOthers(random))))
        .isEqualTo(new Result(List.of("then"), null));
  }

  @Property(seed = "2")
  void aBodyThatIsCutShortIsNeverTakenAsSearched(@ForAll Random random) {
    String body = amongOthers(random);

    assertThat(
            search(new Envelope(), utf8(body.substring(0, random.nextInt(1, body.length()))))
                .obstacle())
        .isEqualTo("is not well-formed JSON");
  }

  private static String amongOthers(Random random) {
    return "{\"a\":%s,\"visibility\":{\"b\":%s,\"from\":\"then\"},\"from\":%s}"
        .formatted(AnyJson.value(random), AnyJson.value(random), AnyJson.value(random));
  }

  private static Result search(Envelope envelope, byte[] body) {
    Locator from =
        new Locator(DirectiveName.START, "/visibility/from", null, List.of("visibility", "from"));
    List<Object> found = new ArrayList<>();
    String obstacle =
        BodySearch.search(envelope, body, List.of(from), said -> found.add(said.value()));
    return new Result(found, obstacle);
  }
}
