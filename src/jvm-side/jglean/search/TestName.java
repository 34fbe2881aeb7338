package jglean.search;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Names a test for what it does: `parse` + `ThrowsParseException` + `ForEmptyText`. */
final class TestName {
    final String action;
    final String outcome;

    /** What stands out among the inputs. May be empty. */
    final String condition;

    TestName(Chosen test, List<Chosen> suite, Target target) {
        action = action(test.found.root, target);
        outcome = outcome(test, suite, target);
        String deciding = Decisions.deciding(test, suite);
        if (deciding != null) {
            condition = "When" + deciding;
        } else {
            // With mocks, most arguments are only passed on.
            condition =
                    test.found.root.wired > 0 && test.decisions.isEmpty()
                            ? ""
                            : condition(test.found.root, target);
        }
    }

    private static String action(Node call, Target target) {
        Member member = call.operation.member;
        Class<?> owner =
                call.operation.hasReceiver() && member instanceof Method
                        ? call.inputs[0].type().raw
                        : member.getDeclaringClass();
        String name = member instanceof Constructor ? "constructor" : member.getName();
        if (target.type.isAssignableFrom(owner)) {
            return name;
        }
        Member source =
                call.operation.hasReceiver() && !target.owns(owner)
                        ? call.inputs[0].origin().operation.member
                        : null;
        return Spelling.camel(source instanceof Method ? source.getName() : owner.getSimpleName())
                + Spelling.capitalized(name);
    }

    private static String outcome(Chosen test, List<Chosen> suite, Target target) {
        Node root = test.found.root;
        if (test.found.threw) {
            return "Throws" + test.found.exception.getSimpleName();
        }
        if (root.operation.member instanceof Constructor) {
            return "Creates" + root.type().raw.getSimpleName();
        }
        if (test.checks.isEmpty()) {
            return "Succeeds";
        }
        Check first = test.checks.get(0);
        Member command = rarestCommand(test, suite);
        if (command != null) {
            return "Calls" + Spelling.capitalized(command.getName());
        }
        if (first.kind == Check.Kind.CALLED) {
            return (first.calls().times == 0 ? "DoesNotCall" : "Calls")
                    + Spelling.capitalized(first.calls().method.member.getName());
        }
        if (first.startsAt(Check.PRINTED)) {
            return "Prints"
                    + (first.expected.equals("")
                            ? "Nothing"
                            : Traits.words((String) first.expected, 2));
        }
        if (!test.changes.isEmpty() && (first.subject > 0 || first.kind == Check.Kind.SAME)) {
            Check change = test.changes.get(0);
            if (change.getter() == null || change.isSummary()) {
                return "Changes" + subject(root, change);
            }
            String getter = change.getter().getName();
            return "Changes" + Spelling.capitalized(getter.replaceFirst("^(get|is)(?=[A-Z])", ""));
        }
        if (root.type().raw == void.class) {
            return "Keeps" + subject(root, first);
        }
        if (first.kind == Check.Kind.SAME) {
            Node.Slot same = root.slots().get((Integer) first.expected);
            if (first.path.isEmpty() && same.parent.parent == null) {
                return same.isReceiver() ? "ReturnsItself" : "ReturnsItsArgument";
            }
            return "Returns" + Spelling.capitalized(VariableNames.wish(same.node.type().raw));
        }
        boolean isResult =
                first.subject == 0 && first.path.isEmpty() && first.kind == Check.Kind.EQUALS;
        if (isResult && value(first.expected) != null) {
            return "Returns" + value(first.expected);
        }
        if (isResult
                && first.expected instanceof String
                && target.isOwnWord((String) first.expected)) {
            return "Returns"
                    + Traits.words(((String) first.expected).replaceFirst(".*/(?=.)", ""), 3);
        }
        Class<?> type = root.type().raw;
        return "Returns" + (type.isArray() ? "Array" : Spelling.capitalized(type.getSimpleName()));
    }

    /** The last of those that the fewest tests check. Null if the call gave no command. */
    private static Member rarestCommand(Chosen test, List<Chosen> suite) {
        Member rarest = null;
        long fewest = Long.MAX_VALUE;
        for (Member command : test.commands()) {
            long count = suite.stream().filter(it -> it.commands().contains(command)).count();
            if (count <= fewest) {
                rarest = command;
                fewest = count;
            }
        }
        return rarest;
    }

    private static String subject(Node root, Check check) {
        Class<?> type = root.slots().get(check.subject).node.type().raw;
        return Spelling.capitalized(VariableNames.wish(type));
    }

    /** Null for a value that has nothing to it but its type. */
    private static String value(Object value) {
        if (value == null || value instanceof Boolean) {
            return Spelling.capitalized(String.valueOf(value));
        }
        if (value instanceof Enum) {
            return Spelling.pascal(((Enum<?>) value).name());
        }
        if (value instanceof Number) {
            double number = ((Number) value).doubleValue();
            return Double.isNaN(number)
                    ? "NaN"
                    : number == 0 ? "Zero" : number < 0 ? "Negative" : "Positive";
        }
        boolean isEmpty =
                value.equals("")
                        || value.equals(Collections.emptyList())
                        || value.equals(Collections.emptySet())
                        || value.equals(Optional.empty())
                        || value.getClass().isArray() && Array.getLength(value) == 0;
        return isEmpty ? "Empty" : null;
    }

    private static String condition(Node call, Target target) {
        String best = "";
        int bestRank = 0;
        for (Node.Slot slot : call.slots().get(0).children()) {
            String[] ranked =
                    slot.isReceiver() || slot.isAmbient()
                            ? new String[0]
                            : conditions(slot, target);
            for (int rank = bestRank; rank < ranked.length; rank++) {
                if (ranked[rank] != null) {
                    best = ranked[rank];
                    bestRank = rank + 1;
                }
            }
        }
        boolean hasHistory =
                call.operation.hasReceiver()
                        && call.inputs[0].is(Operation.Kind.STEP)
                        && call.inputs[0].operation.member instanceof Method;
        return hasHistory && bestRank < 3
                ? "After" + Spelling.capitalized(call.inputs[0].operation.member.getName())
                : best;
    }

    /** What could be said of an argument, the least telling first. Null for what is untrue. */
    private static String[] conditions(Node.Slot argument, Target target) {
        Node input = argument.node;
        String parameter = target.parameterName(argument);
        String noun = parameter == null ? "" : Spelling.pascal(parameter);
        boolean isEmptyArray = input.is(Operation.Kind.ARRAY) && input.inputs.length == 0;
        String plain = isEmptyArray ? "Empty" : value(input.value);
        boolean isFlag = input.value instanceof Boolean && !noun.isEmpty();
        boolean isConstant = input.is(Operation.Kind.CONSTANT);
        String limit = Spelling.named(input.value);
        return new String[] {
            "Zero".equals(plain) ? "ForZero" + noun : null,
            isFlag ? ((Boolean) input.value ? "With" : "Without") + noun : null,
            "Negative".equals(plain) || "Empty".equals(plain) ? "For" + plain + noun : null,
            isConstant ? "For" + Spelling.pascal(input.operation.member.getName()) : null,
            limit != null ? "For" + Spelling.pascal(limit) : null,
            input.is(Operation.Kind.SAME)
                    ? "ForSameObject"
                    : input.isNull() ? "ForNull" + noun : null
        };
    }
}
