package dev.embargo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Broker;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Sandbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StartupIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  @Test
  void itRefusesToStartWithoutLoginUnlessToldThatNoneIsWanted() {
    Replica replica = sandbox.newReplica().without("EMBARGO_AUTH").launch();

    assertThat(replica.awaitExit()).isNotZero();
    assertThat(replica.log()).contains("EMBARGO_AUTH=none");
    assertThat(sandbox.broker().hasExchange(Broker.INTAKE)).isFalse();
  }
}
