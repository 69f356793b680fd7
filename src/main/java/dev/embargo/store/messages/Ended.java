package dev.embargo.store.messages;

import dev.embargo.message.State;

/** Announces that messages have reached a state other than scheduled. */
@SuppressWarnings("ArrayRecordComponent") // Never compared; a million ids must stay small.
public record Ended(State state, long[] ids) {}
