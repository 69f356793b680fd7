package dev.embargo.recurring;

/** Announces how many schedules a transaction has moved past times that were missed. */
public record Skipped(long schedules) {}
