package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.message.Refusal;
import dev.embargo.store.Database;
import dev.embargo.store.sealing.Keyring;
import dev.embargo.store.sealing.Resealing;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** The route that tells how far a change of encryption key has come. */
@Path("/api/v1/encryption")
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Statistics")
public final class EncryptionResource {
  /**
   * Keys go by their ids, and plain content by {@code none}.
   *
   * @param encrypting this replica's first key
   * @param remaining the rows that are under the others
   */
  public record Encryption(String encrypting, long remaining, List<Resealing.Remainder> others) {}

  private final Database database;
  private final Keyring keys;
  private final Callers callers;

  EncryptionResource(Database database, Keyring keys, Callers callers) {
    this.database = database.forSearches();
    this.keys = keys;
    this.callers = callers;
  }

  @GET
  @Operation(summary = "Say which key encrypts, and how much is still under others")
  @RolesAllowed({Role.VIEWER, Role.OPERATOR})
  @Work(Work.Kind.SEARCH)
  public Encryption get() {
    if (callers.current().tenant() != null || callers.current().vhost() != null) {
      throw Refusal.of(
          Refusal.Kind.FORBIDDEN,
          "Encryption is shared by all tenants and virtual hosts, so this needs a token for all of them");
    }
    List<Resealing.Remainder> others = database.statements(Resealing::remainders);
    return new Encryption(
        keys.currentName(), others.stream().mapToLong(Resealing.Remainder::rows).sum(), others);
  }
}
