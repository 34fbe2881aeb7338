package jglean.search;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Collections;

/** Names a test for what it does: `parse` + `ThrowsParseException` + `ForEmptyText`. */
final class TestName {
    final String action;
    final String outcome;

    /** What stands out among the inputs. May be empty. */
    final String condition;

    TestName(Chosen test, Target target) {
        action = action(test.found.root, target);
        outcome = outcome(test);
        condition = condition(test.found.root, target);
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

    private static String outcome(Chosen test) {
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
        if (!test.changes.isEmpty() && (first.subject > 0 || first.kind == Check.Kind.SAME)) {
            Check change = test.changes.get(0);
            boolean isProperty = change.getter() != null && !change.isSummary();
            return "Changes"
                    + Spelling.capitalized(
                            isProperty
                                    ? change.getter()
                                            .getName()
                                            .replaceFirst("^(get|is)(?=[A-Z])", "")
                                    : VariableNames.wish(
                                            root.slots().get(change.subject).node.type().raw));
        }
        if (root.type().raw == void.class) {
            return "Keeps"
                    + Spelling.capitalized(
                            VariableNames.wish(root.slots().get(first.subject).node.type().raw));
        }
        if (first.kind == Check.Kind.SAME) {
            return root.operation.hasReceiver() && first.expected.equals(1)
                    ? "ReturnsItself"
                    : "ReturnsItsArgument";
        }
        String plain =
                first.subject == 0 && first.path.isEmpty() && first.kind == Check.Kind.EQUALS
                        ? value(first.expected)
                        : null;
        return "Returns"
                + (plain != null
                        ? plain
                        : root.type().raw.isArray()
                                ? "Array"
                                : Spelling.capitalized(root.type().raw.getSimpleName()));
    }

    /** Null for a value that has nothing to it but its type. */
    private static String value(Object value) {
        if (value == null || value instanceof Boolean) {
            return Spelling.capitalized(String.valueOf(value));
        }
        if (value instanceof Enum) {
            return Spelling.capitalized(Spelling.camel(((Enum<?>) value).name()));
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
                        || value.getClass().isArray() && Array.getLength(value) == 0;
        return isEmpty ? "Empty" : null;
    }

    private static String condition(Node call, Target target) {
        int first = call.operation.hasReceiver() ? 1 : 0;
        String best = "";
        int bestRank = 0;
        for (int i = first; i < call.inputs.length; i++) {
            Node input = call.inputs[i];
            String parameter = target.parameterName((Executable) call.operation.member, i - first);
            String noun = parameter != null ? Spelling.capitalized(Spelling.camel(parameter)) : "";
            String plain =
                    input.is(Operation.Kind.LITERAL)
                            ? value(input.value)
                            : input.is(Operation.Kind.ARRAY) && input.inputs.length == 0
                                    ? "Empty"
                                    : null;
            String limit = Spelling.named(input.value);
            String[] ranked = {
                "Zero".equals(plain) ? "ForZero" + noun : null,
                input.value instanceof Boolean && !noun.isEmpty()
                        ? ((Boolean) input.value ? "With" : "Without") + noun
                        : null,
                "Negative".equals(plain) || "Empty".equals(plain) ? "For" + plain + noun : null,
                input.is(Operation.Kind.CONSTANT)
                        ? "For"
                                + Spelling.capitalized(
                                        Spelling.camel(input.operation.member.getName()))
                        : null,
                limit != null
                        ? "For"
                                + (limit.equals("NaN")
                                        ? limit
                                        : Spelling.capitalized(Spelling.camel(limit)))
                        : null,
                input.is(Operation.Kind.SAME)
                        ? "ForSameObject"
                        : input.isNull() ? "ForNull" + noun : null
            };
            for (int rank = bestRank; rank < ranked.length; rank++) {
                if (ranked[rank] != null) {
                    best = ranked[rank];
                    bestRank = rank + 1;
                }
            }
        }
        boolean hasHistory =
                first == 1
                        && call.inputs[0].is(Operation.Kind.STEP)
                        && call.inputs[0].operation.member instanceof Method;
        return hasHistory && bestRank < 3
                ? "After" + Spelling.capitalized(call.inputs[0].operation.member.getName())
                : best;
    }
}
