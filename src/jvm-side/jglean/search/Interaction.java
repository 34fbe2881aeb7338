package jglean.search;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Some calls of a mock's method, as a stub or a check names them. */
final class Interaction {
    /** What all the calls had in one place. */
    static final class Argument {
        enum Kind {
            VALUE,
            /** An object of the case. The value is its position. */
            OBJECT,
            NOT_NULL,
            ANY
        }

        final Kind kind;
        final Object value;

        Argument(Kind kind, Object value) {
            this.kind = kind;
            this.value = value;
        }

        /** Runs project code. */
        boolean matches(Object given, Runner.Outcome outcome) {
            switch (kind) {
                case VALUE:
                    return Objects.deepEquals(value, given);
                case OBJECT:
                    return given == outcome.values[(Integer) value];
                default:
                    return kind == Kind.ANY || given != null;
            }
        }
    }

    final Operation method;
    final List<Argument> arguments = new ArrayList<>();
    final int times;

    private Interaction(Operation method, int times) {
        this.method = method;
        this.times = times;
    }

    static Interaction never(Operation method) {
        Interaction none = new Interaction(method, 0);
        for (int i = 1; i < method.inputs.length; i++) {
            none.arguments.add(new Argument(Argument.Kind.ANY, null));
        }
        return none;
    }

    /** Runs project code. */
    static Interaction of(List<Mock.Call> calls, Runner.Outcome outcome, Target target) {
        Mock.Call first = calls.get(0);
        Interaction all = new Interaction(first.method, calls.size());
        for (Object given : first.arguments) {
            all.arguments.add(argument(given, all.typeOf(all.arguments.size()), outcome, target));
        }
        return all.widened(calls, outcome);
    }

    private static Argument argument(
            Object given, JavaType type, Runner.Outcome outcome, Target target) {
        boolean isPlain =
                Values.isSpellable(given, target)
                        && !(given instanceof String && Values.holdsDump((String) given));
        if (isPlain) {
            return new Argument(Argument.Kind.VALUE, given);
        }
        int position = outcome.positionOf(given);
        if (position > 0) {
            return new Argument(Argument.Kind.OBJECT, position);
        }
        Object copy =
                type.raw.isInterface() || type.raw.isArray()
                        ? Values.copy(type, given, target)
                        : Check.FAILED;
        return copy == Check.FAILED
                ? new Argument(Argument.Kind.NOT_NULL, null)
                : new Argument(Argument.Kind.VALUE, copy);
    }

    /** After the call, a test can name what it has returned. */
    void nameResult(Mock.Call call, Runner.Outcome outcome) {
        for (int i = 0; i < arguments.size(); i++) {
            if (arguments.get(i).kind == Argument.Kind.NOT_NULL
                    && call.arguments.get(i) == outcome.values[0]
                    && typeOf(i).accepts(outcome.root.type())) {
                arguments.set(i, new Argument(Argument.Kind.OBJECT, 0));
            }
        }
    }

    /** Runs project code. Gives one that also matches these calls. */
    Interaction widened(List<Mock.Call> calls, Runner.Outcome outcome) {
        Interaction wider = new Interaction(method, times);
        wider.arguments.addAll(arguments);
        for (Mock.Call call : calls) {
            for (int i = 0; i < Math.min(arguments.size(), call.arguments.size()); i++) {
                Argument old = wider.arguments.get(i);
                Object given = call.arguments.get(i);
                if (!old.matches(given, outcome)) {
                    boolean hasNull = given == null || old.matches(null, outcome);
                    wider.arguments.set(
                            i,
                            new Argument(
                                    hasNull ? Argument.Kind.ANY : Argument.Kind.NOT_NULL, null));
                }
            }
        }
        return wider;
    }

    /** The same calls, of another method and with other values. */
    Interaction with(Operation other, UnaryOperator<Object> values) {
        Interaction same = new Interaction(other, times);
        for (Argument argument : arguments) {
            same.arguments.add(new Argument(argument.kind, values.apply(argument.value)));
        }
        return same;
    }

    JavaType typeOf(int index) {
        int last = method.inputs.length - 1;
        boolean isSpread = ((Method) method.member).isVarArgs() && index + 1 >= last && times > 0;
        return isSpread ? method.inputs[last].arguments[0] : method.inputs[index + 1];
    }

    /** Runs project code. */
    boolean holds(Mock mock, Runner.Outcome outcome) {
        int count = 0;
        for (Mock.Call call : mock.calls) {
            boolean matches =
                    call.method.member.equals(method.member)
                            && (times == 0 || call.arguments.size() == arguments.size());
            for (int i = 0; matches && times > 0 && i < arguments.size(); i++) {
                matches = arguments.get(i).matches(call.arguments.get(i), outcome);
            }
            count += matches ? 1 : 0;
        }
        return count == times;
    }

    /** The positions of the objects that it names. */
    List<Integer> objects() {
        List<Integer> positions = new ArrayList<>();
        for (Argument argument : arguments) {
            if (argument.kind == Argument.Kind.OBJECT) {
                positions.add((Integer) argument.value);
            }
        }
        return positions;
    }
}
