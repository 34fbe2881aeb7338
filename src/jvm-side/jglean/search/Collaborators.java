package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Site;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells the objects that a class works with from its values, and commands from queries. */
final class Collaborators {
    private static final Pattern COMPONENT =
            Pattern.compile(
                    "Component|Service|Repository|(Rest)?Controller(Advice)?|Singleton|Named|Stateless|Stateful|(Application|Request|Session)Scoped|FeignClient");
    private static final Pattern DATA =
            Pattern.compile(
                    "Entity|Embeddable|MappedSuperclass|Document|Table|ConfigurationProperties");
    private static final Pattern SERVICE_NAME =
            Pattern.compile(
                    ".*(Service|Repository|Dao|DAO|Client|Gateway|Template|Publisher|Sender|Facade|EntityManager)(Impl)?");
    private static final Pattern COMMAND =
            Pattern.compile(
                    "(save|persist|merge|insert|create|add|put|post|patch|update|delete|remove|evict|store|write|send|publish|emit|notify|dispatch|submit|schedule|start|stop|cancel|register|charge|refund|upload)([A-Z].*)?");

    /** To make one of these does nothing yet. */
    private static final Pattern TOOL = Pattern.compile(".*(Query|Builder|Criteria|Statement)");

    /** Pages and sorts, and what a controller fills in. */
    private static final Pattern VALUE_INTERFACE =
            Pattern.compile(
                    "org\\.springframework\\.(data\\.domain\\..*|ui\\.Model|http\\.HttpStatusCode)");

    /** The JDK's types that a test cannot make work. */
    private static final Pattern JDK_SERVICE =
            Pattern.compile(
                    "javax?\\.(sql|naming|jms|management)\\..*|java\\.net\\.http\\..*|java\\.util\\.concurrent\\..*(Executor|Service|Future)");

    final boolean hasMockito;

    private final Target target;
    private final Members members;
    private final Set<String> commanded;

    /** The name and the descriptor of each method that the class under test calls. */
    private final Set<String> invoked;

    private final Map<JavaType, Map<Method, Operation>> methods = new HashMap<>();
    private final Map<List<Object>, Operation> specialized = new HashMap<>();
    private final Map<JavaType, List<Operation>> commands = new HashMap<>();

    Collaborators(Target target, Members members) {
        this.target = target;
        this.members = members;
        hasMockito = target.writesTests() && target.loader.tools.hasMockito();
        commanded = new HashSet<>(target.job.all("commanded"));
        invoked = new HashSet<>(target.job.all("invoked"));
    }

    /** Gives each call that a mutant can drop an object to take it. */
    static void letCallsBeDropped(Loader loader) {
        InvocationHandler idle = (proxy, method, arguments) -> Mock.blank(method.getReturnType());
        for (Site site : Coverage.sites) {
            int dot = site.kind == Site.Kind.CALL ? site.detail.lastIndexOf('.') : -1;
            Class<?> owner = dot < 0 ? null : loader.find(site.detail.substring(0, dot));
            boolean isPlain =
                    owner != null
                            && (owner.isInterface()
                                    || Loader.isProject(owner)
                                    || owner.getName().matches("java\\.(io|util)\\..*"));
            if (!isPlain || !Subclass.intercepts(owner, site.detail.substring(dot + 1))) {
                continue;
            }
            Subclass subclass = Subclass.mocking(loader, owner);
            if (subclass != null) {
                site.idleReceiver = () -> allocate(subclass, idle);
            }
        }
    }

    private static Object allocate(Subclass subclass, InvocationHandler handler) {
        try {
            return subclass.allocate(handler);
        } catch (ReflectiveOperationException unfit) {
            throw new LinkageError(null, unfit);
        }
    }

    static boolean isComponent(Class<?> type) {
        return Annotations.has(type, COMPONENT);
    }

    /** Whether nobody would make a real one in a unit test. */
    boolean isService(Class<?> type) {
        if (!Loader.isProject(type)) {
            return JDK_SERVICE.matcher(type.getName()).matches()
                    && Modifier.isAbstract(type.getModifiers());
        }
        return !Annotations.has(type, DATA)
                && (isComponent(type) || SERVICE_NAME.matcher(type.getSimpleName()).matches());
    }

    /** Whether a class mostly holds data. Such an object is never mocked. */
    boolean isValue(Class<?> type) {
        if (isService(type)) {
            return false;
        }
        if (type.isInterface() && Loader.isProject(type)) {
            return isContainer(type) || VALUE_INTERFACE.matcher(type.getName()).matches();
        }
        if (!Loader.isProject(type) || Annotations.has(type, DATA) || isContainer(type)) {
            return true;
        }
        Set<String> fields = new HashSet<>();
        List<String> names = new ArrayList<>();
        for (Class<?> owner = type; Loader.isProject(owner); owner = owner.getSuperclass()) {
            for (Member member : Members.declared(owner)) {
                if (member instanceof Field && !Members.isStatic(member)) {
                    fields.add(member.getName().toLowerCase(Locale.ROOT));
                } else if (member instanceof Method
                        && !Members.isStatic(member)
                        && !Modifier.isPrivate(member.getModifiers())) {
                    names.add(Roles.property(member).toLowerCase(Locale.ROOT));
                }
            }
        }
        names.removeAll(Arrays.asList("equals", "hashcode", "tostring", "canequal"));
        return !fields.isEmpty()
                && 2 * names.stream().filter(fields::contains).count() >= names.size();
    }

    private static boolean isContainer(Class<?> type) {
        return Iterable.class.isAssignableFrom(type)
                || Map.class.isAssignableFrom(type)
                || Throwable.class.isAssignableFrom(type);
    }

    /** Whether a test can have a mock, or without Mockito a stub. */
    boolean canMock(Class<?> type) {
        if (!target.sees(type)
                || type.isAnnotation()
                || type.isPrimitive()
                || type.isArray()
                || !type.isInterface() && !hasMockito) {
            return false;
        }
        // Mockito's versions differ in whether they mock a final method.
        for (Class<?> owner : Members.hierarchy(type)) {
            for (Member member : Members.declared(owner)) {
                boolean isFinal =
                        member instanceof Method && Modifier.isFinal(member.getModifiers());
                if (isFinal
                        && owner != Object.class
                        && isAmong(target.called, type, member)
                        && invoked.contains(
                                member.getName() + ClassBytes.descriptor((Method) member))) {
                    return false;
                }
            }
        }
        return Subclass.mocking(target.loader, type) != null;
    }

    private static boolean isAmong(Set<String> names, Class<?> type, Member method) {
        return Members.hierarchy(type).stream()
                .anyMatch(owner -> names.contains(owner.getName() + "." + method.getName()));
    }

    /** Whether a call of it is part of what its caller does, and no mere question. */
    boolean isCommand(Operation method) {
        return method.result.raw == void.class
                || COMMAND.matcher(method.member.getName()).matches()
                        && !TOOL.matcher(method.result.raw.getName()).matches()
                || isAmong(commanded, method.inputs[0].raw, method.member);
    }

    /** The commands of a type that the class under test gives somewhere. */
    List<Operation> commandsOf(JavaType type) {
        List<Operation> known = commands.get(type);
        if (known == null) {
            known = new ArrayList<>();
            for (Operation method : members.of(type)) {
                if (method.member instanceof Method
                        && method.member.getDeclaringClass() != Object.class
                        && isAmong(target.called, type.raw, method.member)
                        && isCommand(method)
                        && method == declared(type, (Method) method.member)) {
                    known.add(method);
                }
            }
            commands.put(type, known);
        }
        return known;
    }

    /** The same call always gives the same object. Null for a method that a test cannot name. */
    Operation methodOf(JavaType type, Method method, Object[] arguments) {
        Operation declared = declared(type, method);
        if (declared == null || method.getTypeParameters().length == 0) {
            return declared;
        }
        // In `readValue(text, Order.class)` an argument says what is to come back.
        Map<TypeVariable<?>, JavaType> bindings = new HashMap<>();
        Type[] parameters = method.getGenericParameterTypes();
        for (int i = 0; i < arguments.length; i++) {
            JavaType parameter = JavaType.of(parameters[i]);
            if (parameter.kind == JavaType.Kind.CLASS
                    && parameter.isGeneric()
                    && arguments[i] != null) {
                JavaType given =
                        arguments[i] instanceof Class
                                ? JavaType.classOf((Class<?>) arguments[i])
                                : JavaType.of(arguments[i].getClass());
                parameter.match(given.as(parameter.raw), bindings);
            }
        }
        if (bindings.isEmpty()) {
            return declared;
        }
        JavaType result =
                JavaType.of(method.getGenericReturnType())
                        .substitute(
                                it -> bindings.getOrDefault(it, JavaType.of(JavaType.erase(it))));
        return methodOf(type, method, result);
    }

    /** Likewise, for a call that is to give this `result`. */
    Operation methodOf(JavaType type, Method method, JavaType result) {
        Operation declared = declared(type, method);
        if (declared == null
                || method.getTypeParameters().length == 0
                || declared.result.equals(result)) {
            return declared;
        }
        Operation bound =
                specialized.computeIfAbsent(
                        Arrays.asList(declared, result),
                        key -> members.bind(declared.member, type, result, JavaType.STRING));
        return bound == null ? declared : bound;
    }

    private Operation declared(JavaType type, Method method) {
        Map<Method, Operation> known = methods.computeIfAbsent(type, key -> new HashMap<>());
        if (!known.containsKey(method)) {
            Operation found = null;
            for (Operation each : members.of(type)) {
                if (each.member.equals(method)) {
                    found = each;
                    break;
                }
                if (found == null
                        && each.member instanceof Method
                        && overrides((Method) each.member, method)) {
                    found = each;
                }
            }
            known.put(method, found);
        }
        return known.get(method);
    }

    private static boolean overrides(Method child, Method parent) {
        Class<?>[] own = child.getParameterTypes();
        boolean fits =
                child.getName().equals(parent.getName())
                        && own.length == parent.getParameterCount();
        for (int i = 0; fits && i < own.length; i++) {
            fits = parent.getParameterTypes()[i].isAssignableFrom(own[i]);
        }
        return fits;
    }
}
