package jglean.search;

import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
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
    private final StandIns standIns;

    Catalog(Target target) throws IOException {
        release = new Release(target.job);
        this.target = target;
        members = new Members(target);
        standIns = new StandIns(target, members);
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
            if (Loader.isProject(owner)) {
                Members.declared(owner).forEach(it -> overridden.add(it.getName()));
            }
        }
        boolean isLambda = actual.isSynthetic();
        List<Operation> calls = new ArrayList<>();
        for (Operation method : members.of(type)) {
            Member member = method.member;
            boolean isInherited =
                    member.getDeclaringClass() != Object.class
                            && member.getDeclaringClass() != Enum.class
                            && (Roles.isCall(member)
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
                    Roles.isMutable(type.raw)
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
                } else if (Roles.isStep(method)) {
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

    Makers makers(JavaType wanted) {
        Makers known = makers.get(wanted);
        if (known == null) {
            known = new Makers();
            addFromJdk(wanted, known);
            standIns.addFunctions(wanted, known.functions, 1);
            for (Class<?> source : sources(wanted.raw, known.isEmpty())) {
                addFrom(source, wanted, known);
            }
            if (known.direct.isEmpty() && known.constants.isEmpty() && known.functions.isEmpty()) {
                standIns.addFunctions(wanted, known.functions, MAX_STAND_IN_METHODS);
            }
            if (known.functions.isEmpty() && (known.isEmpty() || Loader.isProject(wanted.raw))) {
                known.stub = standIns.stub(wanted);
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
        boolean needsConstructors = found.direct.isEmpty() && Roles.isPlain(wanted.raw);
        for (Member member : Members.declared(wanted.raw)) {
            if (member instanceof Field || needsConstructors && member instanceof Constructor) {
                add(member, wanted, found);
            }
        }
        for (Class<?> owner : JdkSamples.CONSTANTS) {
            for (Member member : Members.declared(owner)) {
                if (member instanceof Field && owner != wanted.raw) {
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
}
