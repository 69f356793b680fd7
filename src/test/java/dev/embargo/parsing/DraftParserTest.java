package dev.embargo.parsing;

import static dev.embargo.harness.Bytes.utf8;
import static dev.embargo.message.Property.MESSAGE_ID;
import static dev.embargo.message.Property.PRIORITY;
import static dev.embargo.parsing.AnyJson.space;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.embargo.config.Limits;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Refusal;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DraftParserTest {
  private static final String FULL =
      """
      {"routingKey": "café", "delay": 5000, "visibleTo": null, "messageId": "m",
       "properties": {"priority": 3}, "headers": {"n": 1, "big": 5000000000, "list": [0.5, true]},
       "payload": {"a": 1}}\
      """;

  private static final Limits LIMITS = new Limits(100_000, 1_000, 4, 255, 5, 1 << 20);

  private final DraftParser parser = new DraftParser(LIMITS);
  private final BatchSplitter splitter = new BatchSplitter(LIMITS);

  @Test
  void eachFieldGoesToItsPlace() {
    Draft draft = parse(utf8(FULL));

    assertThat(draft.fields())
        .hasSize(3)
        .containsEntry(DirectiveName.ROUTING_KEY, "café")
        .containsEntry(DirectiveName.DELAY, 5000)
        .containsEntry(DirectiveName.END, null);
    assertThat(draft.properties()).isEqualTo(Map.of(MESSAGE_ID, "m", PRIORITY, 3));
    assertThat(draft.headers())
        .isEqualTo(Map.of("n", 1, "big", 5_000_000_000L, "list", List.of(0.5, true)));
    assertThat(draft.contentType()).isEqualTo("application/json");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"delay": 1, "delay": 2}                             | delay is given twice
          {"routing_key": "a"}                                 | routing_key is not a field
          {"delay": [1]}                                       | delay must be text or a number
          {"delay": 1e99999999999}                             | delay
          {"payload": 1, "payloadText": "a"}                   | cannot go with another payload
          {"payloadText": 1}                                   | must be a JSON string
          {"payloadText": "\\ud83d"}                           | half of a surrogate pair
          {"headers": {"h": "\\ud83d"}}                        | half of a surrogate pair
          {"payloadBase64": "a-b_"}                            | standard Base64
          {"payloadBase64": "QUJDR"}                           | standard Base64
          {"payloadBase64": 1234}                              | standard Base64
          {"properties": {"colour": 1}}                        | is not a property
          {"messageId": "a", "properties": {"messageId": "b"}} | contradicts
          {"headers": {"h": 99999999999999999999}}             | does not fit in 64 bits
          {"headers": {"h": [[[[[]]]]]}}                       | embargo.limits.nesting
          {"payload": NaN}                                     | Non-standard token 'NaN'.
          {"payload": 1 /* one */}                             | comment?.
          /* one */ {"payload": 1}                             | Line 1 begins a comment
          // one                                               | Line 1 begins a comment
          {"payload": 1,}                                      | at line 1, column 15
          {"payload": 1,}                                      | trailing comma
          {"payload": [1,]}                                    | trailing comma
          {"payload": 1} {"payload": 2}                        | /api/v1/messages/batch
          """)
  void aRefusalNamesItsCause(String request, String cause) {
    assertThatThrownBy(() -> parse(utf8(request)))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(cause);
  }

  @Test
  void anotherEncodingIsRefusedAndNotMisread() {
    assertThatThrownBy(() -> parse(FULL.getBytes(UTF_16))).hasMessageContaining("UTF-16");
    assertThatThrownBy(() -> parse(FULL.getBytes(UTF_16LE))).hasMessageContaining("UTF-16");
    assertThatThrownBy(() -> parse(FULL.getBytes(ISO_8859_1))).hasMessageContaining("UTF-8");
  }

  @Test
  void anObjectOverSeveralLinesIsNotABatch() {
    assertThatThrownBy(() -> splitter.split(slice(utf8("{\r\n\"payload\": 1\r\n}"))))
        .hasMessageContaining("several lines");
  }

  @ParameterizedTest
  @CsvSource({"LF,0", "CRLF,0", "CR,0", "CRLF,2"})
  void aFaultInJsonLinesIsPlacedByItsLineInTheRequest(String lineBreak, int blankLines) {
    String batch = "\n".repeat(blankLines) + "{\"payload\": 1}\n  {\"payload\": NaN}\n";
    String saved = batch.replace("\n", lineBreak.replace("CR", "\r").replace("LF", "\n"));

    assertThatThrownBy(() -> parser.parse(splitter.split(slice(utf8(saved))).get(1)))
        .hasMessageContainingAll("at line " + (2 + blankLines) + ", column 18", "NaN");
  }

  @Test
  void textBeforeAnArrayRefusesTheWholeBatch() {
    String array = "\n[\n{\"payload\": 1},\n{\"payload\": 2}\n]";

    assertThatThrownBy(() -> splitter.split(slice(utf8("\n// stories" + array))))
        .hasMessageContaining("Line 2 begins a comment");
    assertThatThrownBy(() -> splitter.split(slice(utf8("Stories" + array))))
        .hasMessageContaining("nothing before it");
  }

  @Property(seed = "1")
  void aJsonPayloadIsKeptByteForByte(@ForAll Random random, @ForAll boolean isLast) {
    String payload = AnyJson.value(random);
    String request =
        "\uFEFF%s{\"key\":\"é\",\"payload\":%s%s%s%s}"
            .formatted(
                space(random),
                space(random),
                payload,
                space(random),
                isLast ? "" : ", \"delay\":1");

    assertThat(parse(utf8(request)).body()).isEqualTo(utf8(payload));
  }

  @Property(seed = "2")
  void textAndBytesAreKeptExactly(@ForAll String text, @ForAll byte[] bytes) {
    String whole = new String(utf8(text + "🙂"), UTF_8);

    assertThat(parse(utf8("{\"payloadText\":" + new TextNode(whole) + "}")).body())
        .isEqualTo(utf8(whole));
    for (var encoder : List.of(Base64.getEncoder(), Base64.getEncoder().withoutPadding())) {
      assertThat(
              parse(utf8("{\"payloadBase64\":\"" + encoder.encodeToString(bytes) + "\"}")).body())
          .isEqualTo(bytes);
    }
  }

  @Property(seed = "3")
  void anArrayIsSplitIntoExactlyItsItems(@ForAll Random random) {
    List<String> items =
        Stream.generate(() -> AnyJson.value(random)).limit(random.nextInt(6)).toList();
    String batch =
        items.stream()
            .map(item -> space(random) + item + space(random))
            .collect(joining(",", "\uFEFF[", "]\r\n"));

    assertThat(splitter.split(slice(utf8(batch))))
        .extracting(item -> new String(item.copy(), UTF_8))
        .isEqualTo(items);
  }

  @Property(seed = "4", tries = 5000)
  void aDamagedRequestIsReadOrRefusedAndNothingElse(@ForAll Random random) {
    byte[] request = utf8(random.nextBoolean() ? FULL : "[" + FULL + "]");
    request[random.nextInt(request.length)] = (byte) random.nextInt(256);

    assertThat(catchThrowable(() -> parse(request)))
        .matches(thrown -> thrown == null || thrown instanceof Refusal);
    assertThat(catchThrowable(() -> splitter.split(slice(request)).forEach(parser::parse)))
        .matches(thrown -> thrown == null || thrown instanceof Refusal);
  }

  private Draft parse(byte[] request) {
    return parser.parse(slice(request));
  }

  private static JsonSlice slice(byte[] request) {
    return JsonSlice.of(request, request.length);
  }
}
