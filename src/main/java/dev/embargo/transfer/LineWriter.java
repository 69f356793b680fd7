package dev.embargo.transfer;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Writes values as JSON Lines, and counts them. */
final class LineWriter {
  private static final long LONGEST_SILENCE_NANOS = 5_000_000_000L;

  private final ObjectWriter writer;
  private final JsonGenerator out;
  private long lines;
  private long linesAtFlush;
  private long flushedAt = System.nanoTime();

  LineWriter(ObjectMapper mapper, OutputStream stream) throws IOException {
    this.writer = mapper.writer().without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE);
    this.out = writer.createGenerator(new BufferedOutputStream(stream, 64 << 10));
    out.setRootValueSeparator(null);
  }

  void line(Object value) throws IOException {
    write(value);
    lines++;
  }

  /** The start or the end, which is not counted and is sent at once. */
  void frame(Object value) throws IOException {
    write(value);
    out.flush();
  }

  /** A filter can match nothing for minutes. A blank line keeps proxies from giving up. */
  void keepAlive() throws IOException {
    if (System.nanoTime() - flushedAt > LONGEST_SILENCE_NANOS) {
      if (lines == linesAtFlush) {
        out.writeRaw('\n');
      }
      out.flush();
      flushedAt = System.nanoTime();
      linesAtFlush = lines;
    }
  }

  long lines() {
    return lines;
  }

  private void write(Object value) throws IOException {
    writer.writeValue(out, value);
    out.writeRaw('\n');
  }
}
