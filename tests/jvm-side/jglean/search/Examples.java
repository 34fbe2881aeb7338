package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Site;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Targets and expressions over the JDK's classes, which load without a link to jglean. */
final class Examples {
    private Examples() {}

    /** `rows` are further rows of the job. */
    static Target target(Class<?> type, String... rows) throws IOException {
        String job = "class\t" + type.getName() + "\nname\tATest\nlevel\t8\nseesPackage\tfalse\n";
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        try {
            Coverage.open(new Site[0]);
            Job whole = new Job(job + String.join("\n", rows));
            return new Target(whole, Loader.open(whole, Collections.emptyMap()));
        } finally {
            Thread.currentThread().setContextClassLoader(context);
        }
    }

    /** A receiver is the first input. An input that is no node becomes a literal. */
    static Node call(Executable member, Object... inputs) {
        List<JavaType> types =
                new ArrayList<>(Arrays.asList(JavaType.all(member.getParameterTypes())));
        JavaType owner = JavaType.of(member.getDeclaringClass());
        if (inputs.length > types.size()) {
            types.add(0, owner);
        }
        JavaType result =
                member instanceof Method ? JavaType.of(((Method) member).getReturnType()) : owner;
        Node[] nodes = new Node[inputs.length];
        for (int i = 0; i < nodes.length; i++) {
            if (inputs[i] instanceof Node) {
                nodes[i] = (Node) inputs[i];
            } else {
                nodes[i] = inputs[i] == null ? Node.nothing(types.get(i)) : Node.literal(inputs[i]);
            }
        }
        return Node.of(
                new Operation(Operation.Kind.CALL, member, result, types.toArray(new JavaType[0])),
                nodes);
    }

    static Node step(Node call) {
        return Node.of(call.operation.asStep(), call.inputs);
    }
}
