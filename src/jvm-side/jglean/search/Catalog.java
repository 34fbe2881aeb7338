package jglean.search;

import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the operations that make an object of a type, and those that change one. */
final class Catalog {
    private static final int MAX_STAND_IN_METHODS = 4;
    private static final int MAX_STUB_ANSWERS = 12;

    /** Nearly everything is one of these, so asking for one says nothing of what is meant. */
    private static final List<Class<?>> VAGUE =
            Arrays.asList(Object.class, Comparable.class, Serializable.class, Cloneable.class);

    /** The makers of one type, in groups that each get their share of the draws. */
    static final class Makers {
        final List<Operation> direct = new ArrayList<>();
        final List<Operation> constants = new ArrayList<>();

        /** Methods of other objects. */
        final List<Operation> derived = new ArrayList<>();

        final List<Operation> functions = new ArrayList<>();

        /** The last resort for an interface. May be null. */
        Operation stub;

        boolean isEmpty() {
            return direct.isEmpty()
                    && constants.isEmpty()
                    && derived.isEmpty()
                    && functions.isEmpty();
        }
    }

    final Target target;
    final Members members;

    private final Map<JavaType, Makers> makers = new HashMap<>();
    private final Map<JavaType, List<Operation>> steps = new HashMap<>();
    private final Map<Class<?>, List<Class<?>>> sources = new HashMap<>();
    private final Release release;

    Catalog(Target target) throws IOException {
        release = new Release(target.job);
        this.target = target;
        members = new Members(target);
    }

    static boolean isVague(JavaType type) {
        return VAGUE.contains(type.raw);
    }

    /** What tests can call: the class's own members, and the methods that it inherits. */
    List<Operation> entries() {
        return entries(target.family);
    }

    List<Operation> entries(List<Class<?>> classes) {
        List<Operation> entries = new ArrayList<>();
        for (Class<?> type : classes) {
            Set<String> seen = new HashSet<>();
            for (JavaType element : Members.ELEMENTS) {
                List<Operation> found =
                        new ArrayList<>(calls(members.instantiate(type, element), type));
                for (Member member : Members.declared(type)) {
                    if (member instanceof Executable
                            && members.isEntry(member)
                            && !isImplicit(member)) {
                        found.add(members.bind(member, null, null, element));
                    }
                }
                for (Operation entry : found) {
                    if (entry != null && seen.add(entry.member + Arrays.toString(entry.inputs))) {
                        entries.add(entry);
                    }
                }
            }
        }
        return entries;
    }

    /** Whether the compiler wrote this method of an enum. */
    private static boolean isImplicit(Member member) {
        return member.getDeclaringClass().isEnum()
                && member.toString().matches(".*\\.(values\\(|valueOf\\(java\\.lang\\.String)\\)");
    }

    /**
     * The methods of a type that may lead into the class under test, for an object of class
     * `actual`.
     */
    List<Operation> calls(JavaType type, Class<?> actual) {
        Set<String> overridden = new HashSet<>();
        for (Class<?> owner : Members.hierarchy(actual)) {
            for (Member member :
                    Loader.isProject(owner)
                            ? Members.declared(owner)
                            : Collections.<Member>emptyList()) {
                overridden.add(member.getName());
            }
        }
        boolean isLambda = actual.isSynthetic();
        List<Operation> calls = new ArrayList<>();
        for (Operation method : members.of(type)) {
            Member member = method.member;
            boolean isInherited =
                    member.getDeclaringClass() != Object.class
                            && member.getDeclaringClass() != Enum.class
                            && (JdkSamples.isCall(member)
                                    || isLambda && Modifier.isAbstract(member.getModifiers()));
            if (member instanceof Method
                    && !member.getName().equals("finalize")
                    && (overridden.contains(member.getName()) || isInherited)) {
                calls.add(method);
            }
        }
        return calls;
    }

    List<Operation> steps(JavaType type) {
        List<Operation> known = steps.get(type);
        if (known == null) {
            known = new ArrayList<>();
            for (Operation method :
                    Observer.isMutable(type.raw)
                            ? members.of(type)
                            : Collections.<Operation>emptyList()) {
                Member member = method.member;
                if (member instanceof Field) {
                    if (!Modifier.isFinal(member.getModifiers())
                            && Modifier.isPublic(member.getModifiers())) {
                        known.add(
                                new Operation(
                                        Operation.Kind.STEP, member, type, type, method.result));
                    }
                } else if (Loader.isProject(member.getDeclaringClass())
                        ? mayChange(method)
                        : JdkSamples.isStep(method)) {
                    known.add(method.asStep());
                    if (member.getName().matches("(add|put|set|append|push|offer|insert|with).*")) {
                        known.add(method.asStep());
                    }
                }
            }
            steps.put(type, known);
        }
        return known;
    }

    private static boolean mayChange(Operation method) {
        return method.result.raw == void.class
                || !method.member
                                .getName()
                                .matches(
                                        "(is|has|to|as|contains|equals|hashCode|compare|size|length|clone|copy|indexOf)([A-Z].*)?")
                        && !Observer.isGetter(method);
    }

    Makers makers(JavaType wanted) {
        Makers known = makers.get(wanted);
        if (known == null) {
            known = new Makers();
            addFromJdk(wanted, known);
            addFunctions(wanted, known, 1);
            for (Class<?> source : sources(wanted.raw, known.isEmpty())) {
                addFrom(source, wanted, known);
            }
            if (known.direct.isEmpty() && known.constants.isEmpty() && known.functions.isEmpty()) {
                addFunctions(wanted, known, MAX_STAND_IN_METHODS);
            }
            if (known.functions.isEmpty() && (known.isEmpty() || Loader.isProject(wanted.raw))) {
                known.stub = stub(wanted);
            }
            makers.put(wanted, known);
        }
        return known;
    }

    private void addFromJdk(JavaType wanted, Makers found) {
        if (Loader.isProject(wanted.raw)) {
            return;
        }
        for (JdkSamples.Sample sample : JdkSamples.ALL) {
            if (isVague(wanted)
                    ? sample.type == wanted.raw
                    : wanted.raw.isAssignableFrom(sample.type)) {
                for (Operation maker : bind(sample.member(), wanted)) {
                    found.direct.add(sample.fill(maker));
                    // Most collections that a test needs are lists with something in them.
                    for (int i = 0; i < 4 && maker.member.getName().equals("asList"); i++) {
                        found.direct.add(maker);
                    }
                }
            }
        }
        if (isVague(wanted)) {
            return;
        }
        boolean needsConstructors = found.direct.isEmpty() && JdkSamples.isPlain(wanted.raw);
        for (Member member : Members.declared(wanted.raw)) {
            if (member instanceof Field || needsConstructors && member instanceof Constructor) {
                add(member, wanted, found);
            }
        }
        for (Class<?> owner : JdkSamples.CONSTANTS) {
            for (Member member :
                    owner == wanted.raw
                            ? Collections.<Member>emptyList()
                            : Members.declared(owner)) {
                if (member instanceof Field) {
                    add(member, wanted, found);
                }
            }
        }
    }

    /**
     * The classes that may make a type. jglean searches the class path, where that is called for.
     */
    private List<Class<?>> sources(Class<?> wanted, boolean hasNoMaker) {
        List<Class<?>> known = sources.get(wanted);
        if (known == null) {
            Set<Class<?>> found = new LinkedHashSet<>();
            if (Loader.isProject(wanted)) {
                found.add(wanted);
            }
            if (Loader.isProject(wanted)
                    || hasNoMaker && !VAGUE.contains(wanted) && !wanted.isArray()) {
                found.addAll(target.makersOf(wanted));
            }
            if (!VAGUE.contains(wanted)) {
                found.addAll(target.family);
            }
            known = new ArrayList<>(found);
            sources.put(wanted, known);
        }
        return known;
    }

    private void addFrom(Class<?> source, JavaType wanted, Makers found) {
        for (Member member :
                target.sees(source) ? Members.declared(source) : Collections.<Member>emptyList()) {
            add(member, wanted, found);
        }
    }

    private void add(Member member, JavaType wanted, Makers found) {
        Class<?> made =
                member instanceof Method
                        ? ((Method) member).getReturnType()
                        : member instanceof Field
                                ? ((Field) member).getType()
                                : member.getDeclaringClass();
        if (!wanted.raw.isAssignableFrom(made) || !target.sees(member)) {
            return;
        }
        boolean isForeign = !Loader.isProject(wanted.raw) && !Loader.isProject(made);
        if (!members.isEntry(member)) {
            if (member instanceof Method && !Members.isStatic(member)) {
                found.derived.addAll(bind(member, wanted));
            }
        } else if (member instanceof Field) {
            found.constants.addAll(bind(member, wanted));
            boolean isUsed =
                    target.constants.contains(
                            member.getDeclaringClass().getName() + "." + member.getName());
            for (int i = 0; i < 3 && isUsed; i++) {
                found.constants.addAll(bind(member, wanted));
            }
        } else if (!(member.getDeclaringClass().isEnum() && member.getName().equals("valueOf"))) {
            (isForeign && Loader.isProject(member.getDeclaringClass())
                            ? found.derived
                            : found.direct)
                    .addAll(bind(member, wanted));
        }
    }

    private List<Operation> bind(Member member, JavaType wanted) {
        List<Operation> bound = new ArrayList<>();
        if (!release.has(member)) {
            return bound;
        }
        List<JavaType> elements = new ArrayList<>(Arrays.asList(Members.ELEMENTS));
        // Code that takes a raw collection casts its elements to what it really wants.
        if (!wanted.isGeneric()
                && wanted.raw.getTypeParameters().length > 0
                && !target.tested.isEmpty()) {
            elements.add(JavaType.OBJECT);
        }
        for (JavaType element : elements) {
            Operation maker = members.bind(member, null, wanted, element);
            if (maker != null
                    && (bound.isEmpty() || !Arrays.equals(bound.get(0).inputs, maker.inputs))) {
                bound.add(maker);
            }
        }
        return bound;
    }

    /** An interface without wildcards. Null if a test cannot implement the type. */
    private JavaType implementable(JavaType wanted) {
        if (!wanted.raw.isInterface()
                || wanted.raw.isAnnotation()
                || isVague(wanted)
                || !target.sees(wanted.raw)) {
            return null;
        }
        Map<TypeVariable<?>, JavaType> given = wanted.bindings();
        return JavaType.declared(wanted.raw)
                .substitute(
                        it -> {
                            JavaType argument = given.get(it);
                            return argument == null
                                            || argument.isWildcard()
                                                    && argument.bound().raw == Object.class
                                    ? JavaType.of(JavaType.erase(it))
                                    : argument.bound();
                        });
    }

    /** It answers the methods that the class under test calls. */
    private Operation stub(JavaType wanted) {
        JavaType type = implementable(wanted);
        if (type == null) {
            return null;
        }
        List<String> names = new ArrayList<>();
        List<JavaType> results = new ArrayList<>();
        for (Operation method : members.of(type)) {
            String name = method.member.getName();
            boolean isCalled =
                    Members.hierarchy(type.raw).stream()
                            .anyMatch(
                                    owner -> target.called.contains(owner.getName() + "." + name));
            if (isCalled
                    && !name.matches("equals|hashCode|getClass")
                    && method.result.raw != void.class
                    && !names.contains(name)
                    && names.size() < MAX_STUB_ANSWERS) {
                // A second answer lets a loop end.
                int count = method.result.raw == boolean.class ? 2 : 1;
                names.addAll(Collections.nCopies(count, name));
                results.addAll(Collections.nCopies(count, method.result));
            }
        }
        Operation stub =
                new Operation(Operation.Kind.STUB, null, type, results.toArray(new JavaType[0]));
        stub.answered = names.toArray(new String[0]);
        return stub;
    }

    private void addFunctions(JavaType wanted, Makers found, int maxMethods) {
        Class<?> raw = wanted.raw;
        boolean isMeantForLambdas =
                Loader.isProject(raw)
                        || raw.isAnnotationPresent(FunctionalInterface.class)
                        || maxMethods > 1;
        JavaType type = implementable(wanted);
        if (type == null || !isMeantForLambdas) {
            return;
        }
        List<Operation> methods = members.abstractMethods(type);
        List<JavaType> results = new ArrayList<>();
        for (Operation method : methods) {
            if (((Method) method.member).getTypeParameters().length > 0) {
                return;
            }
            if (method.result.raw != void.class) {
                results.add(method.result);
            }
        }
        if (methods.size() > maxMethods || methods.isEmpty() && maxMethods == 1) {
            return;
        }
        Operation standIn =
                new Operation(
                        Operation.Kind.STAND_IN, null, type, results.toArray(new JavaType[0]));
        found.functions.addAll(Collections.nCopies(3, standIn));
        if (methods.size() == 1) {
            Operation method = methods.get(0);
            found.functions.add(new Operation(Operation.Kind.THROWS, null, type));
            if (method.inputs.length > 1 && method.result.accepts(method.inputs[1])) {
                found.functions.addAll(
                        Collections.nCopies(3, new Operation(Operation.Kind.IDENTITY, null, type)));
            }
            if (method.inputs.length == 2
                    && method.result.raw == boolean.class
                    && !method.inputs[1].raw.isPrimitive()) {
                found.functions.addAll(
                        Collections.nCopies(
                                3,
                                new Operation(
                                        Operation.Kind.EQUALS, null, type, method.inputs[1])));
            }
        }
    }
}
