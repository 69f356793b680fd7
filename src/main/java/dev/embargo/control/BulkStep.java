package dev.embargo.control;

import dev.embargo.lifecycle.BulkAction;
import dev.embargo.message.State;

/** Some of the messages that a bulk action has matched, all of which were in one state. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record BulkStep(long[] ids, State state, boolean dryRun, BulkAction action) {}
