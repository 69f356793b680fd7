package dev.embargo.start;

import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import dev.embargo.gateway.Gateway;
import dev.embargo.gateway.ListenerSettings;
import dev.embargo.loop.Outage;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.prometheus.PrometheusConfig;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.quarkus.bootstrap.logging.InitialConfigurator;
import io.smallrye.config.SmallRyeConfig;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jboss.logmanager.formatters.JsonFormatter;
import org.jboss.logmanager.formatters.PatternFormatter;
import org.jboss.logmanager.handlers.ConsoleHandler;

/**
 * Runs only the gateway, with its probes and metrics. Quarkus is not started, since it would wait
 * for the database.
 */
@SuppressWarnings("deprecation") // This is the Prometheus registry that Quarkus ships.
final class GatewayAlone {
  private static final int OK = 200;
  private static final int UNAVAILABLE = 503;

  private GatewayAlone() {}

  /** Runs until the process is ended. */
  static void run(SmallRyeConfig config) throws InterruptedException {
    startLog(config);
    Settings settings = config.getConfigMapping(Settings.class);
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    List.of(new JvmMemoryMetrics(), new ProcessorMetrics(), new FileDescriptorMetrics())
        .forEach(metrics -> metrics.bindTo(registry));
    Gateway gateway =
        new Gateway(
            ListenerSettings.of(settings.gateway()).orElseThrow(), settings, config, registry);
    Runtime.getRuntime().addShutdownHook(new Thread(gateway::close));
    serveHttp(config, gateway, registry);
    new CountDownLatch(1).await();
  }

  private static void startLog(SmallRyeConfig config) {
    boolean json =
        config.getOptionalValue("quarkus.log.console.json.enabled", Boolean.class).orElse(false);
    String level = config.getOptionalValue("quarkus.log.level", String.class).orElse("INFO");
    String format =
        config.getOptionalValue("quarkus.log.console.format", String.class).orElse("%d %p %s%e%n");
    Logger.getLogger("").setLevel(Level.parse(level.toUpperCase(Locale.ROOT)));
    InitialConfigurator.DELAYED_HANDLER.setHandlers(
        new Handler[] {
          new ConsoleHandler(json ? new JsonFormatter() : new PatternFormatter(format))
        });
  }

  private static void serveHttp(
      SmallRyeConfig config, Gateway gateway, PrometheusMeterRegistry registry) {
    String host = config.getOptionalValue("quarkus.http.host", String.class).orElse("0.0.0.0");
    int port = config.getOptionalValue("quarkus.http.port", Integer.class).orElse(8080);
    // Otherwise it makes a folder, and the image's files are read-only.
    FileSystemOptions noFiles =
        new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
    Vertx vertx =
        Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setFileSystemOptions(noFiles));
    Router routes = Router.router(vertx);
    routes.getWithRegex("/q/health(/(live|ready|started))?").handler(call -> health(call, gateway));
    routes
        .get("/q/metrics")
        .handler(call ->
            call.response()
                .putHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
                .end(registry.scrape()));
    try {
      vertx
          .createHttpServer()
          .requestHandler(routes)
          .listen(port, host)
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    } catch (CompletionException taken) {
      throw new WrongSetting(
          "quarkus.http.port",
          "or its host is not free to listen on: "
              + host
              + ":"
              + port
              + ", "
              + Outage.describe(taken));
    }
  }

  /** The broker does not decide: another gateway would reach it no better, nor would a restart. */
  private static void health(RoutingContext call, Gateway gateway) {
    String status = gateway.isListening() ? "UP" : "DOWN";
    String trouble = gateway.trouble();
    JsonObject check =
        JsonObject.of(
            "name",
            "gateway",
            "status",
            status,
            "data",
            JsonObject.of("broker", trouble == null ? "up" : "down: " + trouble));
    call.response().setStatusCode(gateway.isListening() ? OK : UNAVAILABLE);
    call.json(JsonObject.of("status", status, "checks", List.of(check)));
  }
}
