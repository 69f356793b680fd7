package dev.embargo.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "send",
    description = "Schedule one message.",
    footer = "%nExample:%n  embargo send demo.hello '{\"to\": \"Ada\"}' --in 90s")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SendCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "ROUTING-KEY", description = "Where it goes.")
  String routingKey;

  @Parameters(index = "1", arity = "0..1", paramLabel = "BODY", description = "JSON, or any text.")
  @Nullable String body;

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "Take the body from a file; - is standard input.")
  @Nullable Path file;

  @Option(names = "--in", paramLabel = "DELAY", description = "Such as 90s or 2h; 0 is now.")
  @Nullable String delay;

  @Option(names = "--at", paramLabel = "TIME", description = "Such as 2030-01-03T09:00:00Z.")
  @Nullable String start;

  @Option(names = "--until", paramLabel = "TIME", description = "The end of its window.")
  @Nullable String end;

  @Option(names = "--zone", paramLabel = "ZONE", description = "For times without an offset.")
  @Nullable String zone;

  @Option(names = "--exchange", paramLabel = "NAME", description = "Default: the outbound one.")
  @Nullable String exchange;

  @Option(names = "--key", paramLabel = "KEY", description = "To replace or cancel it by.")
  @Nullable String key;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "NAME=VALUE",
      description = "A header, as text.")
  Map<String, String> headers = new LinkedHashMap<>();

  @Option(
      names = "--set",
      paramLabel = "FIELD=VALUE",
      description = "Any other field, such as messageId, tenant, vhost or properties.type.")
  Map<String, String> fields = new LinkedHashMap<>();

  @Mixin Terminal terminal;
  @Mixin Services services;

  @Override
  public Integer call() throws IOException {
    if ((body == null) == (file == null)) {
      throw Failure.wrongUse("Give either a body or --file.");
    }
    Map<String, String> given = new LinkedHashMap<>(fields);
    given.put("routingKey", routingKey);
    Filters.add(given, "delay", delay);
    Filters.add(given, "visibleFrom", start);
    Filters.add(given, "visibleTo", end);
    Filters.add(given, "zone", zone);
    Filters.add(given, "exchange", exchange);
    Filters.add(given, "key", key);
    headers.forEach((name, value) -> given.put("headers." + name, value));
    if (body != null) {
      given.put(Json.isValue(body) ? "payload" : "payloadText", body);
    }
    PlainRequest request = new PlainRequest();
    given.forEach(request::set);
    if (file != null) {
      try (InputStream in = Inputs.open(file)) {
        byte[] bytes = in.readAllBytes();
        request.setBody(bytes, Json.isValue(new String(bytes, StandardCharsets.UTF_8)));
      }
    }
    Service.Reply reply = services.one().create("/messages", request.bytes());
    if (!reply.isNew()) {
      terminal.note(
          "Nothing new is stored: this repeats an earlier message, or one under its key stands.");
    }
    terminal.result(reply.record(), () -> List.of(RecordText.sentence(reply.record())));
    return 0;
  }
}
