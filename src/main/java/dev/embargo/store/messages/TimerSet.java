package dev.embargo.store.messages;

/** Announces that something in a lane falls due at a time. */
public record TimerSet(int lane, long dueAt) {}
