package dev.embargo.store.lookup;

import dev.embargo.loop.Unavailable;
import dev.embargo.message.Caller;
import dev.embargo.message.Envelope;
import dev.embargo.message.Scope;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.ConnectionShares;
import dev.embargo.store.Connections;
import dev.embargo.store.Ids;
import dev.embargo.store.SqlFailure;
import dev.embargo.store.Tx;
import io.quarkus.hibernate.orm.panache.PanacheRepository;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.narayana.jta.QuarkusTransactionException;
import io.quarkus.panache.common.Sort;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Singleton;
import jakarta.persistence.PersistenceException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.hibernate.JDBCException;

/** Loads the records that people and notices see. */
@Singleton
public final class Records {
  /** Everything about a message but its body. The events are the latest, oldest first. */
  public record Detail(
      MessageRecord message,
      List<MessageEvent> events,
      List<ReadingTable.Reading> readings,
      Envelope envelope) {}

  @ApplicationScoped
  static class Messages implements PanacheRepository<MessageRecord> {}

  @ApplicationScoped
  static class Events implements PanacheRepository<MessageEvent> {}

  private static final int MOST_EVENTS = 200;

  private final Messages messages;
  private final Events events;
  private final Connections connections;

  Records(Messages messages, Events events, Connections connections) {
    this.connections = connections;
    this.messages = messages;
    this.events = events;
  }

  /** The records of those messages that are still kept, in the order of the ids. */
  public List<MessageRecord> of(List<Long> ids) {
    if (ids.isEmpty()) {
      return List.of();
    }
    Map<Long, MessageRecord> found =
        read(
            () -> {
              Map<Long, MessageRecord> records =
                  messages.stream("id in ?1", ids)
                      .collect(Collectors.toMap(message -> message.id, message -> message));
              messages
                  .getSession()
                  .doWork(
                      connection ->
                          RecordContents.open(Tx.within(connection, connections.keys), records));
              return records;
            });
    return ids.stream().filter(found::containsKey).map(found::get).toList();
  }

  public Detail detail(long id, Caller caller) {
    return read(
        () -> {
          MessageRecord message =
              messages
                  .findByIdOptional(id)
                  .filter(found -> caller.maySee(VirtualHost.ofStored(found.vhost), found.tenant))
                  .orElseThrow(Ids::unknown);
          List<MessageEvent> latest =
              new ArrayList<>(
                  events
                      .find("messageId", Sort.descending("number"), id)
                      .page(0, MOST_EVENTS)
                      .list());
          Collections.reverse(latest);
          return messages
              .getSession()
              .doReturningWork(
                  connection -> {
                    Tx tx = Tx.within(connection, connections.keys);
                    RecordContents.open(tx, Map.of(id, message));
                    return new Detail(
                        message,
                        latest,
                        ReadingTable.ofMessage(
                            tx,
                            id,
                            Scope.EVERYTHING,
                            new ReadingTable.Page(false, Long.MAX_VALUE, MOST_EVENTS)),
                        Envelope.decodeOrEmpty(RecordContents.envelope(tx, id)));
                  });
        });
  }

  private <T> T read(Supplier<T> query) {
    try {
      return connections.inTurn(
          ConnectionShares.Use.REQUESTS,
          () ->
              QuarkusTransaction.requiringNew()
                  .call(
                      () -> {
                        messages.getSession().doWork(Records::applySettings);
                        return query.get();
                      }));
    } catch (SqlFailure failure) {
      throw connections.failed(failure.sql());
    } catch (JDBCException failure) {
      throw connections.failed(failure.getSQLException());
    } catch (PersistenceException | QuarkusTransactionException failure) {
      throw new Unavailable("PostgreSQL", failure);
    }
  }

  private static void applySettings(Connection connection) throws SQLException {
    try (PreparedStatement settings = connection.prepareStatement(Tx.SETTINGS)) {
      settings.execute();
    }
  }
}
