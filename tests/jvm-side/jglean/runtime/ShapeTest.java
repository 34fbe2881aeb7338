package jglean.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

class ShapeTest {
    interface Limits {
        int MAX = 1;
    }

    static class Parent {
        static int instances;
        int inherited;
        int hidden;
    }

    static class Child extends Parent implements Limits {
        int hidden;
        int modCount;
    }

    private static List<String> names(List<Field> fields) {
        return fields.stream().map(Field::getName).sorted().collect(Collectors.toList());
    }

    @Test
    void stateIsInOwnAndInheritedFieldsButNotInACountOfChanges() {
        assertEquals(
                Arrays.asList("hidden", "hidden", "inherited"),
                names(Shape.of(Child.class).fields));
        assertEquals(Arrays.asList("instances"), names(Shape.declared(Parent.class, true)));
    }

    @Test
    void valuesAndTheJdksCachesHoldNoState() {
        for (Class<?> type :
                new Class<?>[] {
                    int.class, String.class, BigDecimal.class, Locale.class, RoundingMode.class
                }) {
            assertFalse(Shape.mayHoldState(type), type.getName());
        }
    }

    @Test
    void whatCouldBeAnythingMayHoldState() {
        for (Class<?> type :
                new Class<?>[] {
                    Object.class, List.class, int[].class, ThreadLocal.class, Child.class
                }) {
            assertTrue(Shape.mayHoldState(type), type.getName());
        }
    }

    @Test
    void aFieldIsFoundAsTheJvmFindsIt() {
        assertEquals(Child.class, Shape.field(Child.class, "hidden").getDeclaringClass());
        assertEquals(Limits.class, Shape.field(Child.class, "MAX").getDeclaringClass());
        assertEquals(Parent.class, Shape.field(Child.class, "instances").getDeclaringClass());
        assertNull(Shape.field(Child.class, "missing"));
    }
}
