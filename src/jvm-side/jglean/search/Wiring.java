package jglean.search;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** How the class under test gets what a container would give it. */
final class Wiring {
    private static final Pattern INJECTED =
            Pattern.compile(
                    "Inject|Autowired|Resource|EJB|Reference|PersistenceContext|Context|Value|ConfigProperty");

    /** The steps that give it what is not mocked. A test may do without some of them. */
    final List<Operation> settings = new ArrayList<>();

    /** The fields and setters that get mocks. Their values follow the constructor's arguments. */
    final List<Member> injected = new ArrayList<>();

    /** Makes one with mocks. Null if it has no collaborators, or the project has no Mockito. */
    Operation operation;

    /** For each input of the operation, the mock that it takes and the name of that; or null. */
    Operation[] mocks;

    String[] names;

    /** Whether it is never made with real collaborators. */
    boolean isOnlyWay;

    /** Whether no call changes what a later one does. */
    boolean isStateless;

    /** Whether `@InjectMocks` does just what the operation does. */
    boolean suitsMockito;

    private final Target target;
    private final Collaborators collaborators;

    Wiring(Target target, Members members, Collaborators collaborators, StandIns standIns) {
        this.target = target;
        this.collaborators = collaborators;
        Constructor<?> constructor = constructor(members);
        Operation making =
                constructor == null ? null : members.bind(constructor, null, null, JavaType.STRING);
        if (making == null || !target.writesTests()) {
            return;
        }
        List<JavaType> inputs = new ArrayList<>(Arrays.asList(making.inputs));
        for (Member member : marked()) {
            Operation step = members.setting(member, making.result);
            if (step != null && isMocked(step.inputs[1])) {
                injected.add(member);
                inputs.add(step.inputs[1]);
            } else if (step != null) {
                settings.add(step);
            }
        }
        if (inputs.stream().noneMatch(this::isMocked)) {
            return;
        }
        operation =
                new Operation(
                        Operation.Kind.WIRED,
                        constructor,
                        making.result,
                        inputs.toArray(new JavaType[0]));
        operation.arity = making.inputs.length;
        operation.wiring = this;
        boolean isManaged =
                !injected.isEmpty()
                        || Collaborators.isComponent(target.type)
                        || Annotations.has(constructor, INJECTED);
        isOnlyWay =
                isManaged
                        || collaborators.isService(target.type)
                        || inputs.stream()
                                .filter(this::isMocked)
                                .anyMatch(
                                        it ->
                                                it.raw.isInterface()
                                                        || collaborators.isService(it.raw));
        nameMocks(standIns);
        isStateless = fields().stream().noneMatch(this::isState);
        suitsMockito = isAsMockitoWould(constructor);
    }

    /** Whether the class is one that a container would make. */
    boolean isOfApplication() {
        return isOnlyWay
                || !settings.isEmpty()
                || target.writesTests() && collaborators.isService(target.type);
    }

    /** The marked one, or that of a class with injected fields, or else the largest. */
    private Constructor<?> constructor(Members members) {
        Constructor<?> best = null;
        boolean hasFields = !marked().isEmpty();
        int bestRank = -1;
        for (Member member : Members.declared(target.type)) {
            if (member instanceof Constructor && members.isEntry(member)) {
                Constructor<?> each = (Constructor<?>) member;
                int count = each.getParameterCount();
                int rank =
                        Annotations.has(each, INJECTED)
                                ? 1001
                                : hasFields && count == 0 ? 1000 : count;
                if (rank > bestRank) {
                    best = each;
                    bestRank = rank;
                }
            }
        }
        return best;
    }

    private List<Member> instanceMembers() {
        List<Member> found = new ArrayList<>();
        for (Class<?> owner = target.type;
                owner != null && Loader.isProject(owner);
                owner = owner.getSuperclass()) {
            found.addAll(Members.declared(owner));
        }
        found.removeIf(it -> it instanceof Constructor || Members.isStatic(it) || it.isSynthetic());
        return found;
    }

    private List<Member> fields() {
        List<Member> fields = instanceMembers();
        fields.removeIf(it -> !(it instanceof Field));
        return fields;
    }

    private List<Member> marked() {
        List<Member> marked = instanceMembers();
        marked.removeIf(
                it ->
                        Modifier.isFinal(it.getModifiers()) && it instanceof Field
                                || !Annotations.has(it, INJECTED));
        return marked;
    }

    private boolean isMocked(JavaType type) {
        return collaborators.hasMockito
                && !collaborators.isValue(type.raw)
                && collaborators.canMock(type.raw);
    }

    private void nameMocks(StandIns standIns) {
        mocks = new Operation[operation.inputs.length];
        names = new String[mocks.length];
        VariableNames taken = new VariableNames();
        for (int i = 0; i < mocks.length; i++) {
            if (isMocked(operation.inputs[i])) {
                mocks[i] = standIns.mock(operation.inputs[i]);
                String wish =
                        i < operation.arity
                                ? target.parameterName(operation, i)
                                : Roles.property(injected.get(i - operation.arity));
                names[i] =
                        taken.take(
                                wish == null ? VariableNames.wish(operation.inputs[i].raw) : wish);
            }
        }
    }

    /** A helper that the class has made for itself is none, unless a setter can replace it. */
    private boolean isState(Member field) {
        Class<?> type = ((Field) field).getType();
        boolean isGiven =
                Arrays.stream(operation.inputs).anyMatch(it -> it.raw == type)
                        || Annotations.has(field, INJECTED);
        if (isGiven) {
            return false;
        }
        if (!Loader.isProject(type)) {
            return !Modifier.isFinal(field.getModifiers()) || Roles.isMutable(type);
        }
        return !Modifier.isFinal(field.getModifiers())
                        && instanceMembers().stream()
                                .anyMatch(
                                        it ->
                                                it instanceof Method
                                                        && it.getName().startsWith("set")
                                                        && Roles.property(it)
                                                                .equals(field.getName()))
                || collaborators.isValue(type);
    }

    /** Mockito calls the largest constructor, and sets fields only if that takes nothing. */
    private boolean isAsMockitoWould(Constructor<?> constructor) {
        for (Constructor<?> other : target.type.getDeclaredConstructors()) {
            if (!other.equals(constructor) && other.getParameterCount() >= operation.arity) {
                return false;
            }
        }
        if (operation.arity == 0) {
            return true;
        }
        // It gives each parameter the first mock that fits.
        for (int i = 0; i < mocks.length; i++) {
            for (int other = 0; other < mocks.length; other++) {
                if (mocks[i] == null
                        || other != i
                                && operation.inputs[i].raw.isAssignableFrom(
                                        operation.inputs[other].raw)) {
                    return false;
                }
            }
        }
        return injected.isEmpty();
    }

    /** Runs project code. */
    Object make(Object[] inputs) throws ReflectiveOperationException {
        Object made =
                ((Constructor<?>) operation.member)
                        .newInstance(Arrays.copyOf(inputs, operation.arity));
        for (int i = operation.arity; i < inputs.length; i++) {
            Member member = injected.get(i - operation.arity);
            if (member instanceof Field) {
                ((Field) member).set(made, inputs[i]);
            } else {
                ((Method) member).invoke(made, inputs[i]);
            }
        }
        return made;
    }
}
