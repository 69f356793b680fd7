package dev.embargo.faults;

/** A way into the service, with its share of the load. */
enum Way {
  AMQP(40),
  GATEWAY(20),
  REST(25),
  OUTBOX(15);

  final int percent;

  Way(int percent) {
    this.percent = percent;
  }

  boolean speaksAmqp() {
    return this == AMQP || this == GATEWAY;
  }
}
