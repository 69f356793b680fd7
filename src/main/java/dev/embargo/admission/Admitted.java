package dev.embargo.admission;

import dev.embargo.reading.Instruction;
import java.util.List;

/** Announces what a committed batch held. */
public record Admitted(List<Instruction> instructions, List<Receipt> receipts) {}
