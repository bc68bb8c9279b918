package dev.whittle.flink.planner;

import static dev.whittle.rex.Siblings.literalText;

import dev.whittle.flink.shipped.TextScans;
import dev.whittle.rex.CallFamily;
import dev.whittle.rex.JavaFunction;
import dev.whittle.rex.Siblings;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Flink's functions that take a text apart, and whose calls differ only in the part they want. */
enum TextFamily implements CallFamily {
  SPLIT_INDEX(new JavaFunction("SPLIT_SCAN", TextScans.class, "split") {}) {
    @Override
    public @Nullable Object kind(RexCall call) {
      String separator = isMember(call) ? literalText(call, 1) : "";
      return separator.isEmpty() || position(call) < 0 ? null : separator;
    }

    @Override
    public RexNode step(List<RexCall> siblings, RexBuilder rex) {
      return rex.makeCall(scan, siblings.get(0).getOperands().subList(0, 2));
    }

    @Override
    public RexNode read(RexCall sibling, int index, RexNode shared, RexBuilder rex) {
      return super.read(sibling, position(sibling), shared, rex);
    }

    private int position(RexCall call) {
      return RexLiteral.intValue(call.getOperands().get(2));
    }
  },

  PARSE_URL(new JavaFunction("URL_SCAN", TextScans.class, "url") {}) {
    @Override
    public @Nullable Object kind(RexCall call) {
      boolean isKnown =
          isMember(call)
              && (call.getOperands().size() == 2
                  ? literalText(call, 1)
                      .matches("HOST|PATH|QUERY|REF|PROTOCOL|FILE|AUTHORITY|USERINFO")
                  : literalText(call, 1).equals("QUERY")
                      && literalText(call, 2).matches("[\\p{ASCII}&&[^&]]+"));
      return isKnown ? this : null;
    }

    @Override
    public RexNode step(List<RexCall> siblings, RexBuilder rex) {
      String parts =
          siblings.stream()
              .map(
                  call ->
                      call.getOperands().size() == 2
                          ? literalText(call, 1)
                          : TextScans.PARAMETER + literalText(call, 2))
              .collect(Collectors.joining("&"));
      return rex.makeCall(scan, siblings.get(0).getOperands().get(0), rex.makeLiteral(parts));
    }
  };

  @SuppressWarnings("ImmutableEnumChecker") // an operator does not change
  final JavaFunction scan;

  TextFamily(JavaFunction scan) {
    this.scan = scan;
  }

  boolean isMember(RexCall call) {
    return Siblings.builtInOnText(call).equals(name());
  }

  @Override
  public RexNode read(RexCall sibling, int index, RexNode shared, RexBuilder rex) {
    return Siblings.orAskHost(shared, sibling, Siblings.item(shared, index, rex), rex);
  }
}
