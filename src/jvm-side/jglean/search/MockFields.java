package jglean.search;

import java.util.ArrayList;
import java.util.List;

/**
 * The `@Mock` fields that the tests of a class share, where Mockito has a runner that fills them.
 */
final class MockFields {
    /** The name of the field with `@InjectMocks`. Null if each test makes its own object. */
    final String subject;

    private final Wiring wiring;
    private final Framework framework;
    private final Spelling spelling;

    /** Null without fields. */
    private final String runner;

    MockFields(Catalog catalog, Framework framework, Spelling spelling, List<Chosen> suite) {
        this.framework = framework;
        this.spelling = spelling;
        wiring = catalog.wiring;
        String wanted = framework.mockitoRunner();
        boolean isThere = wanted != null && catalog.target.loader.tools.find(wanted) != null;
        runner = isThere && wiring.operation != null ? wanted : null;
        // Mockito makes the object before a test can stub anything.
        boolean isInjected =
                runner != null
                        && wiring.suitsMockito
                        && suite.stream().noneMatch(it -> it.usesMocksInConstructor);
        VariableNames names = new VariableNames();
        mockNames().forEach(names::take);
        subject = isInjected ? names.take(VariableNames.wish(catalog.target.type)) : null;
    }

    /** The field for an input of the wiring. Null if it has none. */
    String nameOf(int input) {
        return runner == null ? null : wiring.names[input];
    }

    List<String> mockNames() {
        List<String> names = new ArrayList<>();
        for (int i = 0; runner != null && i < wiring.names.length; i++) {
            if (wiring.names[i] != null) {
                names.add(wiring.names[i]);
            }
        }
        return names;
    }

    Code annotation() {
        if (runner == null) {
            return Code.NONE;
        }
        return Code.of(
                "@",
                spelling.name(framework.runnerAnnotation()),
                "(",
                spelling.name(runner),
                ".class)");
    }

    Code declarations() {
        List<Code> fields = new ArrayList<>();
        for (int i = 0; runner != null && i < wiring.names.length; i++) {
            if (wiring.names[i] != null) {
                fields.add(field("org.mockito.Mock", wiring.mocks[i].result, wiring.names[i]));
            }
        }
        if (subject != null) {
            fields.add(field("org.mockito.InjectMocks", wiring.operation.result, subject));
        }
        return Code.join("\n\n", fields);
    }

    private Code field(String annotation, JavaType type, String name) {
        return Code.of(
                "@", spelling.name(annotation), "\nprivate ", spelling.name(type), " ", name, ";");
    }
}
