package jglean.runtime;

import jglean.runtime.Guard.Reason;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;

/**
 * Lets a call draw random ids, and pass them on. Each setting has its own, so no test asserts one.
 * A call that looks at their digits is stopped, as it could go another way once in a thousand runs.
 */
public final class Identifiers {
    /** So many digits in a row show that a text was made from an id. */
    private static final int PIECE = 4;

    private static final List<String> DRAWN = new ArrayList<>();

    private Identifiers() {}

    static void begin() {
        DRAWN.clear();
    }

    /** Whether the last call has drawn one. */
    public static boolean wereDrawn() {
        return !DRAWN.isEmpty();
    }

    private static boolean isInCall() {
        return Guard.isWatching() && Guard.initializers == 0;
    }

    private static boolean isForId() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().equals("java.util.UUID")) {
                return true;
            }
        }
        return false;
    }

    private static String digits(Object text) {
        return text.toString().toLowerCase(Locale.ROOT).replace("-", "");
    }

    // The rest are probes.

    public static void drawSecurely() {
        if (!isInCall() || !isForId()) {
            Guard.avoid(Reason.RANDOM.ordinal());
        }
    }

    public static UUID next(UUID real) {
        if (!isInCall()) {
            return real;
        }
        Machine.usedSalt = true;
        SplittableRandom random = new SplittableRandom((long) Machine.salt << 32 | DRAWN.size());
        // These bits say that it is of version 4.
        long high = random.nextLong() & ~0xF000L | 0x4000L;
        UUID id = new UUID(high, random.nextLong() >>> 2 | Long.MIN_VALUE);
        DRAWN.add(digits(id));
        return id;
    }

    public static void inspect(Object operand) {
        if (DRAWN.isEmpty() || !isInCall()) {
            return;
        }
        String text = operand instanceof String || operand instanceof UUID ? digits(operand) : "";
        for (String id : DRAWN) {
            for (int start = 0; start + PIECE <= id.length(); start++) {
                if (text.contains(id.substring(start, start + PIECE))) {
                    Guard.stop(Reason.RANDOM);
                }
            }
        }
    }
}
