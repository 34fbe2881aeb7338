package jglean.search;

import jglean.runtime.Guard;
import jglean.runtime.Pipe;
import jglean.runtime.Statics;

import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Gives Randoop what the search found: the values, the objects, and the methods that make them. */
final class RandoopInputs {
    private final Job job;
    private final Catalog catalog;
    private final Spelling spelling;
    private final TestClass helpers;
    private final Set<String> told = new HashSet<>();

    RandoopInputs(Job job, Catalog catalog) {
        this.job = job;
        this.catalog = catalog;
        spelling = Spelling.of(catalog.target);
        helpers = new TestClass(job, null);
    }

    void report(List<Chosen> suite) {
        catalog.entries().forEach(this::omitIfHazardous);
        omitFields();
        for (Chosen test : suite) {
            Node root = test.found.root;
            if (root.operation.member.getDeclaringClass() != catalog.target.type) {
                addMethod(root.operation);
            }
            // Randoop would pin whatever it reads from an object that holds the time.
            if (test.found.readClock) {
                continue;
            }
            for (Node.Slot slot : root.slots()) {
                if (slot.parent != null && slot.parent.parent == null) {
                    addInput(slot);
                }
            }
            if (!test.found.threw
                    && root.isFresh()
                    && catalog.target.type.isAssignableFrom(root.type().raw)) {
                addHelper(root, root.type());
            }
        }
        helpers.addHelpers(spelling);
        for (Map.Entry<String, byte[]> compiled : new Javac(job).compile(helpers).entrySet()) {
            Pipe.tell("compiled", compiled.getKey());
            Pipe.send("bytes", compiled.getValue());
        }
        for (Draft helper : helpers.methods) {
            Pipe.tell("method", job.qualified(helpers.name) + "." + helper.name + "()");
        }
        Pipe.tell("source", helpers.methods.size(), helpers.text().source);
    }

    /** Randoop has no guards, and may take a branch that the search never did. */
    private void omitIfHazardous(Operation operation) {
        Executable member = (Executable) operation.member;
        Class<?> result = member instanceof Method ? ((Method) member).getReturnType() : void.class;
        String name = member instanceof Method ? member.getName() : "<init>";
        String owner = member.getDeclaringClass().getName();
        String descriptor =
                MethodType.methodType(result, member.getParameterTypes())
                        .toMethodDescriptorString();
        for (Guard.Reason reason : Guard.hazardsOf(owner, name, descriptor)) {
            if (job.is("guarded") || reason.compareTo(Guard.Reason.PROCESS) > 0) {
                Pipe.tell("stopped", reason.ordinal(), owner, operation.signature());
            }
        }
    }

    /** Randoop reads every public static field, and sets those that are not final. */
    private void omitFields() {
        for (Class<?> owner : Members.hierarchy(catalog.target.type)) {
            for (Member member : Members.declared(owner)) {
                if (member instanceof Field
                        && Loader.isProject(owner)
                        && Members.isStatic(member)
                        && Modifier.isPublic(member.getModifiers())) {
                    if (!Modifier.isFinal(member.getModifiers())
                            || Statics.isBarred((Field) member)) {
                        Pipe.tell("field", owner.getName() + "." + member.getName());
                    }
                }
            }
        }
    }

    private void addInput(Node.Slot slot) {
        Node node = slot.node;
        if (node.is(Operation.Kind.SAME) || node.value instanceof Boolean) {
            return;
        }
        if (node.value != null && node.type().isLiteral()) {
            if (told.add(spelling.literal(node.value).text)) {
                Pipe.tell("literal", node.type().raw.getSimpleName(), Literals.encode(node.value));
            }
        } else if (!node.isNull()) {
            addHelper(node, node.type());
        }
    }

    private void addHelper(Node node, JavaType type) {
        Draft plain = helper(node, type, false);
        if (told.add(plain.code().text)) {
            plain.explicit = helper(node, type, true);
            plain.name =
                    node.is(Operation.Kind.CONSTANT)
                            ? Spelling.camel(
                                    type.raw.getSimpleName()
                                            + "_"
                                            + node.operation.member.getName())
                            : "some"
                                    + Spelling.capitalized(
                                            type.raw.getSimpleName().replace("[]", "s"));
            helpers.add(plain);
        }
    }

    private Draft helper(Node node, JavaType type, boolean isExplicit) {
        Statements statements =
                new Statements(spelling, catalog, isExplicit, Collections.emptySet());
        statements.lines.add(Code.of("return ", statements.write(node), ";"));
        return new Draft(Code.of("public static ", spelling.name(type)), statements);
    }

    private void addMethod(Operation operation) {
        Executable member = (Executable) operation.member;
        StringJoiner signature =
                new StringJoiner(
                        ",",
                        member.getDeclaringClass().getName()
                                + (member instanceof Method ? "." + member.getName() : "")
                                + "(",
                        ")");
        for (Class<?> parameter : member.getParameterTypes()) {
            signature.add(parameter.getTypeName());
        }
        if (catalog.target.sees(member.getDeclaringClass()) && told.add(signature.toString())) {
            Pipe.tell("method", signature);
            omitIfHazardous(operation);
        }
    }
}
