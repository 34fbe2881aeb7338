package jglean.search;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** Names the variables of one method. */
final class VariableNames {
    private static final Set<String> RESERVED =
            new HashSet<>(
                    Arrays.asList(
                            "abstract assert boolean break byte case catch char class const continue default do double else enum extends false final finally float for goto if implements import instanceof int interface long native new null package private protected public return short static strictfp super switch synchronized this throw throws transient true try void volatile while java org com expected thrown keyboard console i x y z"
                                    .split(" ")));

    private final Set<String> taken = new HashSet<>(RESERVED);

    /** The wish itself if it is free, or else something like it. */
    String take(String wish) {
        String name = wish;
        if (wish.equals("result") && taken.contains(wish) && taken.add("actual")) {
            return "actual";
        }
        if (RESERVED.contains(wish)) {
            name = "the" + Spelling.capitalized(wish);
        }
        for (int number = name.equals(wish) ? 2 : 3; !taken.add(name); number++) {
            name = wish + number;
        }
        return name;
    }

    /** The name of the parameter that takes a value, or else one for its type. */
    static String wish(Node.Slot slot, Target target) {
        Node.Slot use = slot;
        while (use.parent != null && use.isReceiver() && use.parent.node.is(Operation.Kind.STEP)) {
            use = use.parent;
        }
        String parameter = target.parameterName(use);
        if (parameter != null && parameter.matches("(?!(val|obj|arg)$)[a-z][a-zA-Z0-9]{2,}")) {
            return parameter;
        }
        JavaType type = slot.node.type();
        if (Collection.class.isAssignableFrom(type.raw)
                && type.arguments.length == 1
                && Loader.isProject(type.arguments[0].raw)) {
            String one = wish(type.arguments[0].raw);
            return one.matches(".*([aisxy]|ch|sh)")
                    ? one + Spelling.capitalized(wish(type.raw))
                    : one + "s";
        }
        return wish(type.raw);
    }

    /** The last words of the type's name. */
    static String wish(Class<?> type) {
        if (type.isArray()) {
            return type == byte[].class ? "bytes" : type == char[].class ? "chars" : "values";
        }
        String[] words =
                type.getSimpleName().replaceFirst("(?<=.)Impl$", "").split("(?<=[a-z])(?=[A-Z])");
        return Spelling.camel(
                words.length > 2 || !Loader.isProject(type)
                        ? words[words.length - 1]
                        : String.join("", words));
    }
}
