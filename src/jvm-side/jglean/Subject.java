package jglean;

import static jglean.Reflection.call;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** A test, or a class or a method that holds tests, named as its framework shows it. */
final class Subject {
    /** Annotations by which a class declares the order of its tests, unless that is random. */
    private static final String ORDERS = "TestMethodOrder|FixMethodOrder|Stepwise";

    /** The class whose JUnit 4 runner was entered last. It stands for tests that have no class. */
    static final ThreadLocal<String> RUNNER = new InheritableThreadLocal<>();

    /** Tells it from the others that run at the same time. */
    String id = "";

    /** Its class, then the classes through which the framework came to it. */
    final List<String> classes = new ArrayList<>();

    String method = "";

    /** Null where the framework does not say. */
    String parameters;

    int firstRow = 1;

    /** Whether the later tests of its class may lean on it. */
    boolean isOrdered;

    Message message() {
        Message message = new Message().text(id).texts(classes).text(method);
        message.text(parameters == null ? "?" : parameters);
        return message.number(firstRow).number(isOrdered ? 1 : 0);
    }

    /** The outermost method counts, as a dynamic test may name any source. */
    static Subject ofPlatform(Object descriptor) {
        Subject subject = new Subject();
        subject.id = call(descriptor, "getUniqueId").toString();
        if (Boolean.TRUE.equals(call(descriptor, "isTest"))) {
            subject.method = ((String) call(descriptor, "getDisplayName")).trim();
        }
        for (Object at = descriptor; at != null; at = call(at, "getParent")) {
            Object source = call(at, "getSource");
            Object method = call(source, "getMethodName");
            if (method != null) {
                subject.classes.clear();
                subject.method = (String) method;
                subject.parameters = (String) call(source, "getMethodParameterTypes");
            }
            Object type = call(source, "getClassName");
            if (type != null) {
                subject.classes.add((String) type);
            }
        }
        subject.isOrdered =
                !subject.classes.isEmpty() && isOrdered(Reflection.load(subject.classes.get(0)));
        return subject;
    }

    /** A display name is {@code method(class)}, and runners add arguments to the method. */
    static Subject ofJUnit4(Object description) {
        Subject subject = new Subject();
        String name = (String) call(description, "getDisplayName");
        int open = name.endsWith(")") ? openingBracket(name) : -1;
        String owner = open < 0 ? name : name.substring(open + 1, name.length() - 1);
        String shown = name.substring(0, Math.max(open, 0));
        Class<?> type = Reflection.load(owner);
        subject.id = name;
        subject.firstRow = 0;
        if (type == null && open >= 0 && RUNNER.get() != null) {
            subject.classes.add(RUNNER.get());
            subject.method = shown;
        } else {
            subject.classes.add(owner);
            subject.method = shown.equals("initializationError") ? "" : methodIn(shown, type);
            subject.isOrdered = isOrdered(type);
        }
        return subject;
    }

    static Subject ofJUnit3(Object test) {
        Subject subject = new Subject();
        boolean wasPaused = Probes.pause(true);
        Object name = call(test, "getName");
        Probes.pause(wasPaused);
        subject.classes.add(test.getClass().getName());
        // A suite that cannot be built holds a made-up test of this name.
        subject.method = name instanceof String && !name.equals("warning") ? (String) name : "";
        subject.id = subject.method + "(" + test.getClass().getName() + ")";
        return subject;
    }

    static Subject ofTestNgClass(Object resultOrMethod) {
        Subject subject = new Subject();
        subject.id = String.valueOf(call(call(resultOrMethod, "getTestClass"), "getName"));
        subject.classes.add(subject.id);
        return subject;
    }

    static Subject ofTestNg(Object method) {
        Subject subject = ofTestNgClass(method);
        subject.method = (String) call(method, "getMethodName");
        subject.id += "#" + subject.method;
        for (Object other : (Object[]) call(call(method, "getTestClass"), "getTestMethods")) {
            subject.isOrdered |= priority(other) > priority(method);
        }
        return subject;
    }

    static int priority(Object testNgMethod) {
        Object priority = call(testNgMethod, "getPriority");
        return priority == null ? 0 : (Integer) priority;
    }

    /** The one that the last bracket closes. The name of a Cucumber feature may hold others. */
    private static int openingBracket(String name) {
        int depth = 0;
        for (int at = name.length() - 1; at >= 0; at--) {
            depth += name.charAt(at) == ')' ? 1 : name.charAt(at) == '(' ? -1 : 0;
            if (depth == 0) {
                return at;
            }
        }
        return -1;
    }

    /** Kotlin and Spock allow blanks in a name, so only the class can tell where that ends. */
    private static String methodIn(String shown, Class<?> type) {
        if (shown.startsWith("[") && shown.endsWith(")")) {
            return shown.substring(shown.lastIndexOf('(') + 1, shown.length() - 1);
        }
        String first = shown.split("[\\[( ]", 2)[0];
        if (type == null || first.equals(shown)) {
            return first;
        }
        String whole = shown.split("\\[", 2)[0].trim();
        boolean hasFirst = false;
        for (Method method : type.getMethods()) {
            if (method.getName().equals(whole)) {
                return whole;
            }
            hasFirst |= method.getName().equals(first);
        }
        return hasFirst ? first : whole;
    }

    static boolean isOrdered(Class<?> type) {
        for (Annotation it : type == null ? new Annotation[0] : type.getAnnotations()) {
            if (it.annotationType().getSimpleName().matches(ORDERS)) {
                return !String.valueOf(call(it, "value")).matches(".*Random|DEFAULT|JVM");
            }
        }
        return false;
    }
}
