package jglean.search;

import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Phrases that may tell a test from others of the same name, such as `WithQuotationMark`. */
final class Traits {
    private static final int MAX_LENGTH = 36;
    private static final int MAX_MESSAGE_WORDS = 4;
    private static final String BLAND_NAMES =
            "of|from|valueOf|create|build|builder|get|getInstance|newInstance";
    private static final String BLAND_PREFIXES = "^(get|create|new|make|with|from|of|to)(?=[A-Z])";

    private Traits() {}

    /** The most telling come first. */
    static Set<String> of(Chosen test, Target target) {
        List<Node.Slot> slots = test.found.root.slots();
        List<Function<Node.Slot, List<String>>> kinds =
                Arrays.asList(
                        Traits::overload,
                        Traits::step,
                        Traits::text,
                        Traits::maker,
                        slot -> amount(slot, target));
        Set<String> traits = new LinkedHashSet<>();
        if (test.message() != null) {
            traits.add("Saying" + words((String) test.message().expected, MAX_MESSAGE_WORDS));
        }
        // The later a decision, the more it has to do with how the call ended.
        for (int i = test.decisions.size() - 1; i >= 0; i--) {
            traits.add("And" + Decisions.words(test.decisions.get(i)));
        }
        for (Function<Node.Slot, List<String>> kind : kinds) {
            for (Node.Slot slot : slots.subList(1, slots.size())) {
                traits.addAll(kind.apply(slot));
            }
        }
        traits.removeIf(
                it -> it.length() > MAX_LENGTH || !it.matches("[A-Z][a-z]+[A-Z0-9][A-Za-z0-9]*"));
        return traits;
    }

    private static List<String> when(boolean holds, String trait) {
        return holds ? Collections.singletonList(trait) : Collections.<String>emptyList();
    }

    private static boolean isArgument(Node.Slot slot) {
        return slot.parent.parent == null && !slot.isReceiver() && !slot.isAmbient();
    }

    private static List<String> overload(Node.Slot slot) {
        return when(isArgument(slot), "With" + words(slot.wanted().raw));
    }

    private static List<String> step(Node.Slot slot) {
        Member member = slot.node.operation.member;
        if (!slot.node.is(Operation.Kind.STEP)) {
            return Collections.emptyList();
        }
        return when(
                Loader.isProject(member.getDeclaringClass()), "After" + words(member.getName()));
    }

    /** A word, or the characters that are no letters or digits. */
    private static List<String> text(Node.Slot slot) {
        Object value = slot.node.value;
        String text = value instanceof String || value instanceof Character ? value.toString() : "";
        if (text.matches("[A-Za-z][A-Za-z0-9_-]+")) {
            return when(!text.matches("[abc]+"), "With" + words(text));
        }
        List<String> traits = new ArrayList<>();
        for (char unit : text.toCharArray()) {
            traits.add("With" + words(nameOf(unit)));
        }
        return traits;
    }

    private static String nameOf(char unit) {
        if (unit > 127) {
            return "non ascii";
        }
        if (Character.isLetter(unit)) {
            return Character.isUpperCase(unit) ? "upper case" : "";
        }
        return Character.isDigit(unit)
                ? "digit"
                : Character.getName(unit).replaceFirst(" \\(.*", "");
    }

    private static List<String> maker(Node.Slot slot) {
        Node node = slot.node;
        Member member = node.operation.member;
        if (node.value instanceof Class) {
            return when(true, "With" + words((Class<?>) node.value) + "Class");
        }
        if (member == null || node.is(Operation.Kind.STEP)) {
            return Collections.emptyList();
        }
        boolean tells =
                node.is(Operation.Kind.CONSTANT)
                        || Loader.isProject(member.getDeclaringClass())
                        || isArgument(slot)
                                && member instanceof Constructor
                                && node.inputs.length > 0;
        if (member instanceof Constructor || member.getName().matches(BLAND_NAMES)) {
            return when(tells, "With" + words(node.type().raw.getSimpleName()));
        }
        return when(tells, "With" + words(member.getName().replaceFirst(BLAND_PREFIXES, "")));
    }

    private static List<String> amount(Node.Slot slot, Target target) {
        Node node = slot.node;
        if (node.is(Operation.Kind.ARRAY)) {
            return when(node.inputs.length > 1, "With" + node.inputs.length + "Elements");
        }
        if (node.operation.turns > 1) {
            return when(true, "After" + node.operation.turns + "Calls");
        }
        String parameter = target.parameterName(slot);
        if (parameter == null
                || !node.is(Operation.Kind.LITERAL)
                || node.value instanceof String
                || node.value instanceof Character) {
            return Collections.emptyList();
        }
        String named = Spelling.named(node.value);
        String value =
                named != null
                        ? named
                        : String.valueOf(node.value)
                                .replaceFirst("\\.0$", "")
                                .replaceFirst("^-", "minus ");
        return when(!value.contains("."), "When" + words(parameter) + "Is" + words(value));
    }

    private static String words(Class<?> type) {
        return words(type.getSimpleName().replace("[]", " array"));
    }

    private static String words(String text) {
        return words(text, MAX_LENGTH);
    }

    /** The first words of a text in Pascal case, without what a name cannot hold. */
    static String words(String text, int count) {
        String[] words = text.replaceAll("[^A-Za-z0-9]+", " ").trim().split(" ");
        return Spelling.pascal(
                String.join("_", Arrays.copyOf(words, Math.min(count, words.length))));
    }
}
