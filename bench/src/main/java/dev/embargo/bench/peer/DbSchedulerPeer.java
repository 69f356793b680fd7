package dev.embargo.bench.peer;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.SchedulableInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.embargo.bench.rig.Servers;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** db-scheduler: one one-time task per message. */
final class DbSchedulerPeer implements Peer {
  // Without the optional indexes on heartbeat and priority, so picking a row touches no index.
  private static final String SCHEMA =
      """
      create table scheduled_tasks (
        task_name text not null, task_instance text not null, task_data bytea,
        execution_time timestamptz not null, picked boolean not null, picked_by text,
        last_success timestamptz, last_failure timestamptz, consecutive_failures int,
        last_heartbeat timestamptz, version bigint not null, priority smallint,
        primary key (task_name, task_instance));
      create index on scheduled_tasks (execution_time)
      """;

  // Once the table has been analyzed while empty, the claim gets a plan that is quadratic in the
  // size of a burst. Rows that never fall due prevent that.
  private static final String BALLAST =
      """
      insert into scheduled_tasks (task_name, task_instance, execution_time, picked, version)
      select 'release', gen_random_uuid(), now() + interval '1 year', false, 1
      from generate_series(1, 10000)
      """;

  private final OneTimeTask<byte[]> task;
  private final Scheduler scheduler;

  DbSchedulerPeer(DataSource pool, Consumer<byte[]> release) throws SQLException {
    Servers.execute(Servers.DATABASE, SCHEMA, BALLAST, "analyze");
    task =
        Tasks.oneTime("release", byte[].class)
            .execute((job, context) -> release.accept(job.getData()));
    scheduler =
        Scheduler.create(pool, task)
            .serializer(new AsIs())
            .threads(Integer.getInteger("threads", 100))
            .pollingInterval(Duration.ofMillis(Integer.getInteger("poll", 3)))
            .pollUsingLockAndFetch(Integer.getInteger("lower", 4), Integer.getInteger("upper", 20))
            .build();
    scheduler.start();
  }

  @Override
  public void store(List<Parcel> parcels) throws IOException {
    List<SchedulableInstance<?>> jobs = new ArrayList<>();
    for (Parcel parcel : parcels) {
      jobs.add(SchedulableInstance.of(task.instance(parcel.id(), parcel.encode()), parcel.due()));
    }
    scheduler.scheduleBatch(jobs);
  }

  private static final class AsIs implements Serializer {
    @Override
    public byte[] serialize(Object data) {
      return (byte[]) data;
    }

    @Override
    public <T> T deserialize(Class<T> type, byte[] data) {
      return type.cast(data);
    }
  }
}
