package dev.embargo.message;

import org.jspecify.annotations.Nullable;

/**
 * The messages that a request is about.
 *
 * @param hosts what the {@link VirtualHost#stored} spellings of their virtual hosts begin with
 * @param tenant null for all
 */
public record Scope(String hosts, @Nullable String tenant) {
  public static final Scope EVERYTHING = new Scope("", null);

  public boolean covers(VirtualHost host) {
    return host.stored().startsWith(hosts);
  }
}
