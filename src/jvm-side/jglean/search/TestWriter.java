package jglean.search;

import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Writes one chosen case as a test. */
final class TestWriter {
    private static final int MAX_LINE = 92;

    private final Framework framework;
    private final Spelling spelling;
    private final Catalog catalog;

    TestWriter(Framework framework, Spelling spelling, Catalog catalog) {
        this.framework = framework;
        this.spelling = spelling;
        this.catalog = catalog;
    }

    Draft write(Chosen test) {
        Draft draft = write(test, false, false);
        if (draft.lines.stream()
                .anyMatch(
                        line ->
                                line.code.text.length() > MAX_LINE
                                        && line.code.lines().length == 1)) {
            draft = write(test, false, true);
        }
        draft.explicit = write(test, true, true);
        return draft;
    }

    private Draft write(Chosen test, boolean isExplicit, boolean namesInputs) {
        Node root = test.found.root;
        Set<Integer> named = new HashSet<>();
        int ofResult = 0;
        for (Check check : test.checks) {
            named.add(
                    check.kind == Check.Kind.SAME
                            ? (Integer) check.expected
                            : (Integer) check.subject);
            ofResult += check.subject == 0 ? 1 : 0;
        }
        named.remove(0);
        for (Node.Slot slot : root.slots()) {
            // Only the last call may throw the expected exception.
            boolean mayThrow = test.found.threw && slot.isReceiver();
            if (slot.parent != null
                    && slot.parent.parent == null
                    && slot.node.isFresh()
                    && (mayThrow || namesInputs && slot.node.size > 2)) {
                named.add(slot.position);
            }
        }
        Statements statements = new Statements(spelling, catalog, isExplicit, named);
        Code bare = statements.writeBare(root);
        Code call = statements.narrowed(bare, root.operation);
        boolean isAwkward =
                isExplicit
                        || root.type().isGeneric() && statements.startsWithNew(root)
                        || namesInputs && call.text.length() > MAX_LINE / 2;
        List<Draft.Line> rest = new ArrayList<>();
        if (test.found.threw) {
            expectException(test, bare, rest);
        } else if (ofResult > 1 || ofResult == 1 && isAwkward) {
            JavaType type = root.type();
            boolean isPlain =
                    type.isLiteral() || root.operation.hasReceiver() || type.raw == Object.class;
            String wish = isPlain ? "result" : VariableNames.wish(type.raw);
            statements.variables.put(0, statements.declare(type, wish, call));
        } else if (test.checks.isEmpty() && framework == Framework.JUPITER) {
            rest.add(new Draft.Line(Code.assertion("assertDoesNotThrow", "() -> ", bare)));
        } else if (ofResult == 0) {
            rest.add(new Draft.Line(Code.of(bare, ";")));
        }
        for (Check check : test.found.threw ? Collections.<Check>emptyList() : test.checks) {
            boolean holdsCall = !statements.variables.containsKey(check.subject);
            Code subject = holdsCall ? call : statements.variables.get(check.subject);
            boolean isObject =
                    check.subject == 0
                            && !root.type().raw.isPrimitive()
                            && (check.kind != Check.Kind.EQUALS
                                    || check.expected != null
                                    || !check.path.isEmpty());
            List<Code> weaker = new ArrayList<>();
            if (check.kind == Check.Kind.EQUALS) {
                for (Code portable : spelling.withSeparators(check.expected)) {
                    weaker.add(assertEquals(portable, actual(check, subject, statements)));
                }
            }
            Check spare = test.spareFor(check);
            if (spare != null) {
                weaker.add(assertion(spare, subject, statements));
            }
            if (isObject && ofResult == 1 && check.kind != Check.Kind.NOT_NULL) {
                weaker.add(Code.assertion("assertNotNull", subject));
            } else if (!holdsCall || test.checks.size() > 1) {
                weaker.add(holdsCall ? Code.of(bare, ";") : Code.NONE);
            }
            rest.add(
                    new Draft.Line(
                            assertion(check, subject, statements), weaker.toArray(new Code[0])));
        }
        Draft draft = new Draft(Code.of(framework.modifier(), "void"), statements);
        draft.lines.addAll(rest);
        return draft;
    }

    private Code assertEquals(Code expected, Code actual) {
        return framework.compare("assertEquals", expected, actual, "");
    }

    private void expectException(Chosen test, Code call, List<Draft.Line> lines) {
        Code type = spelling.name(test.found.exception);
        Code message = test.checks.isEmpty() ? null : spelling.literal(test.checks.get(0).expected);
        if (framework.throwing() == null || spelling.level < 8) {
            Code fail = Code.assertion("fail", "\"expected ", type, "\"");
            Code attempt = Code.of("try {\n    ", call, ";\n    ", fail, "\n}");
            lines.add(new Draft.Line(Code.of(attempt, " catch (", type, " expected) {")));
            if (message != null) {
                Code check = assertEquals(message, Code.of("expected.getMessage()"));
                lines.add(new Draft.Line(Code.of("    ", check), Code.NONE));
            }
            lines.add(new Draft.Line(Code.of("}")));
            return;
        }
        Code assertion = Code.assertion(framework.throwing(), type, ".class, () -> ", call);
        if (message == null) {
            lines.add(new Draft.Line(assertion));
            return;
        }
        lines.add(new Draft.Line(Code.of(spelling.name(Exception.class), " thrown = ", assertion)));
        lines.add(new Draft.Line(assertEquals(message, Code.of("thrown.getMessage()")), Code.NONE));
    }

    private Code actual(Check check, Code subject, Statements statements) {
        Code actual = subject;
        for (Object step : check.path) {
            if (step instanceof Check.Index) {
                Check.Index index = (Check.Index) step;
                actual =
                        Code.of(
                                actual,
                                index.isInList
                                        ? ".get(" + index.number + ")"
                                        : "[" + index.number + "]");
                continue;
            }
            Member member = ((Operation) step).member;
            if (member != null && Members.isStatic(member)) {
                Code owner = spelling.name(member.getDeclaringClass());
                actual = Code.of(owner, ".", member.getName(), "(", actual, ")");
            } else if (member instanceof Method) {
                statements.noteThrows((Method) member);
                actual = Code.of(actual, ".", member.getName(), "()");
                actual = statements.narrowed(actual, (Operation) step);
            } else {
                actual = Code.of(actual, ".", member == null ? "length" : member.getName());
            }
        }
        return actual;
    }

    private Code assertion(Check check, Code subject, Statements statements) {
        Code actual = actual(check, subject, statements);
        Object expected = check.expected;
        Class<?> raw = check.type.raw;
        if (check.kind == Check.Kind.SAME) {
            return framework.compare(
                    "assertSame", statements.variables.get((Integer) expected), actual, "");
        }
        if (check.kind == Check.Kind.NOT_NULL) {
            return Code.assertion("assertNotNull", actual);
        }
        if (expected == null) {
            return Code.assertion("assertNull", actual);
        }
        if (JavaType.unbox(raw) == boolean.class) {
            return Code.assertion((Boolean) expected ? "assertTrue" : "assertFalse", actual);
        }
        Code spelled = spelling.literal(expected);
        // A primitive beside its box fits two overloads.
        if (JavaType.unbox(raw) != raw) {
            spelled = Code.of(spelling.name(expected.getClass()), ".valueOf(", spelled, ")");
        }
        Class<?> element = raw.isArray() ? raw.getComponentType() : raw;
        boolean isReal = element == double.class || element == float.class;
        String rest = isReal ? ", " + tolerance(expected, element == float.class) : "";
        return framework.compare(
                raw.isArray() ? "assertArrayEquals" : "assertEquals", spelled, actual, rest);
    }

    private static String tolerance(Object expected, boolean isFloat) {
        double tolerance = Check.tolerance(expected);
        return (tolerance == 0 ? "0.0" : "1e" + Math.round(Math.log10(tolerance)))
                + (isFloat ? "f" : "");
    }
}
