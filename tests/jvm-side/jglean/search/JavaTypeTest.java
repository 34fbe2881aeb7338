package jglean.search;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

class JavaTypeTest {
    static class Types<K, V> {
        List<Integer> integers;
        List<Number> numbers;
        List<? extends Number> source;
        List<? super Integer> sink;
        ArrayList<Integer> concrete;
        List<Integer>[] array;
        Comparable<String> comparable;
        HashMap<K, List<V>> open;
        Map<String, ? extends List<Integer>> wanted;
    }

    private static JavaType type(String field) throws NoSuchFieldException {
        return JavaType.of(Types.class.getDeclaredField(field).getGenericType());
    }

    @Test
    void argumentsMustBeEqualUnlessAWildcardAllowsMore() throws Exception {
        assertFalse(type("numbers").accepts(type("integers")));
        assertTrue(type("source").accepts(type("integers")));
        assertTrue(type("sink").accepts(type("numbers")));
        assertFalse(type("sink").accepts(type("source")));
        assertFalse(type("source").accepts(type("sink")));
    }

    @Test
    void aPrimitiveIsBoxedButNotWidened() throws Exception {
        assertTrue(JavaType.of(Number.class).accepts(JavaType.of(int.class)));
        assertFalse(JavaType.of(long.class).accepts(JavaType.of(int.class)));
        assertFalse(type("comparable").accepts(JavaType.of(int.class)));
        assertTrue(type("comparable").accepts(JavaType.STRING));
        assertEquals(Character.class, JavaType.box(char.class));
        assertEquals(void.class, JavaType.box(void.class));
    }

    @Test
    void aSupertypeGetsTheArguments() throws Exception {
        assertEquals(type("integers"), type("concrete").as(List.class));
        assertFalse(JavaType.of(ArrayList.class).as(List.class).isGeneric());
    }

    @Test
    void anArrayIsAsGenericAsItsComponent() throws Exception {
        assertEquals(List[].class, type("array").raw);
        assertTrue(type("array").isGeneric());
        assertFalse(JavaType.of(String[].class).isGeneric());
    }

    @Test
    void variablesAreBoundToFitAWantedType() throws Exception {
        Map<TypeVariable<?>, JavaType> bindings = new HashMap<>();
        type("open").match(type("wanted"), bindings);
        JavaType bound = type("open").substitute(bindings::get);
        assertEquals(
                "HashMap<String, List<Integer>>",
                new Spelling(8, "", it -> false).name(bound).text);
        assertTrue(type("wanted").accepts(bound));
    }
}
