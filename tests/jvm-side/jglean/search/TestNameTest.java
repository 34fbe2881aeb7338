package jglean.search;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.BitSet;
import java.util.Collections;

class TestNameTest {
    /** `result` is what the call returned or threw. */
    private static String name(Node call, Object result) throws IOException {
        Target target =
                Examples.target(
                        BitSet.class,
                        "parameters\tjava.util.BitSet get int int\tfrom\tto",
                        "parameters\tjava.util.BitSet get int\tbitIndex");
        Runner.Outcome outcome = new Runner.Outcome();
        outcome.root = call;
        outcome.values = new Object[call.size];
        outcome.thrown = result instanceof Throwable ? (Throwable) result : null;
        Chosen test = new Chosen(new Case(outcome, target));
        test.checks.add(
                new Check(Check.Kind.EQUALS, 0, Collections.emptyList(), call.type(), result));
        TestName name = new TestName(test, Collections.singletonList(test), target);
        return name.action + name.outcome + name.condition;
    }

    private static Node bits() throws Exception {
        return Examples.call(BitSet.class.getConstructor());
    }

    private static Node get(Node bits, int index) throws Exception {
        return Examples.call(BitSet.class.getMethod("get", int.class), bits, index);
    }

    @Test
    void aNameSaysTheCallItsOutcomeAndWhatStandsOut() throws Exception {
        assertEquals("constructorCreatesBitSet", name(bits(), null));
        assertEquals("getReturnsFalse", name(get(bits(), 5), false));
        assertEquals("getReturnsFalseForZeroBitIndex", name(get(bits(), 0), false));
        assertEquals(
                "getThrowsIndexOutOfBoundsExceptionForMinValue",
                name(get(bits(), Integer.MIN_VALUE), new IndexOutOfBoundsException()));
    }

    @Test
    void theOddestArgumentIsNamed() throws Exception {
        Method range = BitSet.class.getMethod("get", int.class, int.class);
        assertEquals(
                "getReturnsNullForNegativeTo", name(Examples.call(range, bits(), 0, -1), null));
        assertEquals(
                "getReturnsNullForNegativeFrom", name(Examples.call(range, bits(), -1, 0), null));
    }

    @Test
    void anEarlierStepSaysMoreThanAZeroAndLessThanANegative() throws Exception {
        Node set =
                Examples.step(Examples.call(BitSet.class.getMethod("set", int.class), bits(), 0));
        assertEquals("getReturnsTrueAfterSet", name(get(set, 0), true));
        assertEquals("getReturnsTrueForNegativeBitIndex", name(get(set, -1), true));
    }

    @Test
    void aCallOnAnotherClassNamesWhereItsReceiverCameFrom() throws Exception {
        Node text = Examples.call(BitSet.class.getMethod("toString"), bits());
        assertEquals(
                "toStringLengthReturnsPositive",
                name(Examples.call(String.class.getMethod("length"), text), 2));
    }
}
