package dev.embargo.bench.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.bench.rig.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;

/** Quartz on its JDBC store: one job, and one trigger per message. */
final class QuartzPeer implements Peer {
  private static final String SCHEMA = "/org/quartz/impl/jdbcjobstore/tables_postgres.sql";
  private static final String PARCEL = "parcel";

  private final JobDetail job =
      JobBuilder.newJob(Job.class).withIdentity("release").storeDurably().requestRecovery().build();
  private final Scheduler scheduler;

  QuartzPeer(DataSource pool, Consumer<byte[]> release) throws Exception {
    try (InputStream schema = Objects.requireNonNull(Job.class.getResourceAsStream(SCHEMA))) {
      Servers.execute(Servers.DATABASE, new String(schema.readAllBytes(), UTF_8));
    }
    DBConnectionManager.getInstance().addConnectionProvider("pool", new Pool(pool));
    String threads = System.getProperty("threads", "100");
    Properties settings = new Properties();
    settings.setProperty("org.quartz.threadPool.threadCount", threads);
    settings.setProperty("org.quartz.scheduler.batchTriggerAcquisitionMaxCount", threads);
    settings.setProperty("org.quartz.jobStore.class", "org.quartz.impl.jdbcjobstore.JobStoreTX");
    settings.setProperty(
        "org.quartz.jobStore.driverDelegateClass",
        "org.quartz.impl.jdbcjobstore.PostgreSQLDelegate");
    settings.setProperty("org.quartz.jobStore.dataSource", "pool");
    settings.setProperty("org.quartz.jobStore.acquireTriggersWithinLock", "true");
    settings.setProperty("org.quartz.jobStore.misfireThreshold", "3600000");
    scheduler = new StdSchedulerFactory(settings).getScheduler();
    Job run =
        context ->
            release.accept(
                (byte[]) Objects.requireNonNull(context.getTrigger().getJobDataMap().get(PARCEL)));
    scheduler.setJobFactory((fired, owner) -> run);
    scheduler.start();
  }

  @Override
  @SuppressWarnings("JavaUtilDate") // Quartz takes nothing else.
  public void store(List<Parcel> parcels) throws IOException, SchedulerException {
    Set<Trigger> triggers = new HashSet<>();
    for (Parcel parcel : parcels) {
      triggers.add(
          TriggerBuilder.newTrigger()
              .withIdentity(parcel.id())
              .startAt(Date.from(parcel.due()))
              .usingJobData(new JobDataMap(Map.of(PARCEL, parcel.encode())))
              .build());
    }
    scheduler.scheduleJob(job, triggers, true);
  }

  private record Pool(DataSource pool) implements ConnectionProvider {
    @Override
    public Connection getConnection() throws SQLException {
      return pool.getConnection();
    }

    @Override
    public void initialize() {}

    @Override
    public void shutdown() {}
  }
}
