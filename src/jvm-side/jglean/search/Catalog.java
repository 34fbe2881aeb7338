package jglean.search;

import jglean.runtime.Coverage;

import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the operations that make an object of a type, and those that change one. */
final class Catalog {
    private static final int MAX_STAND_IN_METHODS = 4;

    /** Nearly everything is one of these, so asking for one says nothing of what is meant. */
    private static final List<Class<?>> VAGUE =
            Arrays.asList(Object.class, Comparable.class, Serializable.class, Cloneable.class);

    private static final List<Class<?>> RARE_COLLECTIONS =
            Arrays.asList(
                    ArrayDeque.class,
                    ConcurrentHashMap.class,
                    LinkedHashMap.class,
                    LinkedList.class,
                    Properties.class,
                    TreeMap.class,
                    TreeSet.class);

    /** The makers of one type, in groups that each get their share of the draws. */
    static final class Makers {
        final List<Operation> direct = new ArrayList<>();
        final List<Operation> constants = new ArrayList<>();

        /** Methods of other objects. */
        final List<Operation> derived = new ArrayList<>();

        final List<Operation> functions = new ArrayList<>();

        /** A mock without answers. May be null. */
        Operation mock;

        /** Whether a real one is never made, unless as a receiver. */
        boolean isService;

        boolean isEmpty() {
            return direct.isEmpty()
                    && constants.isEmpty()
                    && derived.isEmpty()
                    && functions.isEmpty();
        }
    }

    final Target target;
    final Members members;
    final Collaborators collaborators;
    final Wiring wiring;
    final Ambient[] ambient;

    private final Map<JavaType, Makers> makers = new HashMap<>();
    private final Map<JavaType, List<Operation>> steps = new HashMap<>();
    private final Map<Class<?>, List<Class<?>>> sources = new HashMap<>();
    private final Release release;
    private final StandIns standIns;

    Catalog(Target target) throws IOException {
        release = new Release(target.job);
        this.target = target;
        members = new Members(target);
        collaborators = new Collaborators(target, members);
        standIns = new StandIns(target, members, collaborators);
        wiring = new Wiring(target, members, collaborators, standIns);
        ambient = Ambient.of(target);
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
                            && isWorthCalling(member)) {
                        Operation entry = members.bind(member, null, null, element);
                        found.add(entry == null ? null : entry.with(ambient, target.loader));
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

    /** A constructor that only keeps its collaborators is tested by every other test. */
    private boolean isWorthCalling(Member member) {
        if (target.isUnwritten(member)) {
            return false;
        }
        boolean isWired =
                wiring.operation != null && member.equals(wiring.operation.member)
                        || member instanceof Constructor
                                && member.getDeclaringClass() == target.type
                                && wiring.isOfApplication();
        String name = target.type.getName() + ".<init>";
        return !isWired
                || Arrays.stream(Coverage.sites)
                        .anyMatch(it -> it.method.equals(name) && it.branches() > 0);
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
                    && !target.isUnwritten(member)
                    && (overridden.contains(member.getName()) || isInherited)) {
                calls.add(method.with(ambient, target.loader));
            }
        }
        return calls;
    }

    List<Operation> steps(JavaType type) {
        List<Operation> known = steps.get(type);
        if (known == null) {
            boolean isTarget = type.raw == target.type;
            known =
                    new ArrayList<>(
                            isTarget ? wiring.settings : Collections.<Operation>emptyList());
            for (Operation method :
                    Roles.isMutable(type.raw) && !(isTarget && wiring.isStateless)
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
            if (wiring.isOfApplication()) {
                keepPlainest(wanted, known);
            }
            if (known.direct.isEmpty() && known.constants.isEmpty() && known.functions.isEmpty()) {
                standIns.addFunctions(wanted, known.functions, MAX_STAND_IN_METHODS);
            }
            if (known.direct.isEmpty() && known.constants.isEmpty() && wanted.raw == target.type
                    || known.isEmpty()) {
                standIns.addSubclasses(wanted, known.direct);
            }
            addMock(wanted, known);
            makers.put(wanted, known);
        }
        return known;
    }

    /** The values of an application come from their own classes, in the commonest collections. */
    private void keepPlainest(JavaType wanted, Makers found) {
        if (wanted.raw.isEnum()) {
            found.direct.clear();
            found.derived.clear();
        }
        // Without setters, a constructor that takes nothing is there only for a framework.
        boolean hasSetters =
                members.of(wanted).stream()
                        .anyMatch(
                                it ->
                                        it.member.getName().startsWith("set")
                                                || it.member instanceof Field
                                                        && Modifier.isPublic(
                                                                it.member.getModifiers()));
        if (!hasSetters
                && Loader.isOwn(wanted.raw)
                && found.direct.stream()
                        .anyMatch(it -> it.member instanceof Constructor && it.inputs.length > 0)) {
            found.direct.removeIf(it -> it.member instanceof Constructor && it.inputs.length == 0);
        }
        Predicate<Operation> isPlain =
                maker -> {
                    Class<?> owner = maker.member.getDeclaringClass();
                    if (!Loader.isProject(wanted.raw)) {
                        return !Loader.isProject(owner)
                                && !(maker.member instanceof Constructor
                                        && RARE_COLLECTIONS.contains(owner));
                    }
                    boolean isOwn = owner == wanted.raw || owner == wanted.raw.getDeclaringClass();
                    return isOwn && !maker.hasReceiver()
                            || owner.getSimpleName().endsWith("Builder")
                                    && maker.result.raw == wanted.raw;
                };
        Predicate<Operation> isOfSubclass =
                maker ->
                        !maker.hasReceiver()
                                && wanted.raw.isAssignableFrom(maker.member.getDeclaringClass());
        boolean isAbstract =
                Loader.isProject(wanted.raw) && Modifier.isAbstract(wanted.raw.getModifiers());
        for (Predicate<Operation> isWanted :
                Arrays.asList(isAbstract ? isPlain.or(isOfSubclass) : isPlain, isOfSubclass)) {
            if (Stream.of(found.direct, found.derived).flatMap(List::stream).anyMatch(isWanted)) {
                found.direct.removeIf(isWanted.negate());
                found.derived.removeIf(isWanted.negate());
                return;
            }
        }
    }

    private void addMock(JavaType wanted, Makers found) {
        Class<?> type = wanted.raw;
        boolean isWanted;
        if (collaborators.hasMockito) {
            found.isService = collaborators.isService(type) && !target.owns(type);
            boolean isOpen =
                    Modifier.isAbstract(type.getModifiers()) && !collaborators.isValue(type);
            isWanted =
                    found.isService
                            || isOpen
                            || found.isEmpty() && !collaborators.isValue(type)
                            || found.isEmpty() && type.isInterface();
        } else {
            found.isService =
                    wiring.isOfApplication()
                            && found.functions.isEmpty()
                            && collaborators.isService(type);
            // Only a stub remembers the commands that it got.
            isWanted =
                    found.functions.isEmpty()
                            ? found.isEmpty() || Loader.isProject(type)
                            : Loader.isProject(type) && !collaborators.commandsOf(wanted).isEmpty();
        }
        if (isWanted && !isVague(wanted) && collaborators.canMock(type)) {
            found.mock = standIns.mock(wanted);
        }
        found.isService &= found.mock != null;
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
            Class<?> owner = member.getDeclaringClass();
            // What a service would return is better made by hand.
            boolean isOfService =
                    owner == target.type
                            ? wiring.isOnlyWay
                            : Loader.isProject(owner) && collaborators.isService(owner);
            if (member instanceof Method && !Members.isStatic(member) && !isOfService) {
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
