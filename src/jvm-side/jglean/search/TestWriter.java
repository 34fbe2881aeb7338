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
                .anyMatch(line -> line.text.length() > MAX_LINE && !line.text.contains("\n"))) {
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
        String call = statements.write(root);
        List<Draft.Line> rest = new ArrayList<>();
        if (test.found.threw) {
            expectException(test, bare(call), rest);
        } else if (ofResult > 1
                || ofResult == 1
                        && (isExplicit
                                || call.startsWith("new ") && root.type().isGeneric()
                                || namesInputs && call.length() > MAX_LINE / 2)) {
            statements.variables.put(
                    0,
                    statements.declare(
                            root.type(),
                            root.type().isLiteral()
                                            || root.operation.hasReceiver()
                                            || root.type().raw == Object.class
                                    ? "result"
                                    : Statements.wish(root.type().raw),
                            call));
        } else if (test.checks.isEmpty() && framework == Framework.JUPITER) {
            rest.add(new Draft.Line("assertDoesNotThrow(() -> " + bare(call) + ");"));
        } else if (ofResult == 0) {
            rest.add(new Draft.Line(bare(call) + ";"));
        }
        for (Check check : test.found.threw ? Collections.<Check>emptyList() : test.checks) {
            boolean holdsCall = !statements.variables.containsKey(check.subject);
            String subject = holdsCall ? call : statements.variables.get(check.subject);
            boolean isObject =
                    check.subject == 0
                            && !root.type().raw.isPrimitive()
                            && (check.kind != Check.Kind.EQUALS
                                    || check.expected != null
                                    || !check.path.isEmpty());
            List<String> weaker = new ArrayList<>();
            for (String portable :
                    check.kind == Check.Kind.EQUALS
                            ? spelling.withSeparators(check.expected)
                            : Collections.<String>emptyList()) {
                weaker.add(
                        framework.compare(
                                "assertEquals", portable, actual(check, subject, statements), ""));
            }
            Check spare = test.spareFor(check);
            if (spare != null) {
                weaker.add(assertion(spare, subject, statements));
            }
            if (isObject && ofResult == 1 && check.kind != Check.Kind.NOT_NULL) {
                weaker.add("assertNotNull(" + subject + ");");
            } else if (!holdsCall || test.checks.size() > 1) {
                weaker.add(holdsCall ? bare(call) + ";" : "");
            }
            rest.add(
                    new Draft.Line(
                            assertion(check, subject, statements), weaker.toArray(new String[0])));
        }
        Draft draft = new Draft(framework.modifier() + "void", statements);
        draft.lines.addAll(rest);
        return draft;
    }

    /** A call without the cast of the explicit form, which is no statement. */
    private static String bare(String call) {
        return call.startsWith("((")
                ? call.substring(call.indexOf(')') + 2, call.length() - 1)
                : call;
    }

    private void expectException(Chosen test, String call, List<Draft.Line> lines) {
        String type = spelling.name(test.found.exception);
        String message =
                test.checks.isEmpty() ? null : spelling.literal(test.checks.get(0).expected);
        if (framework.throwing() == null || spelling.level < 8) {
            lines.add(
                    new Draft.Line(
                            "try {\n    "
                                    + call
                                    + ";\n    fail(\"expected "
                                    + type
                                    + "\");\n} catch ("
                                    + type
                                    + " expected) {"));
            if (message != null) {
                lines.add(
                        new Draft.Line(
                                "    "
                                        + framework.compare(
                                                "assertEquals",
                                                message,
                                                "expected.getMessage()",
                                                ""),
                                ""));
            }
            lines.add(new Draft.Line("}"));
            return;
        }
        String assertion = framework.throwing() + "(" + type + ".class, () -> " + call + ");";
        lines.add(
                new Draft.Line(
                        message == null
                                ? assertion
                                : spelling.name(Exception.class) + " thrown = " + assertion));
        if (message != null) {
            lines.add(
                    new Draft.Line(
                            framework.compare("assertEquals", message, "thrown.getMessage()", ""),
                            ""));
        }
    }

    private String actual(Check check, String subject, Statements statements) {
        String actual = subject;
        for (Object step : check.path) {
            if (step instanceof Check.Index) {
                Check.Index index = (Check.Index) step;
                actual += index.isInList ? ".get(" + index.number + ")" : "[" + index.number + "]";
                continue;
            }
            Member member = ((Operation) step).member;
            if (member != null && Members.isStatic(member)) {
                actual =
                        spelling.name(member.getDeclaringClass())
                                + "."
                                + member.getName()
                                + "("
                                + actual
                                + ")";
                continue;
            }
            if (member instanceof Method) {
                statements.noteThrows((Method) member);
            }
            actual =
                    statements.narrowed(
                            actual
                                    + "."
                                    + (member == null ? "length" : member.getName())
                                    + (member instanceof Method ? "()" : ""),
                            (Operation) step);
        }
        return actual;
    }

    private String assertion(Check check, String subject, Statements statements) {
        String actual = actual(check, subject, statements);
        Object expected = check.expected;
        Class<?> raw = check.type.raw;
        if (check.kind == Check.Kind.SAME) {
            return framework.compare(
                    "assertSame", statements.variables.get((Integer) expected), actual, "");
        }
        if (check.kind == Check.Kind.NOT_NULL || expected == null) {
            return (check.kind == Check.Kind.NOT_NULL ? "assertNotNull(" : "assertNull(")
                    + actual
                    + ");";
        }
        if (JavaType.unbox(raw) == boolean.class) {
            return ((Boolean) expected ? "assertTrue(" : "assertFalse(") + actual + ");";
        }
        String spelled = spelling.literal(expected);
        if (raw.isArray()) {
            return framework.compare(
                    "assertArrayEquals",
                    spelled,
                    actual,
                    raw == double[].class || raw == float[].class
                            ? ", " + tolerance(expected, raw == float[].class)
                            : "");
        }
        if (raw.isPrimitive()) {
            return framework.compare(
                    "assertEquals",
                    spelled,
                    actual,
                    Literals.isReal(expected)
                            ? ", " + tolerance(expected, raw == float.class)
                            : "");
        }
        // A primitive beside its box fits two overloads.
        boolean isBoxed = JavaType.unbox(raw).isPrimitive();
        return framework.compare(
                "assertEquals",
                isBoxed
                        ? spelling.name(expected.getClass()) + ".valueOf(" + spelled + ")"
                        : spelled,
                actual,
                "");
    }

    private static String tolerance(Object expected, boolean isFloat) {
        double tolerance = Check.tolerance(expected);
        return (tolerance == 0 ? "0.0" : "1e" + Math.round(Math.log10(tolerance)))
                + (isFloat ? "f" : "");
    }
}
