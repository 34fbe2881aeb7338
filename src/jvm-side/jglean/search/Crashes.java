package jglean.search;

import jglean.runtime.Accidents;
import jglean.runtime.Asker;
import jglean.runtime.Pipe;

import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.InputMismatchException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** An exception that nobody meant is no behaviour to pin. On valid input it is a finding. */
final class Crashes {
    private static final List<Class<?>> ACCIDENTS =
            Arrays.asList(
                    ArithmeticException.class,
                    ArrayIndexOutOfBoundsException.class,
                    ArrayStoreException.class,
                    ClassCastException.class,
                    IndexOutOfBoundsException.class,
                    InputMismatchException.class,
                    NegativeArraySizeException.class,
                    NoSuchElementException.class,
                    NullPointerException.class,
                    StringIndexOutOfBoundsException.class);

    private static final Pattern CHECKER =
            Pattern.compile(
                    ".*(Assert|Check|Precondition|Requirement|Validat|Verify|Exception|Error)\\w*");

    /** Where and how a call has crashed. */
    static final class Crash {
        final StackTraceElement frame;
        final Throwable thrown;

        Crash(StackTraceElement frame, Throwable thrown) {
            this.frame = frame;
            this.thrown = thrown;
        }

        String key() {
            return 100_000 + frame.getLineNumber() + thrown.getClass().getName();
        }
    }

    private final Map<String, Case> findings = new TreeMap<>();

    /** For each member, how its calls have crashed. Null once one has not. */
    private final Map<Member, Class<?>> crashed = new LinkedHashMap<>();

    /** It reads the probes, so it must follow the run at once. */
    static boolean isAccident(Throwable thrown, Node root) {
        Class<?> type = thrown.getClass();
        if (root.wired > 0 && isRefusalOfLibrary(thrown)) {
            return true;
        }
        // A mock's answer may be a list that cannot be changed.
        boolean isOfAnswer = type == UnsupportedOperationException.class && root.mocks > 0;
        if (!ACCIDENTS.contains(type) && !isOfAnswer || type.getName().equals(Accidents.made)) {
            return false;
        }
        return !isPromised(thrown, root) && !isChecked(thrown, root);
    }

    /**
     * What a library makes of our values says nothing of a service, unless that asked for a check.
     */
    private static boolean isRefusalOfLibrary(Throwable thrown) {
        String called = null;
        for (StackTraceElement frame :
                Loader.isOwn(thrown.getClass())
                        ? new StackTraceElement[0]
                        : thrown.getStackTrace()) {
            Asker owner = Asker.of(frame.getClassName());
            if (owner == Asker.PROJECT) {
                break;
            }
            called = owner == Asker.LIBRARY ? frame.getClassName() : called;
        }
        return called != null && !CHECKER.matcher(called).matches();
    }

    private static boolean isPromised(Throwable thrown, Node root) {
        Member member = root.operation.member;
        if (member instanceof Executable
                && Arrays.stream(((Executable) member).getExceptionTypes())
                        .anyMatch(
                                it ->
                                        RuntimeException.class.isAssignableFrom(it)
                                                && it.isInstance(thrown))) {
            return true;
        }
        Class<?> owner = root.operation.hasReceiver() ? root.inputs[0].type().raw : Object.class;
        boolean isCollection =
                Collection.class.isAssignableFrom(owner) || Iterator.class.isAssignableFrom(owner);
        return isCollection
                && (thrown.getClass() == IndexOutOfBoundsException.class
                        || thrown instanceof NoSuchElementException);
    }

    /**
     * Whether the code has asked the JDK to check something. javac does so too, with no message.
     */
    private static boolean isChecked(Throwable thrown, Node root) {
        String called = "";
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (Asker.of(frame.getClassName()) != Asker.JDK) {
                break;
            }
            called = frame.getClassName() + "." + frame.getMethodName();
        }
        if (called.equals("java.util.Objects.requireNonNull")) {
            return thrown.getMessage() != null || root.nulls > 0 && root.mocks == 0;
        }
        return called.startsWith("java.util.Objects.check") || called.endsWith("Exact");
    }

    /** Null if the case itself is to blame, or the accident is another class's. */
    static Crash finding(Runner.Outcome outcome, Target target) {
        Node root = outcome.root;
        Throwable thrown = outcome.thrown;
        if (root.nulls > 0
                || !Modifier.isPublic(root.operation.member.getModifiers())
                || !isPlausible(root)) {
            return null;
        }
        boolean isPrograms =
                thrown instanceof ArithmeticException
                        || thrown.getClass() == NoSuchElementException.class;
        if (thrown instanceof NullPointerException) {
            isPrograms = Accidents.isProgramsNull && !hasMockedTable(outcome);
        } else if (thrown instanceof IndexOutOfBoundsException) {
            // An index from the caller is the caller's to get right.
            isPrograms = Arrays.stream(root.inputs).noneMatch(it -> it.value instanceof Integer);
        }
        for (StackTraceElement frame :
                isPrograms ? thrown.getStackTrace() : new StackTraceElement[0]) {
            String name = frame.getClassName();
            if (name.equals("java.util.Scanner") || Asker.of(name) != Asker.JDK) {
                return target.owns(name) ? new Crash(frame, thrown) : null;
            }
        }
        return null;
    }

    /** A real collaborator would have brought the entry. */
    private static boolean hasMockedTable(Runner.Outcome outcome) {
        return outcome.mocks.values().stream()
                .flatMap(mock -> mock.calls.stream())
                .map(call -> call.method.result.raw)
                .anyMatch(
                        it ->
                                Map.class.isAssignableFrom(it)
                                        || Iterable.class.isAssignableFrom(it));
    }

    private static boolean isPlausible(Node root) {
        for (Node.Slot slot : root.slots()) {
            if (slot.node.value instanceof Number) {
                double number = ((Number) slot.node.value).doubleValue();
                if (!(number >= 0 && number <= 1_000_000)) {
                    return false;
                }
            }
        }
        return true;
    }

    void note(Case found) {
        Member member = found.root.operation.member;
        if (!found.isCrash) {
            crashed.put(member, null);
        } else if (!crashed.containsKey(member)) {
            crashed.put(member, found.exception);
        }
        if (found.finding != null) {
            findings.merge(
                    found.finding.key(),
                    found,
                    (old, fresh) -> fresh.cost < old.cost ? fresh : old);
        }
    }

    void report(Judge judge, Shrinker shrinker, TestWriter writer) {
        crashed.values().removeIf(Objects::isNull);
        crashed.forEach(
                (member, exception) ->
                        Pipe.tell(
                                "crashed",
                                member.getDeclaringClass().getName(),
                                member.getName(),
                                exception.getSimpleName()));
        for (Map.Entry<String, Case> each : findings.entrySet()) {
            Shrinker.Purpose crashes =
                    it -> it.finding != null && it.finding.key().equals(each.getKey());
            Case smallest = shrinker.shrink(each.getValue(), crashes);
            Setting.LATER.apply();
            Case again = judge.run(smallest.root);
            Setting.USUAL.apply();
            if (again != null && crashes.isServedBy(again)) {
                Crash crash = smallest.finding;
                String message = crash.thrown.getMessage();
                Pipe.tell(
                        "finding",
                        crash.frame.getClassName(),
                        Math.max(0, crash.frame.getLineNumber()),
                        crash.thrown.getClass().getName(),
                        writer.statements(judge.describe(smallest)),
                        message == null ? "" : message);
            }
        }
    }
}
