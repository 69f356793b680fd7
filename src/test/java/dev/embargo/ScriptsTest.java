package dev.embargo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class ScriptsTest {
  @Test
  void aPortThatAnotherProgramTookIsNotTakenForOurServers() throws Exception {
    try (ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String answers =
          bash(
              """
              spawn /dev/null sleep 30
              listens_on $! %1$d && echo ours || echo foreign
              end_process KILL $!
              listens_on $(ps -o pgid= -p %2$d) %1$d && echo ours || echo foreign
              """
                  .formatted(other.getLocalPort(), ProcessHandle.current().pid()));

      assertThat(answers.lines()).containsExactly("foreign", "ours");
    }
  }

  private static String bash(String script) throws IOException {
    Process process =
        new ProcessBuilder(
                "bash", "-euo", "pipefail", "-c", "source scripts/lib/common.sh\n" + script)
            .redirectErrorStream(true)
            .start();
    return new String(process.getInputStream().readAllBytes(), UTF_8);
  }
}
