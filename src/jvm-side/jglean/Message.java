package jglean;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Numbers, texts and failures, encoded as in the trace file. */
final class Message {
    private static final int MAX_DEPTH = 12;
    private static final int MAX_SUPPRESSED = 100;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    Message number(int number) {
        int rest = number;
        for (; (rest & ~0x7F) != 0; rest >>>= 7) {
            out.write(rest | 0x80);
        }
        out.write(rest);
        return this;
    }

    Message text(String text) {
        int length = text == null ? 0 : text.length();
        number(length);
        for (int i = 0; i < length; i++) {
            number(text.charAt(i));
        }
        return this;
    }

    Message texts(List<String> texts) {
        number(texts.size());
        for (String text : texts) {
            text(text);
        }
        return this;
    }

    Message numbers(BitSet numbers) {
        number(numbers.cardinality());
        for (int it = numbers.nextSetBit(0); it >= 0; it = numbers.nextSetBit(it + 1)) {
            number(it);
        }
        return this;
    }

    Message append(byte[] bytes) {
        out.write(bytes, 0, bytes.length);
        return this;
    }

    Message failure(Throwable thrown) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<Throwable, Boolean>());
        seen.add(thrown);
        failure(thrown, seen, MAX_DEPTH);
        return this;
    }

    byte[] bytes() {
        return out.toByteArray();
    }

    private void failure(Throwable thrown, Set<Throwable> seen, int depth) {
        text(thrown.getClass().getName()).text(Printer.message(thrown));
        StackTraceElement[] stack = thrown.getStackTrace();
        number(stack.length);
        for (StackTraceElement frame : stack) {
            text(frame.getClassName()).text(frame.getMethodName());
            number(Math.max(0, frame.getLineNumber()));
        }
        failures(Collections.singletonList(thrown.getCause()), seen, depth);
        failures(Arrays.asList(thrown.getSuppressed()), seen, depth);
    }

    private void failures(List<Throwable> all, Set<Throwable> seen, int depth) {
        List<Throwable> unseen = new ArrayList<>();
        for (Throwable thrown : all) {
            if (thrown != null && depth > 0 && unseen.size() < MAX_SUPPRESSED && seen.add(thrown)) {
                unseen.add(thrown);
            }
        }
        number(unseen.size());
        for (Throwable thrown : unseen) {
            failure(thrown, seen, depth - 1);
        }
    }
}
