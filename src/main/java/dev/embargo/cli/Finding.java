package dev.embargo.cli;

/**
 * Something that the doctor has found, and what to do about it.
 *
 * @param check what programs go by
 */
record Finding(String check, String problem, String advice) {}
