package jglean.search;

import java.lang.reflect.Method;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The ways in which a test implements an interface itself. */
final class StandIns {
    private static final int MAX_STUB_ANSWERS = 12;

    private final Target target;
    private final Members members;

    StandIns(Target target, Members members) {
        this.target = target;
        this.members = members;
    }

    /** An interface without wildcards. Null if a test cannot implement the type. */
    private JavaType implementable(JavaType wanted) {
        if (!wanted.raw.isInterface()
                || wanted.raw.isAnnotation()
                || Catalog.isVague(wanted)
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
    Operation stub(JavaType wanted) {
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

    /** Adds lambdas or anonymous classes. The likelier ones come several times. */
    void addFunctions(JavaType wanted, List<Operation> found, int maxMethods) {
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
        found.addAll(Collections.nCopies(3, standIn));
        if (methods.size() == 1) {
            Operation method = methods.get(0);
            found.add(new Operation(Operation.Kind.THROWS, null, type));
            if (method.inputs.length > 1 && method.result.accepts(method.inputs[1])) {
                found.addAll(
                        Collections.nCopies(3, new Operation(Operation.Kind.IDENTITY, null, type)));
            }
            if (method.inputs.length == 2
                    && method.result.raw == boolean.class
                    && !method.inputs[1].raw.isPrimitive()) {
                found.addAll(
                        Collections.nCopies(
                                3,
                                new Operation(
                                        Operation.Kind.EQUALS, null, type, method.inputs[1])));
            }
        }
    }

    /** A lambda where Java allows one, or else an anonymous class. */
    static Code write(Node node, List<Code> inputs, Members members, Spelling spelling) {
        List<Operation> methods = members.abstractMethods(node.type());
        boolean isLambda = methods.size() == 1 && spelling.level >= 8;
        Code code = Code.of("new ", spelling.name(node.type()), "() {", Code.Fact.UNTYPED);
        Iterator<Code> results = inputs.iterator();
        for (Operation method : methods) {
            List<Code> parameters = new ArrayList<>();
            for (int i = 1; i < method.inputs.length; i++) {
                Code name = Code.of(i <= 3 ? "xyz".substring(i - 1, i) : "z" + i);
                parameters.add(
                        isLambda ? name : Code.of(spelling.name(method.inputs[i]), " ", name));
            }
            Code value = null;
            Code block = Code.of("{}");
            if (node.is(Operation.Kind.THROWS)) {
                Code thrown = spelling.name(IllegalStateException.class);
                block = Code.of("{ throw new ", thrown, "(); }", Code.Fact.UNTYPED);
            } else if (node.is(Operation.Kind.IDENTITY)) {
                value = Code.of("x");
            } else if (node.is(Operation.Kind.EQUALS)) {
                value = Code.of(spelling.name(Objects.class), ".equals(x, ", results.next(), ")");
            } else if (method.result.raw != void.class) {
                value = results.next();
            }
            if (isLambda) {
                Code head = parameters.size() == 1 ? parameters.get(0) : Code.arguments(parameters);
                return Code.of(head, " -> ", value == null ? block : value);
            }
            Code head = Code.of(spelling.name(method.result), " ", method.member.getName());
            code = Code.of(code, "\n    @Override public ", head, Code.arguments(parameters), " ");
            code = Code.of(code, value == null ? block : Code.of("{ return ", value, "; }"));
        }
        return Code.of(code, methods.isEmpty() ? "}" : "\n}");
    }
}
