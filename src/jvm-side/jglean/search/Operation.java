package jglean.search;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;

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
        /**
         * Implements an interface by a proxy. The methods in {@link #answered} return the inputs.
         */
        STUB,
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

    /** For each input of a stub, the name of the method that returns it. */
    String[] answered;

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

    boolean isFunction() {
        return kind.compareTo(Kind.STAND_IN) >= 0;
    }

    Operation asStep() {
        return new Operation(Kind.STEP, member, inputs[0], inputs);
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
