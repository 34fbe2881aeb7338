package jglean.search;

import java.lang.reflect.Method;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The operations with which a test implements an interface itself. */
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
}
