package jglean.search;

import jglean.runtime.Guard;
import jglean.runtime.Pipe;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The class under test, and what a test of it can see. */
final class Target {
    final Job job;
    final Loader loader;
    final Class<?> type;

    /** The class and those of its nested classes that a test can name. */
    final List<Class<?>> family = new ArrayList<>();

    /** The types that its code asks about with `instanceof`, or casts to. */
    final List<Class<?>> tested;

    /** Its class literals. */
    final List<Class<?>> mentioned;

    /** The exceptions that it catches. */
    final List<Class<?>> caught;

    /** The static fields that its code reads, as `owner.name`. */
    final Set<String> constants;

    /** The instance methods that its code calls, likewise. */
    final Set<String> called;

    private final Set<String> unwritten;
    private final Set<String> setProperties = new HashSet<>();
    private final Set<Class<?>> named = new HashSet<>();
    private final String packageName;
    private final boolean seesPackage;
    private final Map<String, String[]> parameterNames = new HashMap<>();
    private final Map<Class<?>, List<Class<?>>> testedByParent = new HashMap<>();

    Target(Job job, Loader loader) {
        this.job = job;
        this.loader = loader;
        loader.activate();
        packageName = job.packageName();
        seesPackage = job.is("seesPackage");
        constants = new HashSet<>(job.all("constant"));
        called = new HashSet<>(job.all("called"));
        type = initialize(job.text("class"));
        addFamily(type);
        tested = visibleAmong(job.all("tested"));
        mentioned = visibleAmong(job.all("mentioned"));
        caught = visibleAmong(job.all("caught"));
        unwritten = new HashSet<>(job.all("unwritten"));
        job.rows("parameters").forEach(this::addParameterNames);
        for (String method : called) {
            String name = method.substring(method.lastIndexOf('.') + 1);
            setProperties.add(
                    name.replaceFirst("^(set|with)(?=[A-Z])", "").toLowerCase(Locale.ROOT));
        }
    }

    private void addParameterNames(String[] row) {
        parameterNames.put(row[0], Arrays.copyOfRange(row, 1, row.length));
    }

    /** Randoop gets only plain values, with no mocks and no set-up. */
    boolean writesTests() {
        return !job.all("framework").isEmpty();
    }

    /** The helper that a test needs for that came with Java 7. */
    boolean prints() {
        return constants.contains("java.lang.System.out") && writesTests() && job.level() >= 7;
    }

    /** Whether a text is a few words that stand in the class. */
    boolean isOwnWord(String text) {
        String encoded = Literals.encode(text);
        return text.matches("([a-z:]+/)*[A-Za-z][A-Za-z _-]{2,24}")
                && job.rows("value").stream().anyMatch(row -> row[1].equals(encoded));
    }

    /** Whether its code seems to set what a getter reads. */
    boolean sets(Member getter) {
        return setProperties.contains(Roles.property(getter).toLowerCase(Locale.ROOT));
    }

    /** Whether the compiler wrote a member, or a tool such as Lombok. */
    boolean isUnwritten(Member member) {
        String name = member instanceof Constructor ? "<init>" : member.getName();
        boolean isOfEnum =
                member.getDeclaringClass().isEnum()
                        && member.toString()
                                .matches(".*\\.(values\\(|valueOf\\(java\\.lang\\.String)\\)");
        return isOfEnum || unwritten.contains(member.getDeclaringClass().getName() + "." + name);
    }

    private Class<?> initialize(String name) {
        if (job.hung().contains(Guard.begin(Long.MAX_VALUE))) {
            throw new Refusal("its static initializer hangs");
        }
        try {
            Class<?> loaded = Class.forName(name, true, loader);
            loaded.getDeclaredMethods();
            return loaded;
        } catch (UnsupportedClassVersionError newer) {
            throw new Refusal("it was compiled for a later Java than this JDK; set JAVA_HOME");
        } catch (ClassNotFoundException | NoClassDefFoundError missing) {
            throw new Refusal("the class path lacks " + missing.getMessage().replace('/', '.'));
        } catch (Guard.Stopped stopped) {
            throw stopped;
        } catch (Error failure) {
            throw new Refusal(
                    "its static initializer failed: "
                            + (failure.getCause() == null ? failure : failure.getCause()));
        } finally {
            Guard.end();
        }
    }

    private void addFamily(Class<?> member) {
        if (!sees(member)) {
            return;
        }
        family.add(member);
        Class<?>[] nested = member.getDeclaredClasses();
        Arrays.sort(nested, Comparator.comparing(Class::getName));
        for (Class<?> each : nested) {
            addFamily(each);
        }
    }

    List<Class<?>> testedBelow(Class<?> parent) {
        return testedByParent.computeIfAbsent(
                parent,
                key ->
                        tested.stream()
                                .filter(it -> it != parent && parent.isAssignableFrom(it))
                                .collect(Collectors.toList()));
    }

    /** The classes that may make a type: its subtypes, and those with a member that gives one. */
    List<Class<?>> makersOf(Class<?> wanted) {
        return ask("makers", wanted.getName());
    }

    /** The public classes through which the project uses this one. */
    List<Class<?>> callers() {
        return ask("callers", "");
    }

    private List<Class<?>> ask(String kind, String question) {
        return visibleAmong(Arrays.asList(Pipe.askText(kind, question).split("\n")));
    }

    private List<Class<?>> visibleAmong(List<String> names) {
        List<Class<?>> found = new ArrayList<>();
        for (String name : names) {
            Class<?> named = name.isEmpty() ? null : loader.find(name);
            if (named != null && sees(named)) {
                found.add(named);
            }
        }
        return found;
    }

    /** Whether a class is the one under test, or lies inside it. */
    boolean owns(Class<?> other) {
        return owns(other.getName());
    }

    boolean owns(String other) {
        return other.equals(type.getName()) || other.startsWith(type.getName() + "$");
    }

    boolean sees(Class<?> other) {
        if (other.isArray()) {
            return sees(other.getComponentType());
        }
        if (other.isPrimitive()) {
            return true;
        }
        try {
            String name = other.getName();
            boolean isInternal =
                    !Loader.isProject(other)
                            && (name.startsWith("sun.")
                                    || name.startsWith("jdk.")
                                    || name.startsWith("com.sun."));
            return !isInternal
                    && !other.isSynthetic()
                    && other.getCanonicalName() != null
                    && allows(other.getModifiers(), other)
                    && (other.getDeclaringClass() == null || sees(other.getDeclaringClass()));
        } catch (LinkageError broken) {
            return false;
        }
    }

    boolean sees(Member member) {
        return !member.isSynthetic() && allows(member.getModifiers(), member.getDeclaringClass());
    }

    private boolean allows(int modifiers, Class<?> owner) {
        return Modifier.isPublic(modifiers)
                || seesPackage
                        && !Modifier.isPrivate(modifiers)
                        && packageOf(owner).equals(packageName);
    }

    static String packageOf(Class<?> type) {
        return type.getName().substring(0, Math.max(0, type.getName().lastIndexOf('.')));
    }

    /** The nearest supertype that a test can name. */
    JavaType visible(JavaType wanted) {
        if (!sees(wanted.raw)) {
            Class<?> parent = wanted.raw.getSuperclass();
            return parent == null ? JavaType.OBJECT : visible(wanted.as(parent));
        }
        return seesAll(wanted) ? wanted : JavaType.of(wanted.raw);
    }

    private boolean seesAll(JavaType type) {
        return sees(type.raw) && Arrays.stream(type.arguments).allMatch(this::seesAll);
    }

    /** The parameter that takes an input. Null for the JDK, or a class compiled without `-g`. */
    String parameterName(Node.Slot input) {
        Operation call = input.parent == null ? null : input.parent.node.operation;
        return call == null || input.isReceiver() ? null : parameterName(call, input.index);
    }

    String parameterName(Operation call, int input) {
        if (!(call.member instanceof Executable) || input >= call.arity) {
            return null;
        }
        Class<?> owner = call.member.getDeclaringClass();
        if (Loader.isProject(owner) && named.add(owner)) {
            for (String row : Pipe.askText("parameters", owner.getName()).split("\n")) {
                addParameterNames(row.split("\t"));
            }
        }
        StringBuilder key =
                new StringBuilder(call.member.getDeclaringClass().getName()).append(' ');
        key.append(call.member instanceof Method ? call.member.getName() : "<init>");
        for (Class<?> type : ((Executable) call.member).getParameterTypes()) {
            boolean isText = type == String.class || type == String[].class;
            key.append(' ').append(isText ? type.getSimpleName() : type.getTypeName());
        }
        String[] names = parameterNames.get(key.toString());
        int index = input - (call.hasReceiver() ? 1 : 0);
        return names == null || index >= names.length ? null : names[index];
    }
}
