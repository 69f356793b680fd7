package dev.embargo.recurring;

import com.cronutils.model.field.CronFieldName;
import com.cronutils.model.field.constraint.FieldConstraints;
import com.cronutils.model.field.constraint.FieldConstraintsBuilder;
import com.cronutils.model.field.expression.Between;
import com.cronutils.model.field.expression.Every;
import com.cronutils.model.field.expression.FieldExpression;
import com.cronutils.model.field.expression.On;
import com.cronutils.model.field.value.IntegerFieldValue;
import com.cronutils.model.field.value.SpecialChar;
import com.cronutils.parser.CronParserField;
import dev.embargo.message.Refusal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One field of a cron text: cron-utils parses it, and this says which values or days it means. */
@SuppressWarnings("ImmutableEnumChecker") // The library's parser has no state, but does not say so.
enum CronField {
  SECOND(CronFieldName.SECOND, "second", 0, 59, "", ""),
  MINUTE(CronFieldName.MINUTE, "minute", 0, 59, "", ""),
  HOUR(CronFieldName.HOUR, "hour", 0, 23, "", ""),
  DAY(
      CronFieldName.DAY_OF_MONTH,
      "day of the month",
      1,
      31,
      "|\\?|L|LW|L-\\d\\d?|\\d\\d?W",
      ", L, L-3, LW or 15W"),
  MONTH(CronFieldName.MONTH, "month", 1, 12, "", " or JAN to DEC"),
  WEEKDAY(
      CronFieldName.DAY_OF_WEEK,
      "day of the week",
      0,
      7,
      "|\\?|(\\d|[A-Z]{3})(L|#[1-5])",
      " (both Sunday), SUN to SAT, FRIL or FRI#2"),
  YEAR(CronFieldName.YEAR, "year", 1970, 2199, "", "");

  private final String label;
  private final int least;
  private final int most;
  private final String alsoAccepted;
  private final CronParserField parser;

  /** The library passes over stray characters, as in 1-5/2/3 or 5/10W, so the shape comes first. */
  private final Pattern shape;

  CronField(
      CronFieldName name, String label, int least, int most, String special, String alsoAccepted) {
    this.label = label;
    this.least = least;
    this.most = most;
    this.alsoAccepted = alsoAccepted;
    FieldConstraints constraints =
        FieldConstraintsBuilder.instance()
            .forField(name)
            .addHashSupport()
            .addQuestionMarkSupport()
            .createConstraintsInstance();
    this.parser = new CronParserField(name, constraints);
    this.shape =
        Pattern.compile(
            "(\\*|%1$s(-%1$s)?)(/\\d\\d?)?".formatted("(\\d\\d?|\\d{4}|[A-Z]{3})") + special);
  }

  /** The values that the text of a second, minute, hour, month or year names. */
  BitSet values(String text) {
    BitSet values = new BitSet();
    parts(text).forEach(part -> values.or(values(part, text)));
    return values;
  }

  /** The days that the text of a day of the month or of the week names. */
  Predicate<LocalDate> days(String text) {
    return parts(text).stream().map(part -> days(part, text)).reduce(Predicate::or).orElseThrow();
  }

  private List<FieldExpression> parts(String text) {
    return Stream.of(text.split(",", -1)).map(part -> parse(part, text)).toList();
  }

  private FieldExpression parse(String part, String text) {
    if (!shape.matcher(part).matches()) {
      throw wrong(text);
    }
    try {
      return parser.parse(part).getExpression();
    } catch (IllegalArgumentException unknownName) {
      throw wrong(text);
    }
  }

  private BitSet values(FieldExpression part, String text) {
    int step = part instanceof Every every ? every.getPeriod().getValue() : 1;
    FieldExpression range = part instanceof Every every ? every.getExpression() : part;
    int from = least;
    int to = most;
    if (range instanceof Between between
        && between.getFrom() instanceof IntegerFieldValue first
        && between.getTo() instanceof IntegerFieldValue last) {
      from = checked(first, text);
      to = checked(last, text);
    } else if (range instanceof On on) {
      from = checked(on.getTime(), text);
      to = part instanceof Every ? most : from;
    } else if (range instanceof Between) {
      throw wrong(text);
    }
    int cycle = this == WEEKDAY ? 7 : most - least + 1;
    if (step < 1 || step > cycle) {
      throw Refusal.invalid(
          "cron",
          text,
          "has a step in its %s that is not from 1 to %d; for a longer one use every"
              .formatted(label, cycle));
    }
    if (this == WEEKDAY && from == 7 && part instanceof Every && range instanceof On) {
      from = 0;
    }
    if (this == YEAR && to < from) {
      throw wrong(text);
    }
    BitSet values = new BitSet();
    // A range such as 22-2 or FRI-MON wraps round.
    for (int value = from; value <= (to < from ? to + cycle : to); value += step) {
      values.set((value - least) % cycle + least);
    }
    return values;
  }

  private Predicate<LocalDate> days(FieldExpression part, String text) {
    if (part instanceof On on && on.getSpecialChar().getValue() != SpecialChar.NONE) {
      return this == WEEKDAY ? nthWeekday(on, text) : specialDay(on, text);
    }
    BitSet values = values(part, text);
    return date -> values.get(this == WEEKDAY ? weekday(date) : date.getDayOfMonth());
  }

  private Predicate<LocalDate> nthWeekday(On on, String text) {
    int weekday = checked(on.getTime(), text) % 7;
    int nth = on.getNth().getValue();
    return on.getSpecialChar().getValue() == SpecialChar.L
        ? date -> weekday(date) == weekday && date.getDayOfMonth() + 7 > date.lengthOfMonth()
        : date -> weekday(date) == weekday && (date.getDayOfMonth() + 6) / 7 == nth;
  }

  private Predicate<LocalDate> specialDay(On on, String text) {
    SpecialChar special = on.getSpecialChar().getValue();
    if (special == SpecialChar.L) {
      int before = Math.max(0, on.getNth().getValue());
      return date -> date.getDayOfMonth() == date.lengthOfMonth() - before;
    }
    if (special == SpecialChar.LW) {
      return date -> isWorkdayNearest(date, date.lengthOfMonth());
    }
    int day = checked(on.getTime(), text);
    return date -> day <= date.lengthOfMonth() && isWorkdayNearest(date, day);
  }

  /** The nearest of Monday to Friday, without leaving the month. */
  private static boolean isWorkdayNearest(LocalDate date, int day) {
    return IntStream.of(day, day - 1, day + 1, day - 2, day + 2)
            .filter(near -> near >= 1 && near <= date.lengthOfMonth())
            .filter(
                near -> date.withDayOfMonth(near).getDayOfWeek().compareTo(DayOfWeek.FRIDAY) <= 0)
            .findFirst()
            .orElseThrow()
        == date.getDayOfMonth();
  }

  private static int weekday(LocalDate date) {
    return date.getDayOfWeek().getValue() % 7;
  }

  private int checked(IntegerFieldValue value, String text) {
    if (value.getValue() < least || value.getValue() > most) {
      throw wrong(text);
    }
    return value.getValue();
  }

  private Refusal wrong(String text) {
    return Refusal.invalid(
        "cron",
        text,
        "has a wrong %s; give *, or lists, ranges and steps of %d to %d%s"
            .formatted(label, least, most, alsoAccepted));
  }
}
