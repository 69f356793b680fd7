package dev.embargo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads and removes the plugin's waiting messages, with the Erlang that lies beside this class. */
record PluginTable(Rabbitmqctl rabbitmqctl) {
  /** A node on which the plugin runs, with the time on its own clock. */
  record Node(String name, long waiting, long now) {}

  /** The nodes that have the plugin, and the names of those that are not running. */
  record Cluster(List<Node> nodes, List<String> down) {
    /** Unknown while a node is down. */
    @Nullable Long waiting() {
      return down.isEmpty() ? nodes.stream().mapToLong(Node::waiting).sum() : null;
    }
  }

  private static final int ID_BYTES = 16;

  Cluster cluster() throws IOException {
    Cluster cluster = new Cluster(new ArrayList<>(), new ArrayList<>());
    for (String line : evaluate("", "plugin-nodes.erl", "node ")) {
      String[] words = line.split(" ", -1);
      if (words[1].equals("down")) {
        cluster.down().add(words[0]);
      } else if (!words[1].equals("off")) {
        cluster.nodes().add(new Node(words[0], Long.parseLong(words[1]), Long.parseLong(words[2])));
      }
    }
    return cluster;
  }

  /** The latest of the messages that are due between two times, the latest first. */
  List<PluginMessage> read(Node node, long after, long before) throws IOException {
    String bindings =
        "%s After = %s, Before = %s, MostMessages = %s, MostBytes = %s,\n"
            .formatted(bind(node), after, before, Uploader.PIECE_LINES, Uploader.PIECE_BYTES);
    return evaluate(bindings, "plugin-read.erl", "message ").stream()
        .map(PluginMessage::parse)
        .toList();
  }

  /** Returns how many of them were still there. */
  long remove(Node node, List<PluginMessage> messages) throws IOException {
    if (messages.isEmpty()) {
      return 0;
    }
    Base64.Decoder base64 = Base64.getDecoder();
    ByteBuffer ids = ByteBuffer.allocate(messages.size() * (Long.BYTES + ID_BYTES));
    messages.forEach(message -> ids.putLong(message.due()).put(base64.decode(message.id())));
    String moved = "Moved = \"" + Base64.getEncoder().encodeToString(ids.array()) + "\",\n";
    return Long.parseLong(evaluate(bind(node) + moved, "plugin-remove.erl", "removed ").getFirst());
  }

  /** As numbers, so that no name needs quoting. */
  private static String bind(Node node) {
    return "Node = list_to_atom(" + node.name().codePoints().boxed().toList() + "),";
  }

  /** The printed lines that begin with a word, without it. Wrappers print lines of their own. */
  private List<String> evaluate(String bindings, String program, String word) throws IOException {
    try (InputStream source =
        Objects.requireNonNull(PluginTable.class.getResourceAsStream(program))) {
      List<String> lines =
          rabbitmqctl.run(bindings + new String(source.readAllBytes(), UTF_8), "eval");
      if (!lines.contains("done")) {
        throw Failure.incomplete("The output of rabbitmqctl was cut short. Run this again.");
      }
      return lines.stream()
          .filter(line -> line.startsWith(word))
          .map(line -> line.substring(word.length()))
          .toList();
    }
  }
}
