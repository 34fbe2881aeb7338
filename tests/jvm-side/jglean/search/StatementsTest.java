package jglean.search;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.BitSet;
import java.util.Collections;
import java.util.Objects;
import java.util.function.Supplier;

class StatementsTest {
    private static String written(int level, Node root) throws IOException {
        Catalog catalog = new Catalog(Examples.target(BitSet.class));
        Spelling spelling = new Spelling(level, "", it -> false);
        Statements statements = new Statements(spelling, catalog, false, Collections.emptySet());
        statements.lines.add(statements.write(root));
        return Code.join("\n", statements.lines).text;
    }

    @Test
    void aChangedObjectGetsAVariableAndALoopCounts() throws Exception {
        Node bits = Examples.call(BitSet.class.getConstructor());
        Node set = Examples.step(Examples.call(BitSet.class.getMethod("set", int.class), bits, 2));
        assertEquals(
                "BitSet set = new BitSet();\nfor (int i = 0; i < 9; i++) {\n    set.set(2 + i);\n}\nset.size()",
                written(8, Examples.call(BitSet.class.getMethod("size"), set.repeated(9))));
    }

    @Test
    void aCastChoosesTheOverload() throws Exception {
        Method valueOf = String.class.getMethod("valueOf", Object.class);
        assertEquals(
                "String.valueOf((Object) null)", written(8, Examples.call(valueOf, (Object) null)));
        assertEquals("String.valueOf((Object) 1)", written(8, Examples.call(valueOf, 1)));
        assertEquals(
                "String.valueOf((Object) Integer.valueOf(-1))",
                written(8, Examples.call(valueOf, -1)));
    }

    @Test
    void aTrailingArrayIsSpreadUnlessItHoldsOnlyNull() throws Exception {
        Method hash = Objects.class.getMethod("hash", Object[].class);
        Operation array =
                new Operation(
                        Operation.Kind.ARRAY, null, JavaType.of(Object[].class), JavaType.OBJECT);
        assertEquals(
                "Objects.hash(1, 'a')",
                written(
                        8,
                        Examples.call(hash, Node.of(array, Node.literal(1), Node.literal('a')))));
        assertEquals(
                "Objects.hash(new Object[] {null})",
                written(8, Examples.call(hash, Node.of(array, Node.nothing(JavaType.OBJECT)))));
    }

    @Test
    void beforeJava8AFunctionIsAClassThatSeesFinalVariables() throws Exception {
        JavaType type = JavaType.of(Supplier.class);
        Node bits = Examples.call(BitSet.class.getConstructor());
        Node function =
                Node.of(new Operation(Operation.Kind.STAND_IN, null, type, JavaType.OBJECT), bits);
        Node root =
                Examples.call(ThreadLocal.class.getMethod("withInitial", Supplier.class), function);
        assertEquals(
                "BitSet set = new BitSet();\nThreadLocal.withInitial(() -> set)", written(8, root));
        assertEquals(
                "final BitSet set = new BitSet();\nSupplier supplier = new Supplier() {\n"
                        + "    @Override\n    public Object get() {\n        return set;\n    }\n};\n"
                        + "ThreadLocal.withInitial(supplier)",
                written(7, root));
    }

    @Test
    void aVariableTakesNoKeywordAndNoNameTwice() {
        VariableNames names = new VariableNames();
        assertEquals("theClass", names.take("class"));
        assertEquals("list", names.take("list"));
        assertEquals("list2", names.take("list"));
    }
}
