package jglean;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.junit.jupiter.api.Test;

import java.util.Arrays;

class MessageTest {
    @Test
    void aNumberTakesSevenBitsAByteWithTheLowestFirst() {
        assertArrayEquals(new byte[] {0, 127}, new Message().number(0).number(127).bytes());
        assertArrayEquals(new byte[] {(byte) 0xAC, 2}, new Message().number(300).bytes());
        assertArrayEquals(new byte[] {-1, -1, -1, -1, 15}, new Message().number(-1).bytes());
    }

    @Test
    void aTextIsItsLengthAndItsUnitsEvenIfOneIsHalfAPair() {
        assertArrayEquals(
                new Message().number(2).number('a').number(0xD800).bytes(),
                new Message().text("a\ud800").bytes());
        assertArrayEquals(
                new byte[] {2, 0, 1, 'b'}, new Message().texts(Arrays.asList(null, "b")).bytes());
    }

    @Test
    void aCycleOfCausesIsWrittenOnce() {
        Throwable inner = new Error("inner");
        Throwable outer = new Exception("outer", inner);
        inner.initCause(outer);
        inner.setStackTrace(new StackTraceElement[0]);
        outer.setStackTrace(new StackTraceElement[] {new StackTraceElement("A", "run", null, -2)});

        Message expected = new Message().text("java.lang.Exception").text("outer");
        expected.number(1).text("A").text("run").number(0);
        expected.number(1).text("java.lang.Error").text("inner").number(0).number(0).number(0);
        expected.number(0);
        assertArrayEquals(expected.bytes(), new Message().failure(outer).bytes());
    }
}
