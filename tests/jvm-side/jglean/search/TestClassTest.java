package jglean.search;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Collections;

class TestClassTest {
    private final Spelling spelling = new Spelling(8, "shop", it -> false);
    private final TestClass tests =
            new TestClass(new Job("class\tshop.A\nname\tATest"), Framework.JUNIT4);

    private Draft add(Draft.Line... lines) {
        Draft draft =
                new Draft(
                        Code.of("public void"),
                        new Statements(spelling, null, false, Collections.emptySet()));
        draft.name = "works";
        draft.lines.addAll(Arrays.asList(lines));
        tests.add(draft);
        return draft;
    }

    @Test
    void aWeakenedTestImportsOnlyWhatItStillUses() {
        Code strong = Code.assertion("assertSame", spelling.literal(RoundingMode.UP), ", A.mode()");
        Draft test = add(new Draft.Line(strong, Code.assertion("assertNotNull", "A.mode()")));
        assertTrue(tests.text().source.toString().contains("import java.math.RoundingMode;"));
        tests.weaken(test, test.lines.get(0));
        assertEquals(
                String.join(
                        "\n",
                        "package shop;",
                        "",
                        "import static org.junit.Assert.assertNotNull;",
                        "",
                        "import org.junit.Test;",
                        "",
                        "public class ATest {",
                        "",
                        "    @Test",
                        "    public void works() {",
                        "        assertNotNull(A.mode());",
                        "    }",
                        "}\n"),
                tests.text().source.toString());
    }

    @Test
    void aTestGoesWithItsLastAssertionWhateverItsOtherLinesSay() {
        Draft test =
                add(
                        new Draft.Line(Code.of("A.assertValid();")),
                        new Draft.Line(Code.assertion("assertTrue", "A.isValid()"), Code.NONE));
        tests.weaken(test, test.lines.get(1));
        assertEquals(Collections.emptyList(), tests.methods);
    }

    @Test
    void aHelperIsAddedOnlyIfItIsCalled() {
        tests.addHelpers(spelling);
        add(new Draft.Line(Code.assertion("assertNotNull", spelling.literal(" stub("))));
        assertFalse(tests.text().source.toString().contains("class Stub "));
        add(new Draft.Line(Code.assertion("assertNotNull", "stub(A.class)", Code.Fact.USES_STUB)));
        assertTrue(tests.text().source.toString().contains("class Stub "));
    }
}
