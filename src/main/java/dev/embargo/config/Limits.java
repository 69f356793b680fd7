package dev.embargo.config;

import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.message.Texts;
import java.util.List;

/** The limits on input, as plain numbers. Sizes are in bytes. */
public record Limits(
    int body, int envelope, int nesting, int name, int batchMessages, int batchSize) {
  public static Limits of(Settings.Limits limits) {
    return new Limits(
        within("body", limits.body().asLongValue(), 512L << 20),
        within("envelope", limits.envelope().asLongValue(), 1 << 20),
        within("nesting", limits.nesting(), 100),
        within("name", limits.name(), Texts.LONGEST_NAME),
        within("batch-messages", limits.batchMessages(), 1_000_000),
        within("batch-size", limits.batchSize().asLongValue(), 1 << 30));
  }

  private static int within(String name, long value, long most) {
    if (value < 1 || value > most) {
      throw new WrongSetting("embargo.limits." + name, "must be from 1 to " + most);
    }
    return (int) value;
  }

  public String checkedName(String field, Object value) {
    return Texts.name(field, value, name);
  }

  public Refusal bodyTooLarge() {
    return Refusal.tooLarge("body", body, "bytes", "body");
  }

  public Refusal envelopeTooLarge() {
    return Refusal.tooLarge("headers", envelope, "bytes, together with the properties", "envelope");
  }

  public Refusal nestedTooDeeply() {
    return Refusal.tooLarge("headers", nesting, "levels of nesting", "nesting");
  }

  /** Refuses what is past a limit, and what the broker would close a channel over. */
  public void check(Envelope message, int bodySize) {
    if (bodySize > body) {
      throw bodyTooLarge();
    }
    if (message.size() > envelope) {
      throw envelopeTooLarge();
    }
    if (message.headers().nestsDeeperThan(nesting)) {
      throw nestedTooDeeply();
    }
    for (Property id : List.of(Property.MESSAGE_ID, Property.CORRELATION_ID)) {
      byte[] value = message.bytes(id);
      if (value != null && value.length > name) {
        throw Refusal.tooLarge(id.jsonName(), name, "bytes", "name");
      }
    }
    for (String routingHeader : List.of("CC", "BCC")) {
      FieldValue keys = message.headers().get(routingHeader);
      if (keys != null && !(keys.read() instanceof List)) {
        throw Refusal.invalid(routingHeader, keys.read(), "must be a list of routing keys");
      }
    }
    message.ttl();
  }
}
