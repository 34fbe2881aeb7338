package jglean.search;

import jglean.runtime.Fixtures;

import java.util.EnumMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The members that a generated class has beside its tests. Each is there only if a test needs it.
 */
final class Helpers {
    /** A class in a template, such as `#java.io.File#`. */
    private static final Pattern CLASS = Pattern.compile("#([\\w.]+)#");

    /** Those that come before the tests, and those that come after them. */
    final Map<Code.Fact, Code> leading = new EnumMap<>(Code.Fact.class);

    final Map<Code.Fact, Code> trailing = new EnumMap<>(Code.Fact.class);

    private final Spelling spelling;

    /** It must come after the tests are written, so that their classes get the simple names. */
    Helpers(Spelling spelling, Framework framework) {
        this.spelling = spelling;
        addFiles();
        addStubs();
        trailing.put(
                Code.Fact.INJECTS,
                code(
                        "private static void inject(Object target, String name, Object value) throws Exception {",
                        "    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {",
                        "        for (#java.lang.reflect.Field# field : type.getDeclaredFields()) {",
                        "            if (field.getName().equals(name)) {",
                        "                field.setAccessible(true);",
                        "                field.set(target, value);",
                        "                return;",
                        "            }",
                        "        }",
                        "    }",
                        "    throw new NoSuchFieldException(name);",
                        "}"));
        if (framework != null) {
            addAmbient(framework);
        }
    }

    private void addFiles() {
        trailing.put(
                Code.Fact.USES_FIXTURE,
                code(
                        "private static #java.io.File# "
                                + Fixtures.METHOD
                                + "(String text) throws #java.io.IOException# {",
                        "    #java.io.File# file = #java.io.File#.createTempFile(\""
                                + Fixtures.PREFIX
                                + "\", \".txt\");",
                        "    file.deleteOnExit();",
                        "    #java.nio.file.Files#.write(file.toPath(), text.getBytes(\"UTF-8\"));",
                        "    return file;",
                        "}"));
    }

    /** Without lambdas and diamonds, for old projects. */
    private void addStubs() {
        trailing.put(
                Code.Fact.CHECKS_STUB,
                code(
                        "/** Those of its last call. Null if the method was not called. */",
                        "private static #java.util.List#<Object> argumentsOf(Object stub, String method) {",
                        "    return ((Stub) #java.lang.reflect.Proxy#.getInvocationHandler(stub)).received.get(method);",
                        "}"));
        trailing.put(
                Code.Fact.USES_STUB,
                code(
                        "/** A method gives the values after its name in turn, and repeats the last. */",
                        "private static <T> T stub(Class<T> type, Object... namesAndValues) {",
                        "    Stub stub = new Stub();",
                        "    stub.answers.addAll(#java.util.Arrays#.asList(namesAndValues));",
                        "    Class<?>[] types = {type};",
                        "    return type.cast(#java.lang.reflect.Proxy#.newProxyInstance(type.getClassLoader(), types, stub));",
                        "}",
                        "",
                        "private static final class Stub implements #java.lang.reflect.InvocationHandler# {",
                        "    final #java.util.List#<Object> answers = new #java.util.ArrayList#<Object>();",
                        "    final #java.util.Map#<String, #java.util.List#<Object>> received = new #java.util.HashMap#<String, #java.util.List#<Object>>();",
                        "",
                        "    @Override",
                        "    public Object invoke(Object proxy, #java.lang.reflect.Method# method, Object[] arguments) throws Throwable {",
                        "        if (method.getDeclaringClass() == Object.class) {",
                        "            return arguments == null ? method.invoke(this) : (Object) (proxy == arguments[0]);",
                        "        }",
                        "        String name = method.getName();",
                        "        received.put(name, #java.util.Arrays#.asList(arguments == null ? new Object[0] : arguments));",
                        "        Class<?> type = method.getReturnType();",
                        "        for (int i = 0; i < answers.size(); i += 2) {",
                        "            if (name.equals(answers.get(i))) {",
                        "                if (i + 2 < answers.size() && name.equals(answers.get(i + 2))) {",
                        "                    answers.set(i, \"\");",
                        "                }",
                        "                Object answer = answers.get(i + 1);",
                        "                if (answer instanceof Throwable && !type.isInstance(answer)) {",
                        "                    throw (Throwable) answer;",
                        "                }",
                        "                return answer;",
                        "            }",
                        "        }",
                        "        return type == void.class ? null : #java.lang.reflect.Array#.get(#java.lang.reflect.Array#.newInstance(type, 1), 0);",
                        "    }",
                        "}"));
    }

    private void addAmbient(Framework framework) {
        String before = "@#" + framework.hook("Before") + "#\n" + framework.modifier() + "void ";
        String after = "@#" + framework.hook("After") + "#\n" + framework.modifier() + "void ";
        leading.put(
                Code.Fact.SETS_INPUT,
                code(
                        "private final #java.io.InputStream# keyboard = System.in;",
                        "",
                        after + "restoreInput() {",
                        "    System.setIn(keyboard);",
                        "}"));
        trailing.put(
                Code.Fact.SETS_INPUT,
                code(
                        "private static void typeIn(String text) {",
                        "    System.setIn(new #java.io.ByteArrayInputStream#(text.getBytes()));",
                        "}"));
        leading.put(
                Code.Fact.CHECKS_OUTPUT,
                code(
                        "private final #java.io.PrintStream# console = System.out;",
                        "",
                        "private final #java.io.ByteArrayOutputStream# output = new #java.io.ByteArrayOutputStream#();",
                        "",
                        before + "captureOutput() {",
                        "    output.reset();",
                        "    System.setOut(new #java.io.PrintStream#(output, true));",
                        "}",
                        "",
                        after + "restoreOutput() {",
                        "    System.setOut(console);",
                        "}"));
        trailing.put(
                Code.Fact.CHECKS_OUTPUT,
                code(
                        "private String printed() {",
                        "    return output.toString().replace(System.lineSeparator(), \"\\n\");",
                        "}"));
        leading.put(
                Code.Fact.SETS_REQUEST,
                code(
                        after + "clearRequest() {",
                        "    #" + Ambient.REQUEST_HOLDER + "#.resetRequestAttributes();",
                        "}"));
        leading.put(
                Code.Fact.SETS_AUTHENTICATION,
                code(
                        after + "clearAuthentication() {",
                        "    #" + Ambient.SECURITY_HOLDER + "#.clearContext();",
                        "}"));
    }

    private Code code(String... lines) {
        String template = String.join("\n", lines);
        Matcher found = CLASS.matcher(template);
        Code code = Code.NONE;
        int end = 0;
        for (; found.find(); end = found.end()) {
            code =
                    Code.of(
                            code,
                            template.substring(end, found.start()),
                            spelling.name(found.group(1)));
        }
        return Code.of(code, template.substring(end));
    }
}
