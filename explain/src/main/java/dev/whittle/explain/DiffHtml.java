package dev.whittle.explain;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.html.HtmlEscapers;
import com.google.common.io.Resources;
import dev.whittle.explain.Alignment.Step;
import dev.whittle.explain.PlanDiff.Change;
import dev.whittle.explain.PlanDiff.Line;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Draws a diff as two trees side by side, in HTML that needs no script and no other file. */
public final class DiffHtml {

  private DiffHtml() {}

  /** Returns the CSS that a page needs, once, for {@link #trees}. */
  public static String style() {
    try {
      return Resources.toString(Resources.getResource(DiffHtml.class, "plan-diff.css"), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns one element: the first plan on the left and the second on the right. */
  public static String trees(PlanDiff diff, String beforeTitle, String afterTitle) {
    List<List<Line>> before = side(diff, Step::before);
    List<List<Line>> after = side(diff, Step::after);
    List<String> leftEdges = edges(before);
    List<String> rightEdges = edges(after);
    StringBuilder html = new StringBuilder("<div class=\"plan-diff\">\n");
    html.append("<div class=\"title\">").append(escape(beforeTitle)).append("</div>");
    html.append("<div class=\"title\">").append(escape(afterTitle)).append("</div>\n");
    for (int row = 0; row < before.size(); row++) {
      html.append(cell(leftEdges.get(row), before.get(row), after.get(row)));
      html.append(cell(rightEdges.get(row), after.get(row), before.get(row)));
    }
    return html.append("</div>\n").toString();
  }

  /** Returns the lines of one plan's node in each row; none where only the other has a node. */
  private static List<List<Line>> side(PlanDiff diff, Function<Step<Line>, @Nullable Line> side) {
    return diff.rows().stream()
        .map(row -> row.stream().map(side).filter(Objects::nonNull).toList())
        .toList();
  }

  /** Returns the pieces of the tree's edges that pass through each row, left of its node. */
  private static List<String> edges(List<List<Line>> nodes) {
    List<String> rows = new ArrayList<>();
    // The depths that have a node further down, whose edge comes from above.
    BitSet open = new BitSet();
    for (int row = nodes.size() - 1; row >= 0; row--) {
      List<Line> node = nodes.get(row);
      int depth = node.isEmpty() ? open.length() - 1 : node.get(0).depth();
      StringBuilder pieces = new StringBuilder();
      for (int level = 1; level <= depth; level++) {
        pieces
            .append("<i class=\"")
            .append(open.get(level) ? "pass" : "gap")
            .append(level == depth && !node.isEmpty() ? " turn" : "")
            .append("\"></i>");
      }
      rows.add(0, pieces.toString());
      if (!node.isEmpty()) {
        open.clear(depth + 1);
        open.set(depth);
      }
    }
    return rows;
  }

  private static String cell(String edges, List<Line> node, List<Line> opposite) {
    StringBuilder html = new StringBuilder("<div class=\"cell\">").append(edges);
    if (!node.isEmpty()) {
      boolean related = !opposite.isEmpty() && name(node).equals(name(opposite));
      Change change = node.get(0).change();
      html.append("<div class=\"node ").append(related ? "kept" : cssClass(change)).append("\">");
      Set<String> known =
          opposite.stream()
              .flatMap(line -> Words.of(line.text()).stream())
              .collect(Collectors.toSet());
      for (int i = 0; i < node.size(); i++) {
        html.append(line(node.get(i), i == 0, related ? known : null));
      }
      html.append("</div>");
    }
    return html.append("</div>\n").toString();
  }

  /** Writes a line. If the other plan has such a node, the words that it lacks are marked. */
  private static String line(Line line, boolean first, @Nullable Set<String> known) {
    List<String> tokens = Words.of(line.text().substring(first ? 0 : margin(line)));
    StringBuilder html = new StringBuilder("<div class=\"line ");
    html.append(cssClass(line.change())).append(first ? "" : " more").append("\">");
    for (int i = 0; i < tokens.size(); i++) {
      String token = tokens.get(i);
      if (first && i == 0) {
        html.append("<b>").append(escape(token)).append("</b>");
      } else if (known != null && Words.isWord(token) && !known.contains(token)) {
        html.append("<mark>").append(escape(token)).append("</mark>");
      } else {
        html.append(escape(token));
      }
    }
    return html.append("</div>").toString();
  }

  private static int margin(Line line) {
    return line.text().startsWith(Layout.MARGIN) ? Layout.MARGIN.length() : 0;
  }

  private static String name(List<Line> node) {
    return Words.of(node.get(0).text()).get(0);
  }

  private static String cssClass(Change change) {
    return change.name().toLowerCase(Locale.ROOT);
  }

  private static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }
}
