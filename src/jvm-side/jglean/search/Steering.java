package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Outside;

import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Puts one operand of a comparison where the other one seems to have come from. */
final class Steering {
    private static final int MAX_LENGTH = 130;

    private final Builder builder;
    private final Random random;

    Steering(Builder builder) {
        this.builder = builder;
        random = builder.random;
    }

    /** Null if nothing in the case looks like an operand. */
    Node steer(Node root, List<Coverage.Compared> log, int site) {
        if (log.isEmpty() || root.size == 1) {
            return null;
        }
        Coverage.Compared compared = choose(log, site);
        Object seen = compared.left;
        Object wanted = compared.right;
        Object member = memberOf(seen);
        if (seen instanceof Pattern) {
            // The line break lets a text grow into several lines that each match something.
            wanted = builder.literals.example((Pattern) seen) + (builder.chance(25) ? "\n" : "");
            seen = compared.right;
        } else if (member != null && builder.chance(30)) {
            // The case may have filled the table itself.
            seen = member;
        } else if (member != null) {
            seen = wanted;
            wanted = member;
        } else if (builder.chance(seen instanceof String ? 50 : 25)) {
            seen = wanted;
            wanted = compared.left;
        }
        List<Node.Slot> slots = root.slots();
        int start = random.nextInt(slots.size() - 1);
        // First look for the operand itself. Failing that, guess at any value.
        for (boolean guesses : new boolean[] {builder.chance(15), true}) {
            for (int i = 0; i < slots.size() - 1; i++) {
                Node.Slot slot = slots.get(1 + (start + i) % (slots.size() - 1));
                Node changed = replace(slot.node, seen, wanted, guesses);
                if (changed != null && slot.accepts(changed)) {
                    return builder.chance(20)
                            ? root.replaceAll(slot, changed)
                            : root.replace(slot.position, changed);
                }
            }
        }
        return null;
    }

    private Coverage.Compared choose(List<Coverage.Compared> log, int site) {
        List<Integer> places = new ArrayList<>();
        for (int i = 0; i < log.size(); i++) {
            if (log.get(i).site == site) {
                places.add(i);
            }
        }
        if (places.isEmpty() || builder.chance(15)) {
            // The last comparisons are those that turned the case away.
            return log.get(
                    log.size()
                            - 1
                            - random.nextInt(
                                    builder.chance(50) ? Math.min(4, log.size()) : log.size()));
        }
        int place = builder.pick(places);
        // A branch on a boolean was decided by what was compared just before.
        boolean isFlag = Integer.valueOf(0).equals(log.get(place).right) && builder.chance(60);
        return log.get(
                isFlag
                        ? Math.max(0, place - 1 - random.nextInt(builder.chance(70) ? 1 : 3))
                        : place);
    }

    /** A key of a table, or a name of an enum. Null for anything else. */
    private Object memberOf(Object table) {
        if (table instanceof Class && ((Class<?>) table).isEnum()) {
            List<Member> names = new ArrayList<>(Members.declared((Class<?>) table));
            names.removeIf(it -> !(it instanceof Field && ((Field) it).isEnumConstant()));
            return names.isEmpty() ? null : builder.pick(names).getName();
        }
        // Other classes, and the JDK's wrappers, may run project code when they are read.
        if (table instanceof HashMap
                || table instanceof TreeMap
                || table instanceof EnumMap
                || table instanceof HashSet
                || table instanceof ArrayList
                || table instanceof ConcurrentHashMap) {
            if (!Loader.isProject(table.getClass())) {
                Object[] keys =
                        (table instanceof Map
                                        ? ((Map<?, ?>) table).keySet()
                                        : (Collection<?>) table)
                                .toArray();
                return keys.length == 0 ? null : keys[random.nextInt(keys.length)];
            }
        }
        return null;
    }

    private Node replace(Node node, Object seen, Object wanted, boolean guesses) {
        if (wanted instanceof Enum) {
            return node.is(Operation.Kind.CONSTANT) || guesses
                    ? builder.constant((Enum<?>) wanted)
                    : null;
        }
        if (wanted instanceof Class) {
            return node.value instanceof Class && builder.catalog.target.sees((Class<?>) wanted)
                    ? Node.literal(wanted)
                    : null;
        }
        Object value = null;
        Number from = Literals.numeric(seen);
        Number to = Literals.numeric(wanted);
        if (from != null && to != null) {
            int offset = builder.chance(60) ? 0 : builder.chance(50) ? 1 : -1;
            // The operand may be a size that the step makes grow.
            if (node.is(Operation.Kind.STEP)) {
                return guesses && builder.chance(30)
                        ? node.repeated(
                                node.operation.turns
                                        + Math.abs(to.longValue() - from.longValue())
                                        + offset)
                        : null;
            }
            if (node.is(Operation.Kind.ARRAY)) {
                return resize(node, from.longValue(), to.longValue() + offset, guesses);
            }
            value =
                    node.value instanceof String
                            ? inText(
                                    (String) node.value,
                                    from.longValue(),
                                    to.longValue() + offset,
                                    guesses)
                            : inNumber(node.value, from, to, offset, guesses);
        } else if (wanted instanceof String
                && node.value instanceof String
                && ((String) wanted).length() <= MAX_LENGTH
                && !Outside.isNamedIn((String) wanted)) {
            value =
                    inText(
                            (String) node.value,
                            seen instanceof String ? (String) seen : "",
                            (String) wanted,
                            guesses);
        }
        return value == null || value.equals(node.value) ? null : Node.literal(value);
    }

    private Object inNumber(Object value, Number from, Number to, int offset, boolean guesses) {
        Number number = Literals.numeric(value);
        if (number == null || !guesses && number.doubleValue() != from.doubleValue()) {
            return null;
        }
        int direction = guesses && builder.chance(35) ? -1 : 1;
        if (Literals.isReal(value) || Literals.isReal(to)) {
            double moved =
                    guesses
                            ? number.doubleValue()
                                    + direction * (to.doubleValue() - from.doubleValue())
                            : to.doubleValue();
            return Literals.convert(moved + offset, value.getClass());
        }
        return Literals.convert(
                number.longValue() + direction * (to.longValue() - from.longValue()) + offset,
                value.getClass());
    }

    /** The number may be a character of the text, its length, or written in it. */
    private String inText(String text, long from, long to, boolean guesses) {
        int start = random.nextInt(text.length() + 1);
        int at =
                from > 0 && from <= Character.MAX_VALUE
                        ? Math.max(
                                text.indexOf((int) from, start),
                                builder.chance(50) ? text.indexOf((int) from) : -1)
                        : -1;
        if (at >= 0 && to >= 0 && to <= Character.MAX_CODE_POINT) {
            return text.substring(0, at)
                    + new String(Character.toChars((int) to))
                    + text.substring(builder.chance(80) ? at + 1 : at);
        }
        String digits = Long.toString(from);
        if (text.contains(digits) && from != text.length() && builder.chance(70)) {
            return inText(text, digits, Long.toString(to), false);
        }
        long length = text.length() + to - from;
        if (length < 0 || length > MAX_LENGTH || from != text.length() && !guesses) {
            return null;
        }
        StringBuilder resized = new StringBuilder(text);
        char filler =
                text.isEmpty() || builder.chance(30)
                        ? "a0A".charAt(random.nextInt(3))
                        : text.charAt(text.length() - 1);
        while (resized.length() < length) {
            resized.append(filler);
        }
        return resized.substring(0, (int) length);
    }

    private String inText(String text, String from, String to, boolean guesses) {
        int at =
                from.isEmpty()
                        ? -1
                        : text.toLowerCase(Locale.ROOT).indexOf(from.toLowerCase(Locale.ROOT));
        if (at < 0 || at + from.length() > text.length()) {
            if (text.equals(from)) {
                return to;
            }
            int place = random.nextInt(text.length() + 1);
            return !guesses
                    ? null
                    : builder.chance(50)
                            ? to
                            : text.substring(0, place) + to + text.substring(place);
        }
        // The comparison may have been `equals`, `startsWith`, `endsWith` or `contains`.
        int draw = random.nextInt(8);
        int middle = random.nextInt(from.length() + 1);
        String piece =
                draw < 5
                        ? to
                        : draw == 5
                                ? to + from
                                : draw == 6
                                        ? from + to
                                        : from.substring(0, middle) + to + from.substring(middle);
        return text.substring(0, at) + piece + text.substring(at + from.length());
    }

    private Node resize(Node array, long from, long to, boolean guesses) {
        long length = array.inputs.length + to - from;
        if (length < 0
                || length > Search.MAX_NODES / 2
                || from == to
                || from != array.inputs.length && !guesses) {
            return null;
        }
        List<Node> elements = new ArrayList<>(Arrays.asList(array.inputs));
        while (elements.size() < length) {
            elements.add(builder.value(array.operation.input(0), 3));
        }
        return array.withInputs(elements.subList(0, (int) length));
    }
}
