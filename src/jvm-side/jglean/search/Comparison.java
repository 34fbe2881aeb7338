package jglean.search;

import jglean.runtime.Guard;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Holds the two runs of a case against each other. Today's run differs if it fails a check that a
 * test could make of the old one. So private structure is never compared.
 */
final class Comparison {
    private static final int MAX_SHOWN = 200;

    private final Judge judge;
    private final Twin twin;
    private final Catalog catalog;
    private final Observer observer;
    private final Spelling spelling;

    Comparison(Judge judge, Catalog catalog, Twin twin) {
        this.judge = judge;
        this.catalog = catalog;
        this.twin = twin;
        observer = new Observer(judge.runner, catalog);
        spelling = Spelling.of(catalog.target);
    }

    /** Null unless a case differs, in the same way at another time and place. */
    Difference steady(Case found) {
        Difference first = of(found, judge.runner.run(found.root));
        if (first == null || !holdsByItself(first)) {
            return null;
        }
        Setting.LATER.apply();
        Difference second = of(found, judge.runner.run(found.root));
        Setting.USUAL.apply();
        return first.saysTheSameAs(second) ? first : null;
    }

    /** An earlier look, as at an iterator, may have changed what this one sees. */
    private boolean holdsByItself(Difference difference) {
        Runner.Outcome again = judge.runner.run(difference.found.root);
        return difference.checks.stream().allMatch(it -> judge.holds(it, again));
    }

    /** Null if the two runs do not differ, or cannot be compared. */
    Difference of(Case found, Runner.Outcome old) {
        Runner.Outcome today = old.twin;
        if (!old.isUsable || today == null || !hasAnswered(today) || asksAnew(old, today)) {
            return null;
        }
        if (old.thrown != null) {
            return ofThrown(found, old, today);
        }
        List<Check> checks = observer.observe(old);
        if (today.thrown == null) {
            return ofChecks(found, checks, today);
        }
        boolean isPlain = !checks.isEmpty() && checks.get(0).isOfResult() && isWhole(checks.get(0));
        String before = isPlain ? spelled(checks.get(0).expected) : ending(old);
        Difference thrown = new Difference(found, Difference.Kind.EXCEPTION, before, ending(today));
        if (isPlain) {
            thrown.checks.add(checks.get(0));
        }
        return thrown;
    }

    private static boolean isWhole(Check check) {
        return check.kind == Check.Kind.EQUALS && check.path.isEmpty();
    }

    /** An input that throws today is a case by itself. */
    private static boolean hasAnswered(Runner.Outcome today) {
        boolean overflows =
                today.stopped == Guard.Reason.STEPS && today.thrown instanceof StackOverflowError;
        return today.isUsable || overflows && today.failed == today.root;
    }

    /** The case has no answer for a new question to a mock, so what follows from that is ours. */
    private boolean asksAnew(Runner.Outcome old, Runner.Outcome today) {
        for (Map.Entry<Integer, Mock> each : today.mocks.entrySet()) {
            Mock earlier = old.mocks.get(each.getKey());
            for (Mock.Call call : each.getValue().calls) {
                String signature = call.method.signature();
                if (call.method.result.raw != void.class
                        && !catalog.collaborators.isCommand(call.method)
                        && earlier.calls.stream()
                                .noneMatch(it -> it.method.signature().equals(signature))) {
                    return true;
                }
            }
        }
        return false;
    }

    private Difference ofThrown(Case found, Runner.Outcome old, Runner.Outcome today) {
        if (today.thrown == null) {
            return new Difference(found, Difference.Kind.EXCEPTION, ending(old), ending(today));
        }
        String name = found.exception.getName();
        List<Class<?>> classes = Members.hierarchy(today.thrown.getClass());
        if (classes.stream().noneMatch(it -> it.getName().equals(name))) {
            return new Difference(found, Difference.Kind.INVALID_INPUT, ending(old), ending(today));
        }
        // The JVM words an accident after the names of locals.
        return old.isCrash || today.isCrash ? null : ofChecks(found, observer.observe(old), today);
    }

    /** Not all that was seen of the old run holds when it is asked again, as of a used iterator. */
    private Difference ofChecks(Case found, List<Check> checks, Runner.Outcome today) {
        if (firstFailing(found, checks, today) == null) {
            return null;
        }
        Runner.Outcome again = judge.runner.run(found.root);
        checks.removeIf(it -> !judge.holds(it, again));
        return firstFailing(found, checks, again.twin);
    }

    private Difference firstFailing(Case found, List<Check> checks, Runner.Outcome today) {
        Check calls = null;
        for (Check check : checks) {
            calls = check.kind == Check.Kind.CALLED ? check : calls;
            String after =
                    isBehaviour(check)
                            ? (String) twin.runner.guarded(() -> instead(check, today), null)
                            : null;
            if (after == null || after.equals(expectation(check))) {
                continue;
            }
            boolean isMessage = check.startsAt(Check.MESSAGE);
            String lead = isMessage ? ending(today) + ": " : lead(check);
            Difference difference =
                    new Difference(
                            found,
                            isMessage ? Difference.Kind.MESSAGE : Difference.Kind.RESULT,
                            lead + expectation(check),
                            lead + after);
            if (check.captured() != null) {
                difference.checks.add(calls);
            }
            difference.checks.add(check);
            return difference;
        }
        return null;
    }

    /** Identity is none, nor are a query to a collaborator and a list of an object's fields. */
    private static boolean isBehaviour(Check check) {
        if (check.kind == Check.Kind.SAME) {
            return false;
        }
        boolean isOfMock = check.kind == Check.Kind.CALLED || check.captured() != null;
        Operation last = check.lastGetter();
        boolean isText = last != null && last.member.getName().equals("toString");
        return !(check.isLastResort && (isOfMock || isText));
    }

    /** Runs project code. What today's run has in the place of a check. Null if that holds. */
    private String instead(Check old, Runner.Outcome today) throws ReflectiveOperationException {
        Check check = twin.check(old);
        if (check.kind == Check.Kind.CALLED) {
            Mock mock = today.mocks.get(check.subject);
            List<Mock.Call> calls = mock.callsOf(check.calls().method);
            if (check.holds(today)) {
                return null;
            }
            return words(
                    calls.isEmpty()
                            ? Interaction.never(check.calls().method)
                            : Interaction.of(calls, today, twin.target));
        }
        Object actual = check.actual(today);
        return check.holdsFor(actual, today) ? null : shown(check.type, actual);
    }

    private String expectation(Check check) {
        switch (check.kind) {
            case CALLED:
                return words(check.calls());
            case NOT_NULL:
                return "an object";
            case STARTS_WITH:
                return spelled(check.expected) + "...";
            default:
                return spelled(check.expected);
        }
    }

    /** For a value that is not that of the call's own expression. */
    private static String lead(Check check) {
        if (check.captured() == null) {
            return check.startsAt(Check.PRINTED) ? "prints " : "";
        }
        String method = check.captured().method.member.getName();
        Operation getter = check.lastGetter();
        String part =
                getter == null ? "that holds " : "whose " + getter.member.getName() + "() is ";
        return "calls " + method + " with an object " + part;
    }

    private String ending(Runner.Outcome outcome) {
        if (outcome.thrown != null) {
            Class<?> type = catalog.target.visible(JavaType.of(outcome.thrown.getClass())).raw;
            return "throws " + type.getSimpleName();
        }
        Object value = outcome.values[0];
        if (outcome.root.type().raw == void.class) {
            return "returns normally";
        }
        Runner runner = outcome.twin == null ? twin.runner : judge.runner;
        return (String) runner.guarded(() -> shown(outcome.root.type(), value), "an object");
    }

    private String words(Interaction calls) {
        String name = calls.method.member.getName();
        if (calls.times == 0) {
            return "does not call " + name;
        }
        List<String> arguments = new ArrayList<>();
        for (Interaction.Argument argument : calls.arguments) {
            boolean isValue = argument.kind == Interaction.Argument.Kind.VALUE;
            arguments.add(isValue ? spelled(argument.value) : "...");
        }
        String times = calls.times == 1 ? "" : " " + calls.times + " times";
        return "calls " + name + "(" + String.join(", ", arguments) + ")" + times;
    }

    /** Runs project code. */
    private String shown(JavaType type, Object value) {
        if (value instanceof String && !Values.isOfThisRun((String) value)) {
            String text = (String) value;
            return text.length() > MAX_SHOWN
                    ? spelled(text.substring(0, MAX_SHOWN)) + "..."
                    : spelled(text);
        }
        if (Values.isSpellable(value, twin.target)) {
            return spelled(value);
        }
        Object copy = Values.copy(type, value, twin.target);
        return copy == Check.FAILED ? "an object" : spelled(copy);
    }

    private String spelled(Object value) {
        return spelling.literal(value).text;
    }
}
