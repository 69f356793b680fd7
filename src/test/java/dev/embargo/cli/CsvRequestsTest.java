package dev.embargo.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.embargo.message.Times;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class CsvRequestsTest {
  private static final String HEADER = "routingKey,visibleFrom,payloadText\n";
  private static final String REQUEST =
      "{'payloadText':'Grüße','routingKey':'a','visibleFrom':'2030-01-03T09:00:00Z'}";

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
            "2 {'headers':{'from':'old'},'messageId':'17','payloadBase64':'AP8=','routingKey':'mail','visibleFrom':'2030-01-03 09:00:00+00'}");
  }

  @Test
  void aJsonPayloadKeepsEveryByteAndRowsKeepTheirLineNumbers() throws IOException {
    String json = "{\"id\": 834712345678901249,\n \"price\": 1.10}";
    String csv =
        "routingKey,delay,payload\na,5s,\"" + json.replace("\"", "\"\"") + "\"\nb,5s,{oops";

    assertThat(read(csv))
        .containsExactly(
            "2 {'delay':'5s','payloadBase64':'%s','properties':{'contentType':'application/json'},'routingKey':'a'}"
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
            "2 {'payloadText':'x','routingKey':'a','visibleFrom':'2030-01-03T21:05'}",
            "3 visibleFrom is 2/30/2030 9:05 pm, which does not fit --time-format.");
    assertThat(read(HEADER + "a,1/3/2030 9:05,x", "--time-format=M/d/yyyy h:mm").get(0))
        .contains("does not fit");
    assertThat(read(HEADER + "a,1893661200.5,x\na,1893661200,x", "--time-format=seconds"))
        .containsExactly(
            "2 {'payloadText':'x','routingKey':'a','visibleFrom':'1893661200500'}",
            "3 {'payloadText':'x','routingKey':'a','visibleFrom':'1893661200000'}");
  }

  @Test
  void aRowIsTheSameWhateverTheOrderOfColumnsAndTheOptionsThatLeaveItAlone() throws IOException {
    String csv =
        "routingKey,visibleFrom,headers.a,headers,payload\na,2030-01-03 09:00+01:00,1,\"{\"\"b\"\":\"\"2\"\"}\",7";
    String shuffled =
        "payload,headers,headers.a,visibleFrom,routingKey\n7,\"{\"\"b\"\":\"\"2\"\"}\",1,2030-01-03 09:00+01:00,a";
    List<String> first = read(csv);

    assertThat(first).singleElement().asString().startsWith("2 {");
    assertThat(read(shuffled)).isEqualTo(first);
    for (String option :
        List.of(
            "--set=zone=Europe/Berlin",
            "--set=delay=0",
            "--set=payloadText=none",
            "--set=headers.b=9",
            "--set=properties.contentType=application/json",
            "--time-format=yyyy-MM-dd HH:mmXXX")) {
      assertThat(read(csv, option)).as(option).isEqualTo(first);
    }
  }

  @Test
  void aGivenZoneGoesWithEveryRowThatHasALocalTime() throws IOException {
    String csv =
        """
        visibleFrom,visibleTo,headers.x-visible-to
        2030-01-03 09:00,,
        2030-01-03T09:00Z,2030-01-04 09:00,
        2030-01-03T09:00Z,,2030-01-04 09:00
        """;

    assertThat(read(csv, "--set=zone=Asia/Tokyo"))
        .hasSize(3)
        .allMatch(request -> request.endsWith("'zone':'Asia/Tokyo'}"));
  }

  @ParameterizedTest
  @CsvSource({
    "visibleFrom,0000-00-00 00:00:00,",
    "visibleFrom,0001-01-01,",
    "visibleFrom,-infinity,",
    "visibleFrom,1900-01-01 00:00:00,",
    "visibleFrom,1970-01-01T00:00:00Z,",
    "visibleFrom,01.01.0001,--time-format=dd.MM.yyyy",
    "visibleFrom,0000-00-00 00:00:00,--time-format=dd.MM.yyyy",
    "delay,-1,"
  })
  void aStartThatWasLeftUnsetIsEmpty(String column, String cell, String option) throws IOException {
    String csv = "routingKey," + column + "\na," + cell;
    String given = option == null ? "--encoding=UTF-8" : option;

    assertThat(read(csv, given)).singleElement().asString().contains("Its start is empty");
    assertThat(read(csv, given, "--set=delay=1h"))
        .containsExactly("2 {'delay':'1h','routingKey':'a'}");
  }

  @ParameterizedTest
  @CsvSource({
    "VV,Europe/Berlin,2030-10-27T01:30:00Z",
    "z,CET,2030-10-27T01:30:00Z",
    "VV,UTC,2030-10-27T02:30:00Z",
    "XXX VV,+02:00 Europe/Berlin,2030-10-27T00:30:00Z"
  })
  void aTimeThatComesTwiceIsNotSentEarly(String pattern, String zone, Instant expected)
      throws IOException {
    String request =
        read("visibleFrom\n27.10.2030 02:30 " + zone, "--time-format=dd.MM.yyyy HH:mm " + pattern)
            .get(0);
    String start = Json.tree(request.substring(2).replace('\'', '"')).path("visibleFrom").asText();

    assertThat(Times.start("visibleFrom", start, null)).isEqualTo(expected.toEpochMilli());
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
    new CsvRequests(CommandLine.populateCommand(new CsvOptions(), options), _ -> {})
        .read(
            new ByteArrayInputStream(csv),
            line ->
                results.add(
                    line.number() + " " + new String(line.bytes(), UTF_8).replace('"', '\'')),
            (line, why) -> results.add(line + " " + why));
    return results;
  }
}
