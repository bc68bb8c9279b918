package dev.whittle.enumerable.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.junit.jupiter.api.Test;

/** Tests that the short cut answers only where Calcite gives the same answer. */
class TimestampsTest {
  @Test
  void agreesWithCalciteOrLeavesTheTextToIt() {
    Random random = new Random(1);
    int answered = 0;
    for (int i = 0; i < 20_000; i++) {
      char[] text =
          "%04d-%02d-%02d %02d:%02d:%02d"
              .formatted(
                  random.nextInt(10_000) / (1 + i % 2 * 3_000) * (i % 3 == 0 ? 1 : 100) % 10_000,
                  random.nextInt(14),
                  random.nextInt(33),
                  random.nextInt(26),
                  random.nextInt(62),
                  random.nextInt(62))
              .toCharArray();
      if (i % 10 == 0) {
        text[random.nextInt(text.length)] = "T -+٣".charAt(random.nextInt(5));
      }
      long millis = Timestamps.parsePlain(new String(text));
      if (millis != Timestamps.OTHER) {
        assertEquals(DateTimeUtils.timestampStringToUnixDate(new String(text)), millis);
        answered++;
      }
    }
    assertTrue(answered > 5_000);
  }
}
