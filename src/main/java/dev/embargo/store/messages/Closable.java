package dev.embargo.store.messages;

import dev.embargo.message.Addressing;
import dev.embargo.message.Window;
import org.jspecify.annotations.Nullable;

/** What a closing event takes from the message that it closes. */
public record Closable(
    long id,
    Addressing addressing,
    Window window,
    String messageId,
    @Nullable String correlationId,
    @Nullable String sender) {
  public static Closable of(MessageRow row) {
    return new Closable(
        row.id(),
        row.addressing(),
        row.window(),
        row.content().messageId(),
        row.content().correlationId(),
        row.origin().sender());
  }
}
