package dev.embargo.parsing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.Limits;
import dev.embargo.config.Settings;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.config.VirtualHosts;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Names;
import dev.embargo.message.Property;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.WaysIn;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.List;
import java.util.Map;

/** The service's validation, in process. */
public final class Reading {
  public static final VirtualHosts HOSTS =
      new VirtualHosts(List.of(new VirtualHost("/", "embargo")));

  public final Sources sources;
  public final SignedTargets targets;
  private final ArrivalReader reader;

  public Reading(Map<String, String> properties) {
    Settings settings =
        new SmallRyeConfigBuilder()
            .addDiscoveredConverters()
            .withMapping(Settings.class)
            .withDefaultValues(properties)
            .build()
            .getConfigMapping(Settings.class);
    Names names = new Names("embargo");
    sources = new Sources(settings, names, HOSTS);
    targets = new SignedTargets(settings, names);
    GatewayArrivals gateway = new GatewayArrivals(targets, sources, names);
    reader = new ArrivalReader(sources, Limits.of(settings.limits()), gateway, settings);
  }

  /** Takes names and values of headers in turn; "id" and "body" stand for those. */
  public Instruction amqp(Object... headers) {
    return through(Source.BUILT_IN, headers);
  }

  public Instruction through(String source, Object... headers) {
    Envelope envelope = new Envelope();
    byte[] body = {};
    for (int i = 0; i < headers.length; i += 2) {
      switch ((String) headers[i]) {
        case "id" -> envelope.setText(Property.MESSAGE_ID, (String) headers[i + 1]);
        case "body" -> body = ((String) headers[i + 1]).getBytes(UTF_8);
        default -> envelope.headers().add((String) headers[i], FieldValue.of(headers[i + 1]));
      }
    }
    return reader.read(
        new Arrival(
            sources.named(HOSTS.byDefault(), source), WaysIn.AMQP, "story", envelope, body));
  }
}
