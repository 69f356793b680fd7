package dev.embargo.bench.peer;

import java.util.List;

/** A job scheduler, used to hold messages until they are due. */
interface Peer {
  /** Returns once the parcels are committed. */
  void store(List<Parcel> parcels) throws Exception;
}
