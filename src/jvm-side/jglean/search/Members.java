package jglean.search;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.MalformedParameterizedTypeException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** Turns the members of classes into operations, in an order that is the same in every run. */
final class Members {
    /** What a type variable becomes when nothing says otherwise. */
    static final JavaType[] ELEMENTS = {JavaType.STRING, JavaType.INTEGER};

    private static final Class<?>[] BOUNDED = {
        Integer.class, String.class, RuntimeException.class, Thread.State.class
    };
    private static final Map<Class<?>, List<Member>> DECLARED = new HashMap<>();

    private final Target target;
    private final Map<JavaType, List<Operation>> methods = new HashMap<>();
    private final Map<Class<?>, List<Class<?>>> subtypes = new HashMap<>();

    Members(Target target) {
        this.target = target;
    }

    /** Empty for a class whose signatures name one that is missing. */
    static List<Member> declared(Class<?> type) {
        List<Member> known = DECLARED.get(type);
        if (known == null) {
            Map<String, Member> sorted = new TreeMap<>();
            try {
                for (Member[] members :
                        Arrays.<Member[]>asList(
                                type.getDeclaredConstructors(), type.getDeclaredMethods())) {
                    for (Member member : members) {
                        if (!member.isSynthetic()) {
                            sorted.put(
                                    member.getName()
                                            + Arrays.toString(
                                                    ((Executable) member).getParameterTypes()),
                                    member);
                        }
                    }
                }
                known = new ArrayList<>(sorted.values());
                known.addAll(Arrays.asList(type.getDeclaredFields()));
            } catch (LinkageError missing) {
                known = Collections.emptyList();
            }
            DECLARED.put(type, known);
        }
        return known;
    }

    /** A class, its superclasses, and then its interfaces. */
    static List<Class<?>> hierarchy(Class<?> type) {
        List<Class<?>> all = new ArrayList<>();
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
            all.add(each);
        }
        for (int i = 0; i < all.size(); i++) {
            for (Class<?> parent : all.get(i).getInterfaces()) {
                if (!all.contains(parent)) {
                    all.add(parent);
                }
            }
        }
        if (type.isInterface()) {
            all.add(Object.class);
        }
        return all;
    }

    static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    static boolean isInner(Class<?> type) {
        return type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
    }

    /** Whether a test can call or read this without an object of its class. */
    boolean isEntry(Member member) {
        Class<?> owner = member.getDeclaringClass();
        if (member instanceof Constructor) {
            // A type here has no place for the arguments of its outer class.
            boolean isInGeneric =
                    isInner(owner) && owner.getDeclaringClass().getTypeParameters().length > 0;
            return target.sees(member)
                    && !isInGeneric
                    && !Modifier.isAbstract(owner.getModifiers());
        }
        return target.sees(member)
                && isStatic(member)
                && (member instanceof Method || Modifier.isFinal(member.getModifiers()));
    }

    /** The instance methods and fields of a type, inherited ones included. */
    List<Operation> of(JavaType receiver) {
        List<Operation> known = methods.get(receiver);
        if (known != null) {
            return known;
        }
        known = new ArrayList<>();
        Set<String> signatures = new HashSet<>();
        for (Class<?> owner : hierarchy(receiver.raw)) {
            for (Member member : declared(owner)) {
                if (member instanceof Constructor || isStatic(member) || !target.sees(member)) {
                    continue;
                }
                boolean isGeneric =
                        member instanceof Method
                                && ((Method) member).getTypeParameters().length > 0;
                for (int i = 0; i < (isGeneric ? ELEMENTS.length : 1); i++) {
                    Operation bound = bind(member, receiver, null, ELEMENTS[i]);
                    if (bound != null && signatures.add(signature(bound))) {
                        known.add(bound);
                    }
                }
            }
        }
        methods.put(receiver, known);
        return known;
    }

    private static String signature(Operation operation) {
        return (operation.member instanceof Field ? "." : "")
                + operation.member.getName()
                + Arrays.toString(operation.inputs);
    }

    /** A class with a type for each of its variables. */
    JavaType instantiate(Class<?> type, JavaType element) {
        return JavaType.declared(type).substitute(new Choices(new HashMap<>(), element));
    }

    /**
     * Null if a test cannot use the member so. Without a `receiver` its class's variables are free.
     * With `wanted` they are chosen so that the result fits it.
     */
    Operation bind(Member member, JavaType receiver, JavaType wanted, JavaType element) {
        try {
            Operation bound = tryBind(member, receiver, wanted, element);
            if (bound != null && Loader.isProject(member.getDeclaringClass())) {
                ((AccessibleObject) member).setAccessible(true);
            }
            return bound;
        } catch (TypeNotPresentException
                | MalformedParameterizedTypeException
                | LinkageError broken) {
            return null;
        }
    }

    /** The step that gives a value to a field or a setter, even to a private field. May be null. */
    Operation setting(Member member, JavaType owner) {
        Operation bound = bind(member, owner, null, JavaType.STRING);
        if (bound == null || member instanceof Method) {
            return bound != null && bound.inputs.length == 2 && target.sees(member)
                    ? bound.asStep()
                    : null;
        }
        boolean isSeen = target.sees(((Field) member).getType());
        return isSeen
                ? new Operation(Operation.Kind.STEP, member, owner, owner, bound.result)
                : null;
    }

    private Operation tryBind(Member member, JavaType receiver, JavaType wanted, JavaType element) {
        Class<?> owner = member.getDeclaringClass();
        JavaType result =
                member instanceof Constructor
                        ? JavaType.declared(owner)
                        : JavaType.of(
                                member instanceof Method
                                        ? ((Method) member).getGenericReturnType()
                                        : ((Field) member).getGenericType());
        Map<TypeVariable<?>, JavaType> bindings =
                receiver == null ? new HashMap<>() : receiver.as(owner).bindings();
        if (receiver != null && bindings.isEmpty()) {
            for (TypeVariable<?> variable : owner.getTypeParameters()) {
                bindings.put(variable, JavaType.of(JavaType.erase(variable)));
            }
        }
        if (wanted != null) {
            result.match(wanted, bindings);
            for (Map.Entry<TypeVariable<?>, JavaType> binding : bindings.entrySet()) {
                if (!fits(binding.getKey(), binding.getValue().raw)) {
                    return null;
                }
            }
        }
        Choices choices = new Choices(bindings, element);
        List<JavaType> inputs = new ArrayList<>();
        if (!(member instanceof Constructor) && !isStatic(member)) {
            inputs.add(receiver != null ? receiver : JavaType.declared(owner).substitute(choices));
        }
        if (member instanceof Executable) {
            Type[] parameters = ((Executable) member).getGenericParameterTypes();
            // A generic signature leaves out the outer object.
            if (isInner(owner) && parameters.length < ((Executable) member).getParameterCount()) {
                inputs.add(JavaType.of(owner.getDeclaringClass()));
            }
            for (Type parameter : parameters) {
                JavaType input = JavaType.of(parameter).substitute(choices);
                if (input.kind == JavaType.Kind.EXTENDS || !target.sees(input.raw)) {
                    return null;
                }
                inputs.add(input.bound());
            }
        }
        result = target.visible(result.substitute(choices).upper());
        if (wanted != null && !wanted.accepts(result)) {
            return null;
        }
        Operation.Kind kind =
                member instanceof Field ? Operation.Kind.CONSTANT : Operation.Kind.CALL;
        return new Operation(kind, member, result, inputs.toArray(new JavaType[0]));
    }

    private static boolean fits(TypeVariable<?> variable, Class<?> type) {
        for (Type bound : variable.getBounds()) {
            if (!JavaType.erase(bound).isAssignableFrom(type)) {
                return false;
            }
        }
        return true;
    }

    /** The classes without type variables, first those that have constants of their own type. */
    private List<Class<?>> simplestSubtypes(Class<?> parent) {
        List<Class<?>> known = subtypes.get(parent);
        if (known == null) {
            known =
                    new ArrayList<>(
                            Loader.isProject(parent)
                                    ? target.makersOf(parent)
                                    : Collections.<Class<?>>emptyList());
            known.removeIf(
                    it ->
                            !parent.isAssignableFrom(it)
                                    || it.getTypeParameters().length > 0
                                    || Modifier.isAbstract(it.getModifiers()));
            known.sort(
                    Comparator.comparing(
                                    (Class<?> type) ->
                                            declared(type).stream()
                                                    .noneMatch(
                                                            it ->
                                                                    it instanceof Field
                                                                            && isEntry(it)
                                                                            && ((Field) it)
                                                                                            .getType()
                                                                                    == type))
                            .thenComparingInt(type -> declared(type).size()));
            subtypes.put(parent, known);
        }
        return known;
    }

    /** Gives each free variable a type within its bounds. */
    private final class Choices implements Function<TypeVariable<?>, JavaType> {
        private final Map<TypeVariable<?>, JavaType> bindings;
        private final JavaType element;

        Choices(Map<TypeVariable<?>, JavaType> bindings, JavaType element) {
            this.bindings = bindings;
            this.element = element;
        }

        @Override
        public JavaType apply(TypeVariable<?> variable) {
            if (!bindings.containsKey(variable)) {
                // A bound may name the variable itself.
                bindings.put(variable, JavaType.of(JavaType.erase(variable)));
                bindings.put(variable, choose(variable));
            }
            return bindings.get(variable);
        }

        private JavaType choose(TypeVariable<?> variable) {
            Type bound = variable.getBounds()[0];
            if (bound instanceof TypeVariable) {
                return apply((TypeVariable<?>) bound).upper();
            }
            if (fits(variable, element.raw)) {
                return element;
            }
            for (Class<?> candidate : BOUNDED) {
                if (fits(variable, candidate)) {
                    return JavaType.of(candidate);
                }
            }
            // No interface fits `T extends Element<T>`, so that takes one of the project's classes.
            List<Class<?>> own =
                    bound instanceof ParameterizedType
                            ? simplestSubtypes(JavaType.erase(bound))
                            : Collections.<Class<?>>emptyList();
            if (!own.isEmpty() && fits(variable, own.get(0))) {
                return JavaType.of(own.get(0));
            }
            return JavaType.of(bound).substitute(this);
        }
    }

    /** The methods that an implementation of an interface must have. */
    List<Operation> abstractMethods(JavaType type) {
        List<Operation> found = new ArrayList<>();
        for (Operation method : of(type)) {
            boolean isOfObject =
                    method.member.getName().equals("equals") && method.inputs.length == 2;
            if (Modifier.isAbstract(method.member.getModifiers()) && !isOfObject) {
                found.add(method);
            }
        }
        return found;
    }
}
