package dev.embargo.bench.report;

import dev.embargo.bench.system.Kind;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The headline figures as an SVG bar chart, one panel each. */
public final class Chart {
  private static final int WIDTH = 720;
  private static final int LEFT = 130;
  private static final int LONGEST_BAR = 480;
  private static final int LINE = 24;

  private Chart() {}

  public static String svg(Results results) {
    StringBuilder marks = new StringBuilder();
    int y = 0;
    for (Figure figure : List.of(Figure.RELEASE, Figure.INTAKE, Figure.LATENESS)) {
      Map<Subject, Double> bars = new LinkedHashMap<>();
      for (Subject subject : results.subjects()) {
        if (subject.waiting() == 0) {
          results.median(subject, figure).ifPresent(value -> bars.put(subject, value));
        }
      }
      if (!bars.isEmpty()) {
        y = panel(marks, y + LINE + 8, figure, bars);
      }
    }
    return String.format(
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#222">
        <rect width="100%%" height="100%%" fill="#fff"/>
        %s</svg>
        """,
        WIDTH, y + LINE, marks);
  }

  private static int panel(StringBuilder marks, int top, Figure figure, Map<Subject, Double> bars) {
    String better = figure.equals(Figure.LATENESS) ? "shorter" : "longer";
    marks.append(
        String.format(
            "<text x=\"16\" y=\"%d\" font-weight=\"bold\">%s (%s is better)</text>\n",
            top, figure.name(), better));
    double scale = LONGEST_BAR / Collections.max(bars.values());
    int y = top;
    for (var bar : bars.entrySet()) {
      y += LINE;
      long length = Math.max(1, Math.round(bar.getValue() * scale));
      String colour = bar.getKey().kind() == Kind.EMBARGO ? "#1a66c2" : "#a9b1ba";
      marks.append(
          String.format(
              """
              <text x="%d" y="%d" text-anchor="end">%s</text>
              <rect x="%d" y="%d" width="%d" height="17" fill="%s"/>
              <text x="%d" y="%d">%s</text>
              """,
              LEFT - 8,
              y,
              bar.getKey(),
              LEFT,
              y - 13,
              length,
              colour,
              LEFT + length + 6,
              y,
              figure.format(bar.getValue())));
    }
    return y;
  }
}
