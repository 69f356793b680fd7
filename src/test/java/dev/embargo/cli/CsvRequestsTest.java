package dev.embargo.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class CsvRequestsTest {
  private static final String HEADER = "routingKey,visibleFrom,payloadText\n";
  private static final String REQUEST =
      "{'routingKey':'a','visibleFrom':'2030-01-03T09:00:00Z','payloadText':'Grüße'}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        HEADER + "a,2030-01-03T09:00:00Z,Grüße",
        "\uFEFFRouting Key;Visible From;Payload Text\r\na;2030-01-03T09:00:00Z;Grüße\r\n;;\r\n",
        "sep=;\nReminders\n\nROUTING_KEY;visible-from;payload_text;\n a ;2030-01-03T09:00:00Z\u00A0;Grüße;",
        "routing_key\tvisible_from\tkey\tpayload_text\ra\t2030-01-03T09:00:00Z\t\\N\tGrüße\r",
        "\"routingKey\", \"visibleFrom\", key, \"payloadText\"\n\"a\", \"2030-01-03T09:00:00Z\",NULL, \"Grüße\"",
        "routingKey, visibleFrom, payloadText\na, 2030-01-03T09:00:00Z, Grüße",
        HEADER + HEADER + "a,2030-01-03T09:00:00Z,Grüße",
      })
  void aFileGivesTheSameRequestHoweverItWasSaved(String csv) throws IOException {
    assertThat(read(csv)).singleElement().asString().endsWith(REQUEST);
  }

  @Test
  void anEncodingIsTakenFromItsMarkOrAnOptionAndNeverGuessed() throws IOException {
    String csv = HEADER + "a,2030-01-03T09:00:00Z,Grüße";

    assertThat(read(("\uFEFF" + csv).getBytes(UTF_16LE))).containsExactly("2 " + REQUEST);
    assertThat(read(csv.getBytes(ISO_8859_1), "--encoding=windows-1252"))
        .containsExactly("2 " + REQUEST);
    assertThat(read(csv.getBytes(ISO_8859_1))).singleElement().asString().contains("--encoding");
  }

  @Test
  void anotherSchedulersTableNeedsOnlyItsColumnsNamed() throws IOException {
    String csv =
        """
        task_name,task_instance,task_data,execution_time,picked
        mail,17,\\x00ff,2030-01-03 09:00:00+00,f
        """;

    assertThat(
            read(
                csv,
                "--column=task_name=routingKey",
                "--column=task_instance=messageId",
                "--column=task_data=payloadHex",
                "--column=execution_time=visibleFrom",
                "--column=*=-",
                "--set=headers.from=old"))
        .containsExactly(
            "2 {'routingKey':'mail','messageId':'17','payloadBase64':'AP8=','visibleFrom':'2030-01-03 09:00:00+00','headers':{'from':'old'}}");
  }

  @Test
  void aJsonPayloadKeepsEveryByteAndRowsKeepTheirLineNumbers() throws IOException {
    String json = "{\"id\": 834712345678901249,\n \"price\": 1.10}";
    String csv =
        "routingKey,delay,payload\na,5s,\"" + json.replace("\"", "\"\"") + "\"\nb,5s,{oops";

    assertThat(read(csv))
        .containsExactly(
            "2 {'routingKey':'a','delay':'5s','payloadBase64':'%s','properties':{'contentType':'application/json'}}"
                .formatted(Base64.getEncoder().encodeToString(json.getBytes(UTF_8))),
            "4 payload is not JSON; use payloadText for other text.");
  }

  @Test
  void aDoubtfulRowIsRefusedAndStopsNoOther() throws IOException {
    List<String> results =
        read(HEADER + "a,,x\na,1.89366E+12,x\na,0,x,y\na,0\na,#REF!,x\na,0,x\na,0,\"x\na,0,x\n");

    assertThat(results).hasSize(7);
    assertThat(results.get(0)).startsWith("2 Its start is empty");
    assertThat(results.get(1)).startsWith("3 visibleFrom is 1.89366E+12, so a spreadsheet");
    assertThat(results.get(2)).startsWith("4 Cell 4 has no column name");
    assertThat(results.get(3)).startsWith("5 It has 2 cells");
    assertThat(results.get(4)).startsWith("6 visibleFrom is #REF!");
    assertThat(results.get(5)).startsWith("7 {");
    assertThat(results.get(6)).startsWith("8 From here on").contains("quote");
  }

  @Test
  void timesInAnotherFormNeedTheirPattern() throws IOException {
    assertThat(
            read(
                HEADER + "a,1/3/2030 9:05 pm,x\na,2/30/2030 9:05 pm,x",
                "--time-format=M/d/yyyy h:mm a"))
        .containsExactly(
            "2 {'routingKey':'a','visibleFrom':'2030-01-03T21:05','payloadText':'x'}",
            "3 visibleFrom is 2/30/2030 9:05 pm, which does not fit --time-format.");
    assertThat(read(HEADER + "a,1/3/2030 9:05,x", "--time-format=M/d/yyyy h:mm").get(0))
        .contains("does not fit");
    assertThat(read(HEADER + "a,1893661200.5,x\na,1893661200,x", "--time-format=seconds"))
        .containsExactly(
            "2 {'routingKey':'a','visibleFrom':'1893661200500','payloadText':'x'}",
            "3 {'routingKey':'a','visibleFrom':'1893661200000','payloadText':'x'}");
  }

  @Test
  void aColumnThatMayBeTheStartStopsTheWholeFile() {
    assertThatThrownBy(() -> read("routingKey,visibleForm,payloadText\na,2030-01-03T09:00:00Z,x"))
        .hasMessageContaining("These columns are not fields: visibleForm");
    assertThatThrownBy(() -> read("routingKey,when,payloadText\na,soon,x", "--column=*=-"))
        .hasMessageContaining("No column gives a start");
    assertThatThrownBy(() -> read("a,2030-01-03T09:00:00Z,x")).hasMessageContaining("no row names");
  }

  private static List<String> read(String csv, String... options) throws IOException {
    return read(csv.getBytes(UTF_8), options);
  }

  /** Each request or refusal after its line number, with single quotes. */
  private static List<String> read(byte[] csv, String... options) throws IOException {
    List<String> results = new ArrayList<>();
    new CsvRequests(CommandLine.populateCommand(new CsvOptions(), options), note -> {})
        .read(
            new ByteArrayInputStream(csv),
            line ->
                results.add(
                    line.number() + " " + new String(line.bytes(), UTF_8).replace('"', '\'')),
            (line, why) -> results.add(line + " " + why));
    return results;
  }
}
