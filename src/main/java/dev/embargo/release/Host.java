package dev.embargo.release;

import dev.embargo.broker.Publisher;
import dev.embargo.lifecycle.ClosingEvents;
import dev.embargo.loop.ByteBudget;
import dev.embargo.loop.Loops;
import dev.embargo.store.Database;
import dev.embargo.store.release.Gates;
import dev.embargo.store.release.Lanes;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What the workers of one broker host work with.
 *
 * @param name begins the names of its threads
 * @param connect opens a publisher that tells the given listener of answers
 * @param largeBodies bounds the large bodies that all hosts hold together
 */
record Host(
    String name,
    Lanes lanes,
    Function<Runnable, Publisher> connect,
    Database database,
    Loops loops,
    StoreClock clock,
    Supplier<Gates> gates,
    ClosingEvents closingEvents,
    BackOff backOff,
    ByteBudget largeBodies,
    boolean impersonate) {}
