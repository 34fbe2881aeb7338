package jglean.search;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A type with its type arguments, which reflection cannot substitute or compare by itself. */
final class JavaType {
    enum Kind {
        CLASS,
        ARRAY,
        VARIABLE,
        EXTENDS,
        SUPER
    }

    private static final Map<Class<?>, JavaType> PLAIN = new HashMap<>();
    private static final Map<Class<?>, Class<?>> BOXES = new HashMap<>();
    private static final Map<Class<?>, Class<?>> PRIMITIVES = new HashMap<>();

    static {
        for (char letter : "ZBSCIJFD".toCharArray()) {
            MethodType plain = MethodType.fromMethodDescriptorString("()" + letter, null);
            BOXES.put(plain.returnType(), plain.wrap().returnType());
            PRIMITIVES.put(plain.wrap().returnType(), plain.returnType());
        }
    }

    static final JavaType OBJECT = of(Object.class);
    static final JavaType STRING = of(String.class);
    static final JavaType INTEGER = of(Integer.class);

    final Kind kind;

    /** The erasure. */
    final Class<?> raw;

    /** The type arguments, an array's component, or a wildcard's bound. */
    final JavaType[] arguments;

    final TypeVariable<?> variable;

    private final String key;
    private final Map<JavaType, Boolean> accepted = new HashMap<>();

    private JavaType(Kind kind, Class<?> raw, TypeVariable<?> variable, JavaType... arguments) {
        this.kind = kind;
        this.raw = raw;
        this.variable = variable;
        this.arguments = arguments;
        String name = variable == null ? raw.getName() : variable.getName();
        key =
                kind == Kind.CLASS && arguments.length == 0
                        ? name
                        : kind + name + Arrays.toString(arguments);
    }

    static JavaType of(Type type) {
        if (type instanceof Class) {
            Class<?> plain = (Class<?>) type;
            JavaType known = PLAIN.get(plain);
            if (known == null) {
                known =
                        plain.isArray()
                                ? arrayOf(of(plain.getComponentType()))
                                : new JavaType(Kind.CLASS, plain, null);
                PLAIN.put(plain, known);
            }
            return known;
        } else if (type instanceof ParameterizedType) {
            ParameterizedType generic = (ParameterizedType) type;
            return new JavaType(
                    Kind.CLASS,
                    (Class<?>) generic.getRawType(),
                    null,
                    all(generic.getActualTypeArguments()));
        } else if (type instanceof GenericArrayType) {
            return arrayOf(of(((GenericArrayType) type).getGenericComponentType()));
        } else if (type instanceof WildcardType) {
            Type[] lower = ((WildcardType) type).getLowerBounds();
            return lower.length > 0
                    ? wildcard(Kind.SUPER, of(lower[0]))
                    : wildcard(Kind.EXTENDS, of(((WildcardType) type).getUpperBounds()[0]));
        }
        return new JavaType(Kind.VARIABLE, erase(type), (TypeVariable<?>) type);
    }

    static JavaType[] all(Type[] types) {
        JavaType[] all = new JavaType[types.length];
        for (int i = 0; i < all.length; i++) {
            all[i] = of(types[i]);
        }
        return all;
    }

    /** A class with its own type variables as its arguments. */
    static JavaType declared(Class<?> type) {
        return type.getTypeParameters().length == 0
                ? of(type)
                : new JavaType(Kind.CLASS, type, null, all(type.getTypeParameters()));
    }

    static JavaType classOf(Class<?> type) {
        return new JavaType(Kind.CLASS, Class.class, null, of(box(type)));
    }

    static Class<?> erase(Type type) {
        if (type instanceof TypeVariable) {
            return erase(((TypeVariable<?>) type).getBounds()[0]);
        }
        return type instanceof ParameterizedType
                ? (Class<?>) ((ParameterizedType) type).getRawType()
                : of(type).raw;
    }

    static Class<?> box(Class<?> type) {
        return BOXES.getOrDefault(type, type);
    }

    static Class<?> unbox(Class<?> type) {
        return PRIMITIVES.getOrDefault(type, type);
    }

    private static JavaType arrayOf(JavaType component) {
        return new JavaType(
                Kind.ARRAY, Array.newInstance(component.raw, 0).getClass(), null, component);
    }

    private static JavaType wildcard(Kind kind, JavaType bound) {
        if (bound.isWildcard()) {
            return bound.kind == kind ? bound : wildcard(Kind.EXTENDS, OBJECT);
        }
        return new JavaType(kind, kind == Kind.SUPER ? Object.class : bound.raw, null, bound);
    }

    boolean isWildcard() {
        return kind == Kind.EXTENDS || kind == Kind.SUPER;
    }

    boolean hasWildcard() {
        return isWildcard() || Arrays.stream(arguments).anyMatch(JavaType::hasWildcard);
    }

    /** Whether Java has literals of this type. */
    boolean isLiteral() {
        return raw == String.class || unbox(raw).isPrimitive();
    }

    boolean isGeneric() {
        return kind == Kind.ARRAY ? arguments[0].isGeneric() : arguments.length > 0;
    }

    /** What can be read from a place of this type. */
    JavaType upper() {
        return kind == Kind.EXTENDS ? arguments[0] : kind == Kind.SUPER ? OBJECT : this;
    }

    JavaType bound() {
        return isWildcard() ? arguments[0] : this;
    }

    JavaType substitute(Function<TypeVariable<?>, JavaType> values) {
        if (kind == Kind.VARIABLE) {
            return values.apply(variable);
        }
        if (arguments.length == 0) {
            return this;
        }
        JavaType[] replaced = new JavaType[arguments.length];
        for (int i = 0; i < replaced.length; i++) {
            replaced[i] = arguments[i].substitute(values);
        }
        return kind == Kind.ARRAY
                ? arrayOf(replaced[0].upper())
                : isWildcard()
                        ? wildcard(kind, replaced[0])
                        : new JavaType(kind, raw, null, replaced);
    }

    /** The same type, made of other classes. */
    JavaType withClasses(UnaryOperator<Class<?>> classes) {
        JavaType[] others =
                Arrays.stream(arguments)
                        .map(it -> it.withClasses(classes))
                        .toArray(JavaType[]::new);
        return new JavaType(kind, classes.apply(raw), variable, others);
    }

    /** What this type's arguments say of its class's variables. Empty for a raw type. */
    Map<TypeVariable<?>, JavaType> bindings() {
        Map<TypeVariable<?>, JavaType> bindings = new HashMap<>();
        for (int i = 0; kind == Kind.CLASS && i < arguments.length; i++) {
            bindings.put(raw.getTypeParameters()[i], arguments[i]);
        }
        return bindings;
    }

    /** This type as one of its supertypes: `ArrayList<String>` as `List` is `List<String>`. */
    JavaType as(Class<?> ancestor) {
        if (raw == ancestor) {
            return this;
        }
        boolean isRaw = arguments.length < raw.getTypeParameters().length;
        if (kind == Kind.CLASS && !isRaw && ancestor.getTypeParameters().length > 0) {
            List<Type> parents = new ArrayList<>(Arrays.asList(raw.getGenericInterfaces()));
            parents.add(raw.getGenericSuperclass());
            for (Type parent : parents) {
                if (parent != null && ancestor.isAssignableFrom(erase(parent))) {
                    Map<TypeVariable<?>, JavaType> known = bindings();
                    return of(parent)
                            .substitute(it -> known.getOrDefault(it, of(erase(it))))
                            .as(ancestor);
                }
            }
        }
        return of(ancestor);
    }

    /** Whether an expression of the other type can be passed for this one. */
    boolean accepts(JavaType other) {
        if (arguments.length == 0) {
            return box(raw).isAssignableFrom(box(other.raw));
        }
        if (!raw.isAssignableFrom(box(other.raw))) {
            return false;
        }
        Boolean known = accepted.get(other);
        if (known == null) {
            known = acceptsArguments(other.raw.isPrimitive() ? of(box(other.raw)) : other);
            accepted.put(other, known);
        }
        return known;
    }

    private boolean acceptsArguments(JavaType other) {
        if (kind != Kind.CLASS) {
            return kind != Kind.ARRAY || arguments[0].accepts(other.arguments[0]);
        }
        JavaType[] given = other.as(raw).arguments;
        for (int i = 0; i < given.length; i++) {
            JavaType wanted = arguments[i];
            boolean contains =
                    wanted.kind == Kind.EXTENDS
                            ? wanted.bound().accepts(given[i].upper())
                            : wanted.kind == Kind.SUPER
                                    ? given[i].kind != Kind.EXTENDS
                                            && given[i].bound().accepts(wanted.bound())
                                    : wanted.equals(given[i]);
            if (!contains) {
                return false;
            }
        }
        return true;
    }

    /** Binds the variables in this type so that it comes nearest to the wanted one. */
    void match(JavaType wanted, Map<TypeVariable<?>, JavaType> bindings) {
        JavaType bound = wanted.bound();
        if (kind == Kind.VARIABLE) {
            if (!wanted.isWildcard()
                    || bound.raw != Object.class && raw.isAssignableFrom(bound.raw)) {
                bindings.putIfAbsent(variable, bound);
            }
        } else if (isWildcard()) {
            arguments[0].match(wanted, bindings);
        } else if (bound.raw.isAssignableFrom(raw)
                || kind == Kind.ARRAY && bound.kind == Kind.ARRAY) {
            JavaType[] own = kind == Kind.ARRAY ? arguments : as(bound.raw).arguments;
            for (int i = 0; i < Math.min(own.length, bound.arguments.length); i++) {
                own[i].match(bound.arguments[i], bindings);
            }
        }
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof JavaType && key.equals(((JavaType) other).key);
    }

    @Override
    public int hashCode() {
        return key.hashCode();
    }

    @Override
    public String toString() {
        return key;
    }
}
