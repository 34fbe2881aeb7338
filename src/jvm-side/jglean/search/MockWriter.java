package jglean.search;

import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes the mocks of one test: with Mockito, or else with the helper `stub`. */
final class MockWriter {
    private static final String MOCKITO = "org.mockito.Mockito";
    private static final String MATCHERS = "org.mockito.ArgumentMatchers";

    /** The types that have a matcher such as `anyList`. */
    private static final List<Class<?>> NAMED =
            Arrays.asList(String.class, List.class, Set.class, Map.class, Collection.class);

    private final Statements statements;
    private final Spelling spelling;
    private final Catalog catalog;
    private final Chosen test;

    /** Stubs wait for the last call, so that they can name all objects of the test. */
    private final List<Runnable> waiting = new ArrayList<>();

    /** `test` may be null without Mockito. */
    MockWriter(Statements statements, Spelling spelling, Catalog catalog, Chosen test) {
        this.statements = statements;
        this.spelling = spelling;
        this.catalog = catalog;
        this.test = test;
    }

    private static Code call(String owner, String name, Code... arguments) {
        return Code.of(Code.imported(owner, name), Code.arguments(Arrays.asList(arguments)));
    }

    /** The expression that makes a stub, with all its answers. */
    Code stub(Node.Slot slot) {
        List<Code> arguments = new ArrayList<>();
        arguments.add(spelling.literal(slot.node.type().raw));
        List<Code> answers = answers(slot);
        for (Operation method : new LinkedHashSet<>(Arrays.asList(slot.node.operation.answered))) {
            for (int i = 0; i < answers.size(); i++) {
                if (slot.node.operation.answered[i] == method) {
                    arguments.add(spelling.literal(method.member.getName()));
                    arguments.add(answers.get(i));
                }
            }
        }
        return Code.of("stub", Code.arguments(arguments), Code.Fact.USES_STUB);
    }

    Code making(JavaType type) {
        return call(MOCKITO, "mock", spelling.literal(type.raw));
    }

    private List<Code> answers(Node.Slot mock) {
        List<Code> answers = new ArrayList<>();
        for (Node.Slot answer : mock.children()) {
            if (answer.node.is(Operation.Kind.ECHO)) {
                answers.add(call("org.mockito.AdditionalAnswers", "returnsFirstArg"));
            } else if (answer.node.is(Operation.Kind.SELF)) {
                answers.add(statements.variables.get(mock.position));
            } else {
                answers.add(
                        statements.input(
                                answer.node.is(Operation.Kind.RAISE)
                                        ? answer.children().get(0)
                                        : answer));
            }
        }
        return answers;
    }

    void addStubs(Node.Slot slot, Code mock) {
        List<Code> answers = answers(slot);
        for (Interaction calls : test.stubs.get(slot.position)) {
            Runnable stub = () -> statements.lines.add(stubbing(slot.node, mock, calls, answers));
            if (test.earlyMocks.contains(slot.position)) {
                stub.run();
            } else {
                waiting.add(stub);
            }
        }
    }

    void addWaitingStubs() {
        waiting.forEach(Runnable::run);
        waiting.clear();
    }

    /** `when` takes neither a void method, nor a value for a type with a wildcard. */
    private Code stubbing(Node node, Code mock, Interaction calls, List<Code> answers) {
        Operation method = calls.method;
        boolean comesLast =
                statements.isExplicit
                        || method.result.raw == void.class
                        || method.result.hasWildcard();
        Code chain = Code.NONE;
        for (int i = 0; i < answers.size(); i++) {
            if (node.operation.answered[i] == method) {
                String verb =
                        node.inputs[i].is(Operation.Kind.RAISE)
                                ? "Throw"
                                : node.inputs[i].is(Operation.Kind.ECHO) ? "Answer" : "Return";
                Code head =
                        comesLast && chain.isEmpty()
                                ? Code.imported(MOCKITO, "do" + verb)
                                : Code.of(comesLast ? ".do" : ".then", verb);
                chain = Code.of(chain, head, "(", answers.get(i), ")");
            }
        }
        Code called = called(calls, new Code[calls.arguments.size()]);
        if (comesLast) {
            return Code.of(chain, ".when(", mock, ")", called, ";");
        }
        return Code.of(call(MOCKITO, "when", Code.of(mock, called)), chain, ";");
    }

    /** `captors` has one for each argument that is looked into, and else null. */
    Code verification(Code mock, Interaction calls, Code[] captors) {
        Code mode =
                calls.times == 0
                        ? call(MOCKITO, "never")
                        : call(MOCKITO, "times", Code.of(calls.times));
        Code verify =
                calls.times == 1
                        ? call(MOCKITO, "verify", mock)
                        : call(MOCKITO, "verify", mock, mode);
        return Code.of(verify, called(calls, captors), ";", Code.Fact.ASSERTS);
    }

    /** Declares one, and gives its name. */
    Code captor(JavaType type, List<Draft.Line> lines) {
        Code captor = spelling.name("org.mockito.ArgumentCaptor");
        Code name = statements.newName(VariableNames.wish(type.raw) + "Captor");
        JavaType boxed = type.raw.isPrimitive() ? JavaType.of(JavaType.box(type.raw)) : type;
        if (type.isGeneric()) {
            statements.warnings.add("unchecked");
        }
        lines.add(
                new Draft.Line(
                        Code.of(
                                captor,
                                "<",
                                spelling.name(boxed),
                                "> ",
                                name,
                                " = ",
                                captor,
                                ".forClass(",
                                spelling.literal(boxed.raw),
                                ");")));
        return name;
    }

    /** Such as `.find(eq(7L), any())`. One matcher makes all arguments need one. */
    private Code called(Interaction calls, Code[] captors) {
        Method method = (Method) calls.method.member;
        statements.noteThrows(method);
        // Before Java 8 a parameter gives a matcher no type.
        boolean needsTypes = isOverloaded(calls.method) || spelling.level < 8;
        List<Code> plain = new ArrayList<>();
        for (Interaction.Argument argument : calls.arguments) {
            boolean isSpelled =
                    argument.kind == Interaction.Argument.Kind.VALUE
                            && (argument.value != null || !needsTypes);
            plain.add(
                    isSpelled
                            ? spelling.literal(argument.value)
                            : argument.kind == Interaction.Argument.Kind.OBJECT
                                    ? statements.variables.get(argument.value)
                                    : null);
        }
        if (!plain.contains(null)) {
            return Code.of(".", method.getName(), Code.arguments(plain));
        }
        List<Code> matchers = new ArrayList<>();
        for (int i = 0; i < plain.size(); i++) {
            Interaction.Argument argument = calls.arguments.get(i);
            if (captors[i] != null) {
                matchers.add(Code.of(captors[i], ".capture()"));
            } else if (argument.kind == Interaction.Argument.Kind.VALUE && argument.value == null) {
                Code cast =
                        needsTypes ? Code.of("(", spelling.name(calls.typeOf(i)), ") ") : Code.NONE;
                matchers.add(Code.of(cast, call(MATCHERS, "isNull")));
            } else if (plain.get(i) != null) {
                matchers.add(call(MATCHERS, "eq", plain.get(i)));
            } else {
                matchers.add(
                        any(
                                calls.typeOf(i),
                                argument.kind == Interaction.Argument.Kind.ANY,
                                needsTypes));
            }
        }
        return Code.of(".", method.getName(), Code.arguments(matchers));
    }

    private Code any(JavaType type, boolean mayBeNull, boolean needsTypes) {
        if (type.raw.isPrimitive()
                || NAMED.contains(type.raw)
                        && !mayBeNull
                        && (spelling.level >= 8 || !type.isGeneric())) {
            return call(MATCHERS, "any" + Spelling.capitalized(type.raw.getSimpleName()));
        }
        if (!needsTypes && (mayBeNull || type.isGeneric() || type.raw == Object.class)) {
            return call(MATCHERS, "any");
        }
        return call(MATCHERS, mayBeNull ? "nullable" : "any", spelling.literal(type.raw));
    }

    private boolean isOverloaded(Operation method) {
        Member own = method.member;
        for (Operation other : catalog.members.of(method.inputs[0])) {
            boolean mayFit =
                    other.inputs.length == method.inputs.length
                            || other.member instanceof Method
                                    && ((Method) other.member).isVarArgs();
            if (mayFit
                    && !other.member.equals(own)
                    && other.member.getName().equals(own.getName())) {
                return true;
            }
        }
        return false;
    }
}
