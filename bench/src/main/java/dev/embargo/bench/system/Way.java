package dev.embargo.bench.system;

import dev.embargo.bench.load.Load;

/** A way of handing a load to a system. The name tells apart what is known about their speeds. */
public record Way(String name, Sender sender) {

  /** Hands over a whole load. */
  public interface Sender {
    void send(Load load) throws Exception;
  }
}
