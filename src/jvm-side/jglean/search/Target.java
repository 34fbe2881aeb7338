package jglean.search;

import jglean.runtime.Guard;
import jglean.runtime.Pipe;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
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

    /** The static fields that its code reads, as `owner.name`. */
    final Set<String> constants;

    /** The instance methods that its code calls, likewise. */
    final Set<String> called;

    private final String packageName;
    private final boolean seesPackage;
    private final Map<String, String[]> parameterNames = new HashMap<>();
    private final Map<Class<?>, List<Class<?>>> testedByParent = new HashMap<>();

    Target(Job job) throws IOException {
        this.job = job;
        loader = Loader.open(job, Collections.emptyMap());
        packageName = job.packageName();
        seesPackage = job.is("seesPackage");
        constants = new HashSet<>(job.all("constant"));
        called = new HashSet<>(job.all("called"));
        type = initialize(job.text("class"));
        addFamily(type);
        tested = visibleAmong(job.all("tested"));
        mentioned = visibleAmong(job.all("mentioned"));
        for (String[] row : job.rows("parameters")) {
            parameterNames.put(row[0], Arrays.copyOfRange(row, 1, row.length));
        }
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
        return other == type || other.getName().startsWith(type.getName() + "$");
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
        for (JavaType argument : wanted.arguments) {
            if (visible(argument) != argument) {
                return JavaType.of(wanted.raw);
            }
        }
        return wanted;
    }

    /** The parameter that takes an input. Null for another class, or one compiled without `-g`. */
    String parameterName(Node.Slot input) {
        Operation call = input.parent == null ? null : input.parent.node.operation;
        if (call == null || input.isReceiver() || !(call.member instanceof Executable)) {
            return null;
        }
        StringBuilder key =
                new StringBuilder(call.member.getDeclaringClass().getName()).append(' ');
        key.append(call.member instanceof Method ? call.member.getName() : "<init>");
        for (Class<?> type : ((Executable) call.member).getParameterTypes()) {
            boolean isText = type == String.class || type == String[].class;
            key.append(' ').append(isText ? type.getSimpleName() : type.getTypeName());
        }
        String[] names = parameterNames.get(key.toString());
        int index = input.index - (call.hasReceiver() ? 1 : 0);
        return names == null || index >= names.length ? null : names[index];
    }
}
