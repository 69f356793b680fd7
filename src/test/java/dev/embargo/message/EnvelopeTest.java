package dev.embargo.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.embargo.harness.Bytes;
import dev.embargo.harness.RawEnvelope;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvelopeTest {
  @Property(seed = "1")
  void anEnvelopeIsEncodedToTheBytesItCameFrom(@ForAll Random random) {
    byte[] bytes = RawEnvelope.random(random).encode();

    Envelope envelope = Envelope.decode(bytes);

    assertThat(envelope.encode()).isEqualTo(bytes);
    assertThat(envelope.size()).isEqualTo(bytes.length);
    assertThat(envelope.headers().read().size())
        .isLessThanOrEqualTo(envelope.headers().entries().size());
  }

  @Property(seed = "2")
  void addingAHeaderLeavesAllElseAsItWas(@ForAll Random random) {
    RawEnvelope raw = RawEnvelope.random(random);
    Envelope envelope = Envelope.decode(raw.encode());

    envelope.headers().put("added", FieldValue.ofText("é"));

    assertThat(envelope.encode())
        .isEqualTo(raw.header("added", Bytes.sized('S', Bytes.utf8("é"))).encode());
  }

  @Property(seed = "3")
  void anEnvelopeThatIsCutShortOrRunsOnIsRefused(@ForAll Random random, @ForAll boolean cut) {
    byte[] whole = RawEnvelope.random(random).encode();
    byte[] damaged = Arrays.copyOf(whole, cut ? random.nextInt(whole.length) : whole.length + 1);

    assertThatThrownBy(() -> Envelope.decode(damaged)).isInstanceOf(Refusal.class);
  }

  @ParameterizedTest
  @CsvSource({
    "t,01,boolean,true",
    "b,ff,int8,-1",
    "B,ff,uint8,255",
    "s,ffff,int16,-1",
    "u,ffff,uint16,65535",
    "I,ffffffff,int32,-1",
    "i,ffffffff,uint32,4294967295",
    "l,ffffffffffffffff,int64,-1",
    "L,0000000000000007,int64,7",
    "f,3fc00000,float,1.5",
    "d,7ff8000000000000,double,NaN",
    "D,0200003039,decimal,123.45",
    "T,0000000070defa10,timestamp,2030-01-03T09:00:00Z",
    "S,00000002c3a9,string,é",
    "A,000000024207,array,[7]",
    "F,00000004016e4207,table,{n=7}",
    "V,'',null,null"
  })
  void aValueOfEachTypeIsRead(char tag, String hex, String typeName, String printed) {
    FieldValue value = value(tag, hex);

    assertThat(value.typeName()).isEqualTo(typeName);
    assertThat(String.valueOf(value.read())).isEqualTo(printed);
  }

  @ParameterizedTest
  @CsvSource({
    "b,05,int8,-5",
    "s,0005,int16,-5",
    "I,00000005,int32,-5",
    "l,0000000000000005,int64,-5",
    "f,3fc00000,float,-1.5",
    "B,ff,int64,-255",
    "i,ffffffff,int64,-4294967295",
    "D,0100000032,int64,-5",
    "S,000000032b3573,string,-5s"
  })
  void aNegatedDelayKeepsItsTypeIfThatHasASign(
      char tag, String hex, String typeName, String printed) {
    FieldValue negated = value(tag, hex).negated();

    assertThat(negated.typeName()).isEqualTo(typeName);
    assertThat(negated.read()).hasToString(printed);
    assertThat(Delays.millis("x-delay", negated.read())).isZero();
  }

  @Test
  void depthIsJudgedWithoutDescendingPastTheLimit() {
    assertThat(FieldValue.readFrom(ByteBuffer.wrap(Bytes.nested(16))).nestsDeeperThan(16))
        .isFalse();
    assertThat(FieldValue.readFrom(ByteBuffer.wrap(Bytes.nested(17))).nestsDeeperThan(16)).isTrue();
    assertThat(FieldValue.readFrom(ByteBuffer.wrap(Bytes.nested(200_000))).nestsDeeperThan(16))
        .isTrue();
  }

  private static FieldValue value(char tag, String hex) {
    return FieldValue.readFrom(
        ByteBuffer.wrap(Bytes.join(Bytes.of(tag), HexFormat.of().parseHex(hex))));
  }
}
