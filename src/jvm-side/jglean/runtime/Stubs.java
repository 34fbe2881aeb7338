package jglean.runtime;

import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Implements an interface that is too large for a test to spell out. A test that uses it gets a
 * copy of {@link #SOURCE}.
 */
public final class Stubs {
    public static final String METHOD = "stub";

    /**
     * In full names, as the test may import others that are spelled alike, and without lambdas for
     * old projects.
     */
    public static final String[] SOURCE = {
        "/** A method gives the values after its name in turn, and then repeats the last. Any other gives null, 0 or false. */",
        "private static <T> T " + METHOD + "(Class<T> type, Object... namesAndValues) {",
        "    final java.util.List<Object> answers = new java.util.ArrayList<Object>(java.util.Arrays.asList(namesAndValues));",
        "    return type.cast(java.lang.reflect.Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new java.lang.reflect.InvocationHandler() {",
        "        public Object invoke(Object proxy, java.lang.reflect.Method method, Object[] arguments) {",
        "            for (int i = 0; i < answers.size(); i += 2) {",
        "                if (method.getName().equals(answers.get(i))) {",
        "                    if (i + 2 < answers.size() && answers.get(i).equals(answers.get(i + 2))) {",
        "                        answers.set(i, \"\");",
        "                    }",
        "                    return answers.get(i + 1);",
        "                }",
        "            }",
        "            Class<?> result = method.getReturnType();",
        "            return result == void.class ? null : java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(result, 1), 0);",
        "        }",
        "    }));",
        "}",
    };

    private Stubs() {}

    public static Object stub(Class<?> type, Object... namesAndValues) {
        List<Object> answers = new ArrayList<>(Arrays.asList(namesAndValues));
        return Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> {
                    for (int i = 0; i < answers.size(); i += 2) {
                        if (method.getName().equals(answers.get(i))) {
                            if (i + 2 < answers.size()
                                    && answers.get(i).equals(answers.get(i + 2))) {
                                answers.set(i, "");
                            }
                            return answers.get(i + 1);
                        }
                    }
                    return method.getReturnType() == void.class
                            ? null
                            : blank(method.getReturnType());
                });
    }

    /** What a field of a type starts as. */
    public static Object blank(Class<?> type) {
        return Array.get(Array.newInstance(type, 1), 0);
    }
}
