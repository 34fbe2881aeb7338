package jglean.search;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

class OverloadsTest {
    interface Parent {
        void put(List<?> list);
    }

    interface Child extends Parent {
        void put(String text);

        void put(Object any);

        void put(long number);

        void sum(int... numbers);

        void sum(int one, int other);
    }

    private static boolean needsCast(Class<?> parameter, Class<?> argument) throws Exception {
        Method chosen = Child.class.getMethod("put", parameter);
        return Overloads.isAmbiguous(
                chosen, Child.class, Collections.singletonList(argument), false);
    }

    @Test
    void theMostSpecificOverloadNeedsNoCast() throws Exception {
        assertFalse(needsCast(String.class, String.class));
        assertFalse(needsCast(List.class, ArrayList.class));
        assertTrue(needsCast(Object.class, String.class));
    }

    @Test
    void nullFitsAnInheritedOverloadToo() throws Exception {
        assertTrue(needsCast(String.class, null));
    }

    @Test
    void wideningComesBeforeBoxing() throws Exception {
        assertFalse(needsCast(long.class, char.class));
        assertTrue(needsCast(Object.class, int.class));
        assertFalse(needsCast(Object.class, double.class));
    }

    @Test
    void anArrayIsNotSpreadIfAnotherOverloadTakesItsElements() throws Exception {
        Method sum = Child.class.getMethod("sum", int[].class);
        assertTrue(
                Overloads.isAmbiguous(sum, Child.class, Collections.nCopies(2, int.class), true));
        assertFalse(
                Overloads.isAmbiguous(sum, Child.class, Collections.nCopies(3, int.class), true));
    }
}
