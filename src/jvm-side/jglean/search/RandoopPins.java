package jglean.search;

import java.util.Collections;
import java.util.List;
import java.util.Objects;

/**
 * Randoop pins every number and text that a method returns. These tests do the same, so that the
 * check shows which methods answer otherwise on another machine.
 */
final class RandoopPins {
    private RandoopPins() {}

    static TestClass draft(Job job, Catalog catalog, Judge judge, List<Chosen> suite) {
        TestClass pins = new TestClass(job, null);
        for (Operation method : judge.varying) {
            pins.varying.add(nameOf(method));
        }
        Spelling spelling = Spelling.of(catalog.target);
        for (Chosen test : suite) {
            Node root = test.found.root;
            Check result = test.found.result();
            if (result != null && result.path.isEmpty() && root.type().isLiteral()) {
                Statements statements =
                        new Statements(spelling, catalog, true, Collections.emptySet());
                Code operands =
                        Code.of(spelling.literal(result.expected), ", ", statements.write(root));
                statements.lines.add(
                        Code.of(
                                "assert ",
                                spelling.name(Objects.class),
                                ".equals(",
                                operands,
                                ");"));
                Draft pin = new Draft(Code.of("public void"), statements);
                pin.name = "pin";
                pin.pinned = nameOf(test.found.source);
                pins.add(pin);
            }
        }
        pins.addHelpers(spelling);
        return pins;
    }

    private static String nameOf(Operation method) {
        return method.member.getDeclaringClass().getName() + "\t" + method.signature();
    }
}
