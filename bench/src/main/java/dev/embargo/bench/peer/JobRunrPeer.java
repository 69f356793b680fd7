package dev.embargo.bench.peer;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jobrunr.configuration.JobRunr;
import org.jobrunr.jobs.Job;
import org.jobrunr.jobs.JobDetails;
import org.jobrunr.jobs.JobParameter;
import org.jobrunr.jobs.states.ScheduledState;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.server.JobActivator;
import org.jobrunr.storage.StorageProvider;
import org.jobrunr.storage.sql.postgres.PostgresStorageProvider;

/** JobRunr: one scheduled job per message. Public, since it calls {@link #run} by reflection. */
public final class JobRunrPeer implements Peer, JobActivator {
  private final StorageProvider storage;
  private final Consumer<byte[]> release;

  JobRunrPeer(DataSource pool, Consumer<byte[]> release) {
    this.release = release;
    storage = new PostgresStorageProvider(pool);
    JobRunr.configure()
        .useJobActivator(this)
        .useStorageProvider(storage)
        .useBackgroundJobServer(
            BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration()
                .andWorkerCount(Integer.getInteger("threads", 100))
                .andPollIntervalInSeconds(5) // The least that it allows.
                .andScheduledJobsRequestSize(1_000))
        .initialize();
  }

  @Override
  public void store(List<Parcel> parcels) throws IOException {
    List<Job> jobs = new ArrayList<>();
    for (Parcel parcel : parcels) {
      var data =
          new JobParameter(String.class, Base64.getEncoder().encodeToString(parcel.encode()));
      var details = new JobDetails(JobRunrPeer.class.getName(), null, "run", List.of(data));
      jobs.add(new Job(details, new ScheduledState(parcel.due())));
    }
    storage.save(jobs);
  }

  @org.jobrunr.jobs.annotations.Job(name = "release")
  public void run(String parcel) {
    release.accept(Base64.getDecoder().decode(parcel));
  }

  @Override
  public <T> T activateJob(Class<T> type) {
    return type.cast(this);
  }
}
