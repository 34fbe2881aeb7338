package jglean.search;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

class ClassBytesTest {
    public abstract static class Meter {
        final long start;

        protected Meter(double scale, String unit) {
            start = read(scale, 'x', new int[] {unit.length()}, true);
        }

        public abstract long read(double scale, char tag, int[] digits, boolean isExact);

        public abstract void reset(long to, Object why);
    }

    @Test
    void everyKindOfArgumentReachesTheHandlerEvenFromTheConstructor() throws Exception {
        List<Method> methods =
                Arrays.asList(
                        Meter.class.getMethod(
                                "read", double.class, char.class, int[].class, boolean.class),
                        Meter.class.getMethod("reset", long.class, Object.class));
        byte[] bytes =
                ClassBytes.of(
                        "Made", Meter.class, Meter.class.getDeclaredConstructors()[0], methods);
        Class<?> made =
                new ClassLoader(getClass().getClassLoader()) {
                    final Class<?> type = defineClass("Made", bytes, 0, bytes.length);
                }.type;
        made.getField(ClassBytes.METHODS).set(null, methods.toArray(new Method[0]));
        List<String> calls = new ArrayList<>();
        InvocationHandler handler =
                (proxy, method, arguments) -> {
                    calls.add(method.getName() + Arrays.deepToString(arguments));
                    return 7L;
                };
        Meter meter = (Meter) made.getConstructors()[0].newInstance(handler, 1.5, "km");
        meter.reset(3, "worn");
        assertEquals(7, meter.start);
        assertEquals(Arrays.asList("read[1.5, x, [2], true]", "reset[3, worn]"), calls);
    }
}
