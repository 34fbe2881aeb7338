package demo;

import java.util.regex.Pattern;

/** A gate whose branches Randoop's own values do not reach. */
public final class Gate {
  private static final Pattern TICKET = Pattern.compile("[A-Z]{2}-\\d{4}");

  private Gate() {}

  /** Answers a spoken word, such as {@code "please"}. */
  public static String ask(String word) {
    if (word.equals("open sesame")) {
      return "opened by the password";
    }
    if (TICKET.matcher(word).matches()) {
      return "opened by a ticket";
    }
    return "closed";
  }

  /** Says whether a vehicle may pass. */
  public static String weigh(long kilograms) {
    return kilograms > Limits.TONNES * 1000 ? "too heavy" : "light enough";
  }
}
