package dev.embargo.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.rabbitmq.client.AMQP;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.SplittableRandom;

/** Spells out the messages of a load. A body names its run and index; the rest is random text. */
public final class Messages {
  public static final String START_HEADER = "x-visible-from";

  private static final HexFormat HEX = HexFormat.of();
  private static final String JSON_OPENING = "{\"tag\":\"";
  private static final int DIGITS = 8;

  private final Load load;
  private final byte[] template;
  private final int runAt;
  private final String firstStart;

  public Messages(Load load) {
    this.load = load;
    firstStart = Instant.ofEpochMilli(load.start()).toString();
    int bytes = load.shape().bytes();
    byte[] noise = new byte[bytes];
    new SplittableRandom(load.run()).nextBytes(noise);
    template = Arrays.copyOf(Base64.getUrlEncoder().encode(noise), bytes);
    String tag = HEX.toHexDigits(load.run()) + "0".repeat(DIGITS);
    if (load.shape().windowInBody()) {
      runAt = JSON_OPENING.length();
      String window = "\",\"visibility\":{\"from\":\"" + firstStart + "\"},\"text\":\"";
      write(template, 0, JSON_OPENING + tag + window);
      write(template, bytes - 2, "\"}");
    } else {
      runAt = 0;
      write(template, 0, tag);
    }
  }

  public byte[] body(int index) {
    byte[] body = template.clone();
    write(body, runAt + DIGITS, HEX.toHexDigits(index));
    return body;
  }

  /** The index of a body, or -1 if it is not one of this load, byte for byte. */
  public int indexOf(byte[] body) {
    int from = runAt + DIGITS;
    int to = from + DIGITS;
    boolean ours =
        body.length == template.length
            && Arrays.equals(body, 0, from, template, 0, from)
            && Arrays.equals(body, to, body.length, template, to, body.length);
    return ours ? HexFormat.fromHexDigits(new String(body, from, DIGITS, US_ASCII)) : -1;
  }

  public AMQP.BasicProperties properties(int index) {
    Map<String, Object> headers = new HashMap<>();
    if (!load.shape().windowInBody()) {
      headers.put(START_HEADER, start(index));
    }
    return properties(index, headers);
  }

  /** For the delayed-exchange plugin, which knows only delays. */
  public AMQP.BasicProperties delayProperties(int index) {
    return properties(index, new HashMap<>(Map.of("x-delay", load.dueAt(index) - Time.millis())));
  }

  /** The messages from one index up to another, as a REST batch. */
  public String batchJson(int from, int to) {
    StringBuilder json = new StringBuilder();
    for (int index = from; index < to; index++) {
      appendJson(json.append(index == from ? '[' : ','), index);
    }
    return json.append(']').toString();
  }

  /** Appends the message as a REST request. */
  public StringBuilder appendJson(StringBuilder json, int index) {
    json.append("{\"routingKey\":\"").append(load.shape().routingKey(index));
    json.append("\",\"messageId\":\"").append(load.messageId(index));
    json.append("\",\"visibleFrom\":\"").append(start(index));
    extras(
        index,
        (field, header, value) -> json.append("\",\"").append(field).append("\":\"").append(value));
    if (load.shape().keyed()) {
      json.append("\",\"key\":\"").append(load.key(index));
      json.append("\",\"correlationId\":\"").append(load.correlationId(index));
    }
    return json.append("\",\"payloadText\":\"")
        .append(new String(body(index), US_ASCII))
        .append("\"}");
  }

  private AMQP.BasicProperties properties(int index, Map<String, Object> headers) {
    var properties = new AMQP.BasicProperties.Builder();
    extras(index, (field, header, value) -> headers.put(header, value));
    if (load.shape().keyed()) {
      headers.put("x-schedule-key", load.key(index));
      properties.correlationId(load.correlationId(index));
    }
    return properties.deliveryMode(2).messageId(load.messageId(index)).headers(headers).build();
  }

  private interface Extra {
    void add(String field, String header, String value);
  }

  private void extras(int index, Extra extra) {
    Shape.Extras extras = load.shape().extras();
    if (load.endAt(index) != 0) {
      extra.add("visibleTo", "x-visible-to", Instant.ofEpochMilli(load.endAt(index)).toString());
    }
    if (extras.exchanges() > 0) {
      extra.add("exchange", "x-target-exchange", load.shape().exchange(index));
    }
    if (extras.closing()) {
      extra.add("onClose", "x-schedule-on-close", "closed");
    }
    if (!extras.tenant().isEmpty()) {
      extra.add("tenant", "x-tenant", extras.tenant());
    }
  }

  private String start(int index) {
    long due = load.dueAt(index);
    return due == load.start() ? firstStart : Instant.ofEpochMilli(due).toString();
  }

  private static void write(byte[] body, int at, String text) {
    System.arraycopy(text.getBytes(US_ASCII), 0, body, at, text.length());
  }
}
