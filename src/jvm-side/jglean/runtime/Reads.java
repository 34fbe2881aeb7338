package jglean.runtime;

import java.util.Arrays;

/**
 * The last things that a call asked its objects for: the name of a field, the key of an entry, or
 * the method of a mock. They show the search what its values lack.
 */
public final class Reads {
    private static final int KEPT = 256;
    private static final Object[] OBJECTS = new Object[KEPT];
    private static final Object[] KEYS = new Object[KEPT];
    private static int count;

    private Reads() {}

    public static void clear() {
        Arrays.fill(OBJECTS, 0, size(), null);
        count = 0;
    }

    public static void add(Object object, Object key) {
        OBJECTS[count & KEPT - 1] = object;
        KEYS[count++ & KEPT - 1] = key;
    }

    public static int size() {
        return count < 0 ? KEPT : Math.min(count, KEPT);
    }

    /** The latest read has the age 0. */
    public static Object object(int age) {
        return OBJECTS[count - 1 - age & KEPT - 1];
    }

    public static Object key(int age) {
        return KEYS[count - 1 - age & KEPT - 1];
    }
}
