package jglean.search;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.Map;

class SpellingTest {
    private final Spelling spelling = new Spelling(8, "jglean.search", "Process"::equals);

    private String literal(Object value) {
        return spelling.literal(value).text;
    }

    @Test
    void aNumberKeepsItsType() {
        assertEquals("(byte) -1", literal((byte) -1));
        assertEquals("2L", literal(2L));
        assertEquals("1.5f", literal(1.5f));
        assertEquals("-0.0", literal(-0.0));
        assertEquals("Long.MIN_VALUE", literal(Long.MIN_VALUE));
        assertEquals("2147483647L", literal((long) Integer.MAX_VALUE));
        assertEquals("Float.NaN", literal(Float.NaN));
    }

    @Test
    void aTextIsAllAscii() {
        assertEquals("\"\\n\\\\\\\"'\\u00e9\\u0000\"", literal("\n\\\"'\u00e9\0"));
        assertEquals("'\\''", literal('\''));
    }

    @Test
    void arraysAndListsAreSpelledOut() {
        assertEquals("new byte[] {1, -2}", literal(new byte[] {1, -2}));
        assertEquals("Collections.emptyList()", literal(new ArrayList<>()));
        assertEquals("Collections.singletonList(null)", literal(Collections.singletonList(null)));
        Code list = spelling.literal(Arrays.asList(RoundingMode.UP, int[].class));
        assertEquals("Arrays.asList(RoundingMode.UP, int[].class)", list.text);
        assertEquals("[java.math.RoundingMode, java.util.Arrays]", list.imports.toString());
    }

    @Test
    void theFirstClassOfANameKeepsIt() {
        assertEquals("Date", spelling.name(Date.class).text);
        Code second = spelling.name(java.sql.Date.class);
        assertEquals("java.sql.Date", second.text);
        assertTrue(second.imports.isEmpty());
    }

    @Test
    void aClassOfThePackageHidesOneOfJavaLang() {
        assertEquals("java.lang.Process", spelling.name(Process.class).text);
        assertEquals("Thread", spelling.name(Thread.class).text);
    }

    @Test
    void onlyOuterClassesOfOtherPackagesAreImported() {
        assertEquals("[java.util.Map]", spelling.name(Map.Entry[].class).imports.toString());
        assertTrue(
                Code.of(spelling.name(String.class), spelling.name(Node.class)).imports.isEmpty());
    }

    @Test
    void aLineEndMayBeThePlatforms() {
        assertEquals("\"a\" + System.lineSeparator()", spelling.withSeparators("a\n").get(0).text);
        assertTrue(spelling.withSeparators("a").isEmpty());
    }

    @Test
    void namesBecomeCamelCase() {
        assertEquals("urlCodec", Spelling.camel("URLCodec"));
        assertEquals("HalfUp", Spelling.pascal("HALF_UP"));
        assertEquals("NaN", Spelling.pascal("NaN"));
    }
}
