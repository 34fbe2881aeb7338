package jglean.search;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Values for one test that say what they are. They differ from each other, so that the test notices
 * if the code takes one for another.
 */
final class PlausibleValues {
    /** The last word of a name, and a text for it. */
    private static final String[][] TEXTS = {
        {"email|mail|recipient", "user@example.com"},
        {"url|uri|link", "https://example.com/page"},
        {"phone|telephone|mobile", "5550100123"},
        {"city", "Lisbon"},
        {"country", "PT"},
        {"currency", "EUR"},
        {"language|locale", "en"},
        {"password", "secret"},
        {"json", "{}"},
    };

    private static final int[] IDS = {7, 42, 13, 64, 21, 99, 35, 58};
    private static final int[] AMOUNTS = {100, 250, 40, 75, 20, 500};
    private static final int[] COUNTS = {3, 5, 2, 8, 4, 6, 9, 12};

    private final Target target;
    private final Set<String> parameters = new HashSet<>();
    private final Map<String, Integer> turns = new HashMap<>();
    private final Map<int[], Integer> taken = new HashMap<>();

    /** A parameter that is just called `id` is taken to be that of the first object with one. */
    private String firstId;

    PlausibleValues(Node root, Target target) {
        this.target = target;
        for (Node.Slot input : root.slots().get(0).children()) {
            parameters.add(target.parameterName(input));
        }
    }

    /** For the input of a parser or a formula, the simplest value is the clearest. */
    static boolean suit(Node root, Catalog catalog) {
        Target target = catalog.target;
        for (Node.Slot slot : root.slots()) {
            Operation step = slot.node.operation;
            boolean fillsValue =
                    slot.node.is(Operation.Kind.STEP)
                            && Loader.isOwn(step.result.raw)
                            && !target.owns(step.result.raw)
                            && step.member.getName().startsWith("set");
            if (fillsValue || slot.node.is(Operation.Kind.MOCK) && step.cost == 0) {
                return true;
            }
        }
        return catalog.wiring.isOfApplication();
    }

    /** The case with other values in one place, the best first. */
    List<Node> choices(Node root, Node.Slot slot) {
        List<Node> choices = new ArrayList<>();
        Object value = slot.node.value;
        String name = value instanceof String || value instanceof Number ? name(slot) : null;
        if (name == null) {
            return choices;
        }
        for (String key : Arrays.asList(name, "other" + Spelling.capitalized(name))) {
            Node plausible =
                    Node.literal(
                            value instanceof String
                                    ? text(key)
                                    : Literals.convert(number(key), value.getClass()));
            if (plausible.value.equals(value)) {
                break;
            }
            choices.add(root.replace(slot.position, plausible));
            // The code may need it to equal another value.
            choices.add(root.replaceAll(slot, plausible));
        }
        return choices;
    }

    /** What the nearest of the project's members calls it. Null if nothing does. */
    private String name(Node.Slot slot) {
        Node.Slot use = slot;
        while (use.parent != null && isWrapper(use.parent.node)) {
            if (use.parent.node.operation.samples != null
                    && use.parent.node.type().raw != BigDecimal.class) {
                return null;
            }
            use = use.parent;
        }
        if (use.parent == null || use.isAmbient()) {
            return null;
        }
        Operation user = use.parent.node.operation;
        if (user.kind == Operation.Kind.RAISE
                || Throwable.class.isAssignableFrom(user.result.raw)) {
            return "failure";
        }
        String name = target.parameterName(use);
        if (user.kind == Operation.Kind.MOCK) {
            name = Roles.property(user.answered[use.index].member);
        } else if (user.kind == Operation.Kind.STEP
                && user.inputs.length == 2
                && Loader.isProject(user.result.raw)) {
            name = Spelling.camel(Roles.property(user.member).replaceFirst("^add(?=[A-Z])", ""));
        }
        if ("id".equals(name) && use.parent.parent != null) {
            String own = VariableNames.wish(user.result.raw).replaceFirst("Builder$", "") + "Id";
            firstId = firstId == null ? own : firstId;
            return parameters.contains("id") && !parameters.contains(own) && own.equals(firstId)
                    ? "id"
                    : own;
        }
        return name == null || name.length() < 2 ? null : name;
    }

    private static boolean isWrapper(Node node) {
        return node.is(Operation.Kind.ARRAY)
                || node.is(Operation.Kind.CALL)
                        && !Loader.isProject(node.operation.member.getDeclaringClass());
    }

    private static List<String> words(String name) {
        return Arrays.asList(
                name.replaceAll("(?<=[a-z0-9])(?=[A-Z])", " ")
                        .toLowerCase(Locale.ROOT)
                        .split("[ _]"));
    }

    private String text(String name) {
        List<String> words = words(name);
        String last = words.get(words.size() - 1);
        for (String[] row : TEXTS) {
            if (last.matches(row[0])) {
                return words.get(0).equals("other")
                        ? row[1].replace("user", "other").replace("page", "other")
                        : row[1];
            }
        }
        if (last.matches("ids?")) {
            return String.join("-", words.subList(0, Math.max(1, words.size() - 1)))
                    + "-"
                    + number(name);
        }
        return String.join(last.matches("key|code|token|type|username|slug") ? "-" : " ", words);
    }

    private int number(String name) {
        List<String> words = words(name);
        String last = words.get(words.size() - 1);
        int[] choices =
                last.matches("ids?")
                        ? IDS
                        : last.matches("amount|price|total|balance|cents|cost|salary|limit")
                                ? AMOUNTS
                                : COUNTS;
        return choices[
                turns.computeIfAbsent(name, key -> taken.merge(choices, 1, Integer::sum) - 1)
                        % choices.length];
    }
}
