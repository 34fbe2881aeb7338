package jglean.search;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.api.Test;

class ValuesTest {
    @Test
    void twoTextsShareOnlyWholeWords() {
        assertEquals("bulk-", Values.sharedStart("bulk-3fa2", "bulk-3f77"));
        assertEquals("due on ", Values.sharedStart("due on 2021-06-15", "due on 2021-07-01"));
        assertNull(Values.sharedStart("3fa2-1", "3fa2-2"));
    }

    @Test
    void aTextIsPlainUpToItsFirstObject() {
        assertEquals("cannot ship ", Values.plainStart("cannot ship Order(id=7)"));
        assertEquals("cannot ship ", Values.plainStart("cannot ship shop.Order@1b6d3586"));
        assertNull(Values.plainStart("Order[id=7]"));
    }
}
