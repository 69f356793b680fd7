package dev.embargo.transfer;

import java.util.List;
import java.util.Map;

/** Every stored column, as one that an export carries or as one that it leaves out for a reason. */
final class StoredColumns {
  /** After a round trip these are equal, row for row. */
  static final Map<String, String> EXPORTED =
      Map.of(
          "scheduled_message",
          """
          id fingerprint_high fingerprint_low accepted_at starts_at ends_at version keyed_digest revision
          repeats valid way_in source tenant key exchange routing_key on_close message_id correlation_id
          type app_id envelope body scheduled_by closes replays queue stated_start stated_end\
          """,
          "timer",
          "id due_at turn ends_at lapses destination size keyed closing tenant",
          "outcome",
          "id ended_at attempts state tenant reason field value code may_have_left former_code former_reason",
          "message_event",
          "message_id at kind actor detail action old_starts_at old_ends_at old_exchange old_routing_key",
          "closing_event",
          "message_id closing_event_id tenant key",
          "key_version",
          "key tenant version",
          "destination_rule",
          "exchange routing_key paused paused_until hours per_second unroutable_ok",
          "recurring_schedule",
          """
          tenant name cron every zone start_at end_at window_length missed since exchange routing_key paused
          reason next_at latest_ids message\
          """);

  /**
   * Exported, but the test imports into another virtual host, or the time of the export decides.
   */
  static final List<String> EXPORTED_BUT_NOT_EQUAL =
      List.of("*.vhost", "timer.waits_for", "timer.was_due");

  static final Map<String, String> LEFT_OUT =
      Map.of(
          "a message that waits is tried afresh, under the rules of its new store",
          "timer.lane timer.suspect timer.attempts timer.code timer.reason timer.lapses_at refusing_destination.*",
          "an export is in the clear, and the new store seals it with its own key",
          "*.sealed_with",
          "readings stay with the store in which they took place",
          "content_reading.*",
          "retention starts anew",
          "outcome.kept_from key_version.seen_at",
          "the store numbers or counts these itself",
          """
          message_event.number destination_rule.id destination_rule.holding destination_rule.paid_until
          count_change.* state_count.* due_count.* lane_count.* virtual_host.* rule_version.* timer_change.*
          rule_overlap.* first_key.* recurring_schedule.revision skipped_ids.* flyway_schema_history.*\
          """,
          "these are about what is on its way into this very store",
          "intake_receipt.* read_progress.* key_order.* import_receipt.* scheduled_message.request_key");

  private StoredColumns() {}

  static List<String> words(String text) {
    return List.of(text.strip().split("\\s+", -1));
  }

  static boolean isDecided(String table, String column) {
    List<String> names = List.of(table + "." + column, table + ".*", "*." + column);
    return words(EXPORTED.getOrDefault(table, "")).contains(column)
        || names.stream().anyMatch(EXPORTED_BUT_NOT_EQUAL::contains)
        || LEFT_OUT.values().stream()
            .flatMap(text -> words(text).stream())
            .anyMatch(names::contains);
  }
}
