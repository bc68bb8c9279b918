package dev.whittle.cli;

import com.google.common.primitives.Ints;
import dev.whittle.cli.report.Report;
import dev.whittle.cli.script.BadInput;
import dev.whittle.explain.DiffText;
import java.io.PrintWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;

/** The options that shape a report. */
final class ReportOptions {
  private static final int LEAST_WIDTH = 40;
  private static final int USUAL_WIDTH = 120;
  private static final int USUAL_WIDTH_SIDE_BY_SIDE = 160;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "text (the default), markdown, html or json.")
  private Report.Format format = Report.Format.TEXT;

  @Option(names = "--side-by-side", description = "Sets the two plans in two columns.")
  private boolean sideBySide;

  @Option(names = "--width", paramLabel = "COLUMNS", description = "Where long lines are wrapped.")
  private @Nullable Integer width;

  @Option(
      names = "--color",
      paramLabel = "WHEN",
      description = "auto (the default): on a terminal, unless NO_COLOR is set. always or never.")
  private Colour colour = Colour.AUTO;

  Report.Format format() {
    return format;
  }

  Report open(PrintWriter out) {
    if (width != null && width < LEAST_WIDTH) {
      throw new BadInput("--width must be at least " + LEAST_WIDTH);
    }
    boolean coloured = colour == Colour.AUTO ? Ansi.AUTO.enabled() : colour == Colour.ALWAYS;
    return Report.open(
        format, new DiffText(width != null ? width : usualWidth(), coloured), sideBySide, out);
  }

  private int usualWidth() {
    Integer terminal = Ints.tryParse(Objects.requireNonNullElse(System.getenv("COLUMNS"), ""));
    if (terminal != null && format == Report.Format.TEXT) {
      return Math.max(terminal, LEAST_WIDTH);
    }
    return sideBySide ? USUAL_WIDTH_SIDE_BY_SIDE : USUAL_WIDTH;
  }

  private enum Colour {
    AUTO,
    ALWAYS,
    NEVER
  }
}
