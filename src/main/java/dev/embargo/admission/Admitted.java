package dev.embargo.admission;

import dev.embargo.parsing.Instruction;
import java.util.List;

/**
 * Announces a batch that has been committed.
 *
 * @param results one for each instruction, in the same order
 * @param beganNanos when work on it began, by {@link System#nanoTime}
 */
public record Admitted(
    List<Instruction> instructions, List<AdmissionResult> results, long beganNanos) {}
