package jglean.search;

import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes chosen cases as tests. */
final class TestWriter {
    final Framework framework;
    final Spelling spelling;
    final MockFields fields;

    private final Catalog catalog;
    private final Asserter asserter;
    private final int width;

    // The rest belongs to the test that is being written.
    private Statements statements;
    private List<Draft.Line> assertions;
    private final Map<Check.Captured, Code> captured = new HashMap<>();

    TestWriter(Job job, Catalog catalog, List<Chosen> suite) {
        this.catalog = catalog;
        framework = Framework.valueOf(job.text("framework"));
        spelling = Spelling.of(catalog.target, framework.annotation);
        asserter = new Asserter(framework, spelling, job.is("assertj"));
        fields = new MockFields(catalog, framework, spelling, suite);
        width = (int) job.number("width");
    }

    Draft write(Chosen test) {
        Draft draft = write(test, false, false);
        if (draft.lines.stream()
                .anyMatch(
                        line -> line.code.text.length() > width && line.code.lines().length == 1)) {
            draft = write(test, false, true);
        }
        draft.explicit = write(test, true, true);
        return draft;
    }

    /** The call and all that it needs, with no assertion. */
    String statements(Chosen test) {
        Statements plain =
                new Statements(spelling, catalog, false, test.objectsInStubs(), test, fields);
        plain.lines.add(Code.of(plain.writeBare(test.found.root), ";"));
        return Code.join("\n", plain.lines).text;
    }

    /**
     * The statements of a test of one check, each with a line end, and the expression that it
     * checks.
     */
    List<String> expression(Chosen test) {
        statements = new Statements(spelling, catalog, false, named(test, false), test, fields);
        Code last = statements.writeBare(test.found.root);
        Check check = test.checks.size() == 1 ? test.checks.get(0) : null;
        if (check != null && check.isOfResult()) {
            last = actual(check.path, last);
        } else if (check != null && check.subject > 0 && check.kind != Check.Kind.CALLED) {
            statements.lines.add(Code.of(last, ";"));
            last = actual(check.path, statements.variables.get(check.subject));
        }
        statements.lines.add(Code.NONE);
        return Arrays.asList(Code.join("\n", statements.lines).text, last.text);
    }

    /** The positions of the values that need a variable. */
    private Set<Integer> named(Chosen test, boolean namesInputs) {
        Set<Integer> named = new HashSet<>(test.objectsInStubs());
        for (Check check : test.checks) {
            named.add(check.subject);
            if (check.kind == Check.Kind.SAME) {
                named.add((Integer) check.expected);
            } else if (check.kind == Check.Kind.CALLED) {
                named.addAll(check.calls().objects());
            }
        }
        named.remove(0);
        for (Node.Slot slot : test.found.root.slots()) {
            if (slot.parent == null || !slot.node.isFresh()) {
                continue;
            }
            boolean isOfCall = slot.parent.parent == null;
            // Only the last call may throw the expected exception.
            boolean mayThrow = test.found.threw && isOfCall && slot.isReceiver();
            boolean isLong =
                    isOfCall && slot.node.size > 2
                            || slot.parent.node.is(Operation.Kind.MOCK)
                                    && slot.node.size > 1
                                    && Loader.isProject(slot.node.type().raw);
            if (mayThrow || namesInputs && isLong) {
                named.add(slot.position);
            }
        }
        return named;
    }

    private Draft write(Chosen test, boolean isExplicit, boolean namesInputs) {
        Node root = test.found.root;
        statements =
                new Statements(
                        spelling, catalog, isExplicit, named(test, namesInputs), test, fields);
        assertions = new ArrayList<>();
        captured.clear();
        Code bare = statements.writeBare(root);
        Code call = statements.narrowed(bare, root.operation);
        long ofResult = test.checks.stream().filter(Check::isOfResult).count();
        // With mocks, a test has three parts: what is given, the call, and what came of it.
        boolean hasParts = root.mocks > 0 && catalog.collaborators.hasMockito;
        if (hasParts && !statements.lines.isEmpty()) {
            statements.lines.add(Code.NONE);
        }
        boolean isAwkward =
                isExplicit
                        || root.type().isGeneric() && statements.startsWithNew(root)
                        || namesInputs && call.text.length() > width / 3
                        || hasParts && test.checks.size() > 1;
        if (test.found.threw) {
            asserter.addThrows(test.found.exception, bare, test.message(), assertions);
        } else if (ofResult > 1 || ofResult == 1 && isAwkward) {
            JavaType type = root.type();
            boolean isPlain =
                    type.isLiteral() || root.operation.hasReceiver() || type.raw == Object.class;
            statements.variables.put(
                    0,
                    statements.declare(
                            type, isPlain ? "result" : VariableNames.wish(type.raw), call));
        } else if (test.checks.isEmpty() && asserter.doesNotThrow(bare) != null) {
            assertions.add(new Draft.Line(asserter.doesNotThrow(bare)));
        } else if (ofResult == 0) {
            statements.lines.add(Code.of(bare, ";"));
        }
        if (hasParts && !test.found.threw) {
            statements.lines.add(Code.NONE);
        }
        for (int i = 0; i < test.checks.size(); i++) {
            Check check = test.checks.get(i);
            if (check.kind == Check.Kind.CALLED) {
                addVerification(check, test);
            } else if (i + 1 < test.checks.size()
                    && addOnlyElement(check, test.checks.get(i + 1))) {
                i++;
            } else if (check != test.message()) {
                addAssertion(check, test, call, bare);
            }
        }
        Draft draft =
                new Draft(Code.of(framework.modifier(), "void", statements.facts), statements);
        draft.lines.addAll(assertions);
        return draft;
    }

    private void addVerification(Check check, Chosen test) {
        Interaction calls = check.calls();
        Code mock = statements.variables.get(check.subject);
        Code received =
                Code.of(
                        "argumentsOf(",
                        mock,
                        ", ",
                        spelling.literal(calls.method.member.getName()),
                        ")",
                        Code.Fact.CHECKS_STUB);
        Code[] captors = new Code[calls.arguments.size()];
        for (Check other : test.checks) {
            Check.Captured argument = other.captured();
            if (argument == null
                    || other.subject != check.subject
                    || argument.method != calls.method
                    || captured.containsKey(argument)) {
                continue;
            }
            JavaType type = calls.typeOf(argument.index);
            if (catalog.collaborators.hasMockito) {
                captors[argument.index] = statements.mocks.captor(type, assertions);
                captured.put(argument, Code.of(captors[argument.index], ".getValue()"));
            } else {
                captured.put(
                        argument,
                        Code.of(
                                "((",
                                spelling.name(type),
                                ") ",
                                received,
                                ".get(",
                                argument.index,
                                "))"));
            }
        }
        Code verification =
                catalog.collaborators.hasMockito
                        ? statements.mocks.verification(mock, calls, captors)
                        : checkOfStub(calls, received);
        assertions.add(new Draft.Line(verification, Code.NONE));
    }

    private Code checkOfStub(Interaction calls, Code received) {
        List<Object> values = new ArrayList<>();
        for (Interaction.Argument argument : calls.arguments) {
            if (argument.kind == Interaction.Argument.Kind.VALUE
                    && Values.isSpellable(argument.value, catalog.target)) {
                values.add(argument.value);
            }
        }
        if (calls.times == 0) {
            return asserter.value(null, JavaType.OBJECT, received);
        }
        return values.size() < calls.arguments.size()
                ? asserter.notNull(received)
                : asserter.equal(spelling.literal(values), received);
    }

    /** AssertJ can say at once that a collection has one element, and which. */
    private boolean addOnlyElement(Check size, Check next) {
        List<Object> path = size.path.subList(0, Math.max(0, size.path.size() - 1));
        boolean isElement =
                next.kind == Check.Kind.SAME
                        && next.subject == size.subject
                        && next.path.size() > path.size()
                        && next.path.subList(0, path.size()).equals(path);
        if (!asserter.usesAssertJ
                || !isElement
                || !isSize(size)
                || !size.expected.equals(1)
                || !Collection.class.isAssignableFrom(size.lastGetter().inputs[0].raw)) {
            return false;
        }
        Object last = next.path.get(next.path.size() - 1);
        if (!(last instanceof Check.Index) && !next.lastGetter().member.getName().equals("next")
                || next.path.size() > path.size() + (last instanceof Check.Index ? 1 : 2)) {
            return false;
        }
        Code collection = actual(path, statements.variables.get(size.subject));
        assertions.add(
                new Draft.Line(
                        asserter.holdsOnly(
                                statements.variables.get((Integer) next.expected), collection),
                        asserter.hasSize(1, collection),
                        Code.NONE));
        return true;
    }

    private static boolean isSize(Check check) {
        Operation last = check.lastGetter();
        if (last == null
                || last != check.path.get(check.path.size() - 1)
                || !last.member.getName().equals("size")) {
            return false;
        }
        Class<?> type = last.inputs[0].raw;
        return !Loader.isProject(type)
                && (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type));
    }

    private void addAssertion(Check check, Chosen test, Code call, Code bare) {
        boolean holdsCall = check.isOfResult() && !statements.variables.containsKey(0);
        Code subject = holdsCall ? call : statements.variables.get(check.subject);
        List<Code> weaker = new ArrayList<>();
        if (check.kind == Check.Kind.EQUALS) {
            for (Code portable : spelling.withSeparators(check.expected)) {
                weaker.add(asserter.equal(portable, actual(check.path, subject)));
            }
        }
        Check spare = test.spareFor(check);
        if (spare != null) {
            weaker.add(assertion(spare, subject));
        }
        boolean isObject =
                !test.found.root.type().raw.isPrimitive()
                        && (check.expected != null || !check.path.isEmpty());
        boolean isAlone =
                check.isOfResult() && test.checks.stream().filter(Check::isOfResult).count() == 1;
        if (isAlone && isObject && check.kind != Check.Kind.NOT_NULL) {
            weaker.add(asserter.notNull(subject));
        } else if (!holdsCall || test.checks.size() > 1) {
            weaker.add(holdsCall ? Code.of(bare, ";") : Code.NONE);
        }
        assertions.add(new Draft.Line(assertion(check, subject), weaker.toArray(new Code[0])));
    }

    private Code actual(List<Object> path, Code subject) {
        Code actual = subject;
        for (Object step : path) {
            if (step == Check.PRINTED) {
                actual = Code.of("printed()", Code.Fact.CHECKS_OUTPUT);
            } else if (step instanceof Check.Captured) {
                actual = captured.get(step);
            } else if (step instanceof Check.Key) {
                actual = Code.of(actual, ".get(", spelling.literal(((Check.Key) step).key), ")");
            } else if (step instanceof Check.Index) {
                Check.Index index = (Check.Index) step;
                actual =
                        Code.of(
                                actual,
                                index.isInList
                                        ? ".get(" + index.number + ")"
                                        : "[" + index.number + "]");
            } else {
                actual = read(actual, (Operation) step);
            }
        }
        return actual;
    }

    private Code read(Code object, Operation getter) {
        Member member = getter.member;
        if (member != null && Members.isStatic(member)) {
            return Code.of(
                    spelling.name(member.getDeclaringClass()),
                    ".",
                    member.getName(),
                    "(",
                    object,
                    ")");
        }
        if (member instanceof Method) {
            statements.noteThrows((Method) member);
            return statements.narrowed(Code.of(object, ".", member.getName(), "()"), getter);
        }
        return Code.of(object, ".", member == null ? "length" : member.getName());
    }

    private Code assertion(Check check, Code subject) {
        if (isSize(check) && asserter.usesAssertJ) {
            return asserter.hasSize(
                    check.expected, actual(check.path.subList(0, check.path.size() - 1), subject));
        }
        Code actual = actual(check.path, subject);
        switch (check.kind) {
            case SAME:
                return asserter.same(statements.variables.get((Integer) check.expected), actual);
            case NOT_NULL:
                return asserter.notNull(actual);
            case STARTS_WITH:
                return asserter.startsWith(check.expected, actual);
            default:
                return asserter.value(check.expected, check.type, actual);
        }
    }
}
