package jglean.search;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;

/** A way to get a value from other values, with all type variables replaced. */
final class Operation {
    enum Kind {
        LITERAL,
        /** The first input of the enclosing call, passed again. */
        SAME,
        ARRAY,
        CONSTANT,
        /** A constructor or a method. A receiver is the first input. */
        CALL,
        /** Calls a method or sets a field of the first input, and gives that input. */
        STEP,
        /** Makes the class under test with its collaborators. See {@link Wiring}. */
        WIRED,
        /** A mock or a stub. The methods in {@link #answered} return the inputs. */
        MOCK,
        /** A mock's answer that throws its input. */
        RAISE,
        /** A mock's answer that returns the first argument. */
        ECHO,
        /** A mock's answer that returns the mock, as the steps of a query do. */
        SELF,
        /**
         * Completes an abstract class. The results of its methods follow the constructor's
         * arguments.
         */
        SUBCLASS,
        /** Implements an interface. Each method that returns something returns an input. */
        STAND_IN,
        /** A function that returns its first argument. */
        IDENTITY,
        /** A predicate that holds for its one input. */
        EQUALS,
        /** A function that throws. */
        THROWS
    }

    final Kind kind;
    final Member member;
    final JavaType[] inputs;
    final JavaType result;

    /** For each input of a JDK member, values that it is known to take. May be null. */
    Object[][] samples;

    /** For each input of a mock, the method that returns it. For a subclass, its methods. */
    Operation[] answered;

    /** How many of the inputs the member itself takes, with its receiver. */
    int arity;

    /** What the other inputs of a call are for. Only those of a case's last call are used. */
    Ambient[] ambient = {};

    /** For a step such as `getPets().add(pet)`: the getter that gives its receiver. */
    Method through;

    /** Of {@link Kind#WIRED}. */
    Wiring wiring;

    /** What it adds to the usual cost of a node. */
    int cost;

    /**
     * What a call costs in {@link Runner#work}, for the JDK's slow members, which have no probes.
     */
    int work;

    /** A step with more than one is a loop. Each turn adds its number to the literal arguments. */
    int turns = 1;

    /** How often the search has built this, and how often that worked. */
    int tries;

    int successes;

    Operation(Kind kind, Member member, JavaType result, JavaType... inputs) {
        this.kind = kind;
        this.member = member;
        this.inputs = inputs;
        this.result = result;
        arity = inputs.length;
    }

    JavaType input(int index) {
        return inputs[kind == Kind.ARRAY ? 0 : index];
    }

    /** The receiver of an inner class's constructor is its outer object. */
    boolean hasReceiver() {
        return member instanceof Constructor
                ? Members.isInner(member.getDeclaringClass())
                : member != null && !Modifier.isStatic(member.getModifiers());
    }

    /** Whether it is an answer of a mock that is no value. */
    boolean isReaction() {
        return kind == Kind.RAISE || kind == Kind.ECHO || kind == Kind.SELF;
    }

    boolean isFunction() {
        return kind.compareTo(Kind.STAND_IN) >= 0;
    }

    Operation asStep() {
        Operation step = new Operation(Kind.STEP, member, inputs[0], inputs);
        step.arity = arity;
        step.ambient = ambient;
        step.through = through;
        return step;
    }

    Operation with(Ambient[] added, Loader loader) {
        if (added.length == 0) {
            return this;
        }
        JavaType[] all = Arrays.copyOf(inputs, arity + added.length);
        for (int i = 0; i < added.length; i++) {
            all[arity + i] = JavaType.of(added[i].type(loader));
        }
        Operation longer = new Operation(kind, member, result, all);
        longer.arity = arity;
        longer.ambient = added;
        return longer;
    }

    /** A mock like this one, which answers other methods. */
    Operation answering(List<Operation> methods) {
        Operation mock =
                new Operation(
                        kind,
                        null,
                        result,
                        methods.stream().map(it -> it.result).toArray(JavaType[]::new));
        mock.answered = methods.toArray(new Operation[0]);
        mock.cost = cost;
        return mock;
    }

    boolean isAmbient(int index) {
        return ambient.length > 0 && index >= arity;
    }

    Operation repeated(int times) {
        Operation loop = asStep();
        loop.turns = times;
        return loop;
    }

    /** The name and the parameter types, with tabs between them. */
    String signature() {
        StringBuilder signature =
                new StringBuilder(member instanceof Constructor ? "<init>" : member.getName());
        for (Class<?> type :
                member instanceof Executable
                        ? ((Executable) member).getParameterTypes()
                        : new Class<?>[0]) {
            signature.append('\t').append(type.getName());
        }
        return signature.toString();
    }
}
