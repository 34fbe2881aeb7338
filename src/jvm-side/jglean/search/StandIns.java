package jglean.search;

import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The ways in which a test implements an interface or an abstract class itself. */
final class StandIns {
    private static final int MAX_ABSTRACT_METHODS = 8;

    /** The helper of a stub is harder to read than a mock, and a subclass takes several lines. */
    private static final int EXTRA_COST = 100;

    private final Target target;
    private final Members members;
    private final Collaborators collaborators;

    StandIns(Target target, Members members, Collaborators collaborators) {
        this.collaborators = collaborators;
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
        return withoutWildcards(wanted);
    }

    private static JavaType withoutWildcards(JavaType wanted) {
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

    /** One without answers. The search adds those that are asked for. */
    Operation mock(JavaType wanted) {
        Operation mock = new Operation(Operation.Kind.MOCK, null, withoutWildcards(wanted));
        mock.answered = new Operation[0];
        mock.cost = collaborators.hasMockito ? 0 : EXTRA_COST;
        return mock;
    }

    /** Adds an anonymous subclass for each constructor of an abstract class. */
    void addSubclasses(JavaType wanted, List<Operation> found) {
        Class<?> raw = wanted.raw;
        if (raw.isInterface()
                || !Modifier.isAbstract(raw.getModifiers())
                || !Loader.isProject(raw)
                || Members.isInner(raw)
                || !target.sees(raw)) {
            return;
        }
        JavaType type = withoutWildcards(wanted);
        for (Member member : Members.declared(raw)) {
            boolean isOpen =
                    member instanceof Constructor
                            && (target.sees(member) || Modifier.isProtected(member.getModifiers()));
            Operation parents = isOpen ? members.bind(member, null, type, JavaType.STRING) : null;
            Subclass subclass =
                    parents == null
                            ? null
                            : Subclass.completing(target.loader, (Constructor<?>) member);
            if (subclass != null && subclass.methods.size() <= MAX_ABSTRACT_METHODS) {
                addSubclass(parents, subclass.methods, found);
            }
        }
    }

    private void addSubclass(Operation parents, List<Method> open, List<Operation> found) {
        List<JavaType> inputs = new ArrayList<>(Arrays.asList(parents.inputs));
        Operation[] methods = new Operation[open.size()];
        for (int i = 0; i < methods.length; i++) {
            methods[i] = members.bind(open.get(i), parents.result, null, JavaType.STRING);
            if (methods[i] == null || open.get(i).getTypeParameters().length > 0) {
                return;
            }
            if (methods[i].result.raw != void.class) {
                inputs.add(methods[i].result);
            }
        }
        Operation subclass =
                new Operation(
                        Operation.Kind.SUBCLASS,
                        parents.member,
                        parents.result,
                        inputs.toArray(new JavaType[0]));
        subclass.arity = parents.inputs.length;
        subclass.answered = methods;
        subclass.cost = EXTRA_COST;
        found.add(subclass);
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
        boolean isSubclass = node.is(Operation.Kind.SUBCLASS);
        List<Operation> methods =
                isSubclass
                        ? Arrays.asList(node.operation.answered)
                        : members.abstractMethods(node.type());
        boolean isLambda = !isSubclass && methods.size() == 1 && spelling.level >= 8;
        int arity = isSubclass ? node.operation.arity : 0;
        Code code =
                Code.of(
                        "new ",
                        spelling.name(node.type()),
                        Code.arguments(inputs.subList(0, arity)),
                        " {");
        Iterator<Code> results = inputs.subList(arity, inputs.size()).iterator();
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
            String access =
                    Modifier.isProtected(method.member.getModifiers()) ? "protected " : "public ";
            code =
                    Code.of(
                            code,
                            method == methods.get(0) ? "" : "\n",
                            "\n    @Override\n    ",
                            access,
                            head,
                            Code.arguments(parameters),
                            " ");
            code =
                    Code.of(
                            code,
                            value == null
                                    ? block
                                    : Code.of("{\n        return ", value, ";\n    }"));
        }
        return Code.of(code, methods.isEmpty() ? "}" : "\n}");
    }
}
