package dev.embargo.faults;

import java.util.List;

/** A client of one way in. */
interface Sender extends AutoCloseable {
  /** Sends the steps in order, and returns those that were acknowledged. */
  List<Step> send(List<Step> steps) throws InterruptedException;

  @Override
  void close();
}
