package demo;

import static org.junit.jupiter.api.Assertions.assertEquals;

import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class PostageTest {
    @Property(
            seed = "7",
            tries = 50,
            generation = GenerationMode.RANDOMIZED,
            edgeCases = EdgeCasesMode.NONE)
    void addsBaseFee(@ForAll @IntRange(min = 0, max = 90000) int grams) {
        assertEquals(200 + grams, Postage.cents(grams));
    }

    @Property(
            seed = "7",
            tries = 50,
            generation = GenerationMode.RANDOMIZED,
            edgeCases = EdgeCasesMode.NONE)
    boolean coversTheWeight(@ForAll @IntRange(min = 0, max = 90000) int grams) {
        return Postage.cents(grams) > grams;
    }
}
