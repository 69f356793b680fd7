package dev.embargo.cli;

import dev.embargo.format.Line;
import dev.embargo.message.Delays;
import dev.embargo.message.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Moves a page at a time: read, import, remove. Between the last two a message waits in both
 * places, so the pages that are due last go first, and an interrupted run leaves the most time for
 * the next.
 */
@Command(
    name = "move",
    description = {
      "Move the messages that wait in the plugin into Embargo, from every node.",
      "They keep their due times. Only what Embargo has committed is removed from the plugin."
          + " If it is interrupted, run it again. It ends with 0 once the plugin holds nothing."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PluginMoveCommand implements Callable<Integer> {
  /** What becomes of a page; returns those of its messages that Embargo holds. */
  private interface Handover {
    List<PluginMessage> held(List<PluginMessage> page);
  }

  private static final Map<String, String> DRY_RUN = Map.of("dryRun", "true");

  @Option(
      names = "--leave",
      paramLabel = "DELAY",
      description = "Leave the plugin what is due within this time. Default: ${DEFAULT-VALUE}.")
  String leave = "3m";

  @Option(names = "--dry-run", description = "Check every message, and change nothing.")
  boolean dryRun;

  @Mixin Rabbitmqctl rabbitmqctl;
  @Mixin Terminal terminal;
  @Mixin Services services;

  private long removed;
  private long mayArriveTwice;

  @Override
  public Integer call() throws IOException {
    long margin = margin();
    Service service = services.one();
    PluginTable table = new PluginTable(rabbitmqctl);
    Uploader uploader = new Uploader(service, terminal, dryRun ? DRY_RUN : Map.of());
    PluginTable.Cluster before = table.cluster();
    long began = System.nanoTime();
    if (before.nodes().isEmpty() && before.down().isEmpty()) {
      throw Failure.refused("The plugin is not enabled on any node of this cluster.");
    }
    for (PluginTable.Node node : before.nodes()) {
      LongSupplier now = () -> node.now() + (System.nanoTime() - began) / 1_000_000;
      long reached =
          walk(
              table,
              node,
              () -> now.getAsLong() + margin,
              Long.MAX_VALUE,
              page -> send(page, uploader, Uploader.Sent::isHeld));
      if (!dryRun) {
        // An interrupted run may have imported some of those that are now too near to be moved.
        Uploader asking = new Uploader(service, terminal, DRY_RUN);
        walk(table, node, now, reached, page -> send(page, asking, Uploader.Sent::wasPresent));
      }
    }
    return report(uploader, dryRun ? before : table.cluster());
  }

  /** A script takes 0 as leave to disable the plugin, which deletes whatever it still holds. */
  private int report(Uploader uploader, PluginTable.Cluster cluster) {
    Long left = cluster.waiting();
    terminal.result(
        uploader
            .counts()
            .put("removed", removed)
            .put("mayArriveTwice", mayArriveTwice)
            .put("left", left),
        () ->
            List.of(
                uploader.sum() + ".",
                Terminal.count(removed)
                    + " removed from the plugin"
                    + (left == null ? "." : ", and " + Terminal.count(left) + " are left there.")));
    if (left == null) {
      throw Failure.incomplete(
          "These nodes are down and may hold more: " + String.join(", ", cluster.down()) + ".");
    }
    boolean isUnfinished = left > 0 && !dryRun;
    if (isUnfinished) {
      terminal.note("Run this again in " + leave + ".");
    }
    if (uploader.hasRefused() || mayArriveTwice > 0) {
      return Failure.REFUSED;
    }
    return isUnfinished ? Failure.INCOMPLETE : 0;
  }

  /** Goes back from one time to another that moves with the clock, and returns where it got to. */
  private long walk(
      PluginTable table, PluginTable.Node node, LongSupplier after, long from, Handover handover)
      throws IOException {
    long before = from;
    while (true) {
      List<PluginMessage> page = table.read(node, after.getAsLong(), before);
      if (page.isEmpty()) {
        return before;
      }
      before = page.getLast().due();
      List<PluginMessage> held = handover.held(page);
      if (!dryRun) {
        long gone = table.remove(node, held);
        removed += gone;
        mayArriveTwice += held.size() - gone;
        if (gone < held.size()) {
          terminal.note(
              (held.size() - gone)
                  + " messages had left the plugin before they could be removed, and may arrive twice.");
        }
      }
    }
  }

  /** Sends a page, and returns those of its messages whose answer is a wanted one. */
  private static List<PluginMessage> send(
      List<PluginMessage> page, Uploader uploader, BiPredicate<Uploader.Sent, Long> wanted) {
    List<PluginMessage> chosen = new ArrayList<>();
    for (int from = 0; from < page.size(); from += Uploader.PIECE_LINES) {
      List<Line> piece =
          IntStream.range(from, Math.min(page.size(), from + Uploader.PIECE_LINES))
              .mapToObj(index -> new Line(index, page.get(index).asImportLine()))
              .toList();
      Uploader.Sent sent = uploader.send(piece, index -> page.get((int) index).describe());
      piece.stream()
          .filter(line -> wanted.test(sent, line.number()))
          .forEach(line -> chosen.add(page.get((int) line.number())));
    }
    return chosen;
  }

  private long margin() {
    try {
      return Delays.millis("--leave", leave);
    } catch (Refusal unreadable) {
      throw Failure.wrongUse(unreadable.reason());
    }
  }
}
