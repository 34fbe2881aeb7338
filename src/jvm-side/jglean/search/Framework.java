package jglean.search;

/** How each test framework spells its assertions. mod.rs chooses one by its name. */
enum Framework {
    JUPITER("org.junit.jupiter.api.Test", "org.junit.jupiter.api.Assertions"),
    JUNIT4("org.junit.Test", "org.junit.Assert"),
    /** Before 4.13, which brought `assertThrows`. */
    OLD_JUNIT4("org.junit.Test", "org.junit.Assert"),
    TESTNG("org.testng.annotations.Test", "org.testng.Assert");

    final String annotation;
    final String assertions;

    Framework(String annotation, String assertions) {
        this.annotation = annotation;
        this.assertions = assertions;
    }

    String modifier() {
        return this == JUPITER ? "" : "public ";
    }

    /** The annotation of a method that runs `Before` or `After` each test. */
    String hook(String when) {
        String home = annotation.substring(0, annotation.lastIndexOf('.') + 1);
        return home + when + (this == JUPITER ? "Each" : this == TESTNG ? "Method" : "");
    }

    /** The class that fills `@Mock` fields, or null. TestNG keeps one object for all tests. */
    String mockitoRunner() {
        if (this == TESTNG) {
            return null;
        }
        return this == JUPITER
                ? "org.mockito.junit.jupiter.MockitoExtension"
                : "org.mockito.junit.MockitoJUnitRunner";
    }

    String runnerAnnotation() {
        return this == JUPITER
                ? "org.junit.jupiter.api.extension.ExtendWith"
                : "org.junit.runner.RunWith";
    }

    /** `rest` is empty or a tolerance after a comma. */
    Code compare(String assertion, Code expected, Code actual, String rest) {
        if (this == TESTNG) {
            return Code.assertion(assertion.replace("Array", ""), actual, ", ", expected, rest);
        }
        return Code.assertion(assertion, expected, ", ", actual, rest);
    }

    /** The assertion that returns what a lambda throws, or null. */
    String throwing() {
        return this == OLD_JUNIT4 ? null : this == TESTNG ? "expectThrows" : "assertThrows";
    }
}
