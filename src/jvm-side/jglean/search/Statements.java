package jglean.search;

import jglean.runtime.Fixtures;
import jglean.runtime.Stubs;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Writes an expression tree as statements. The plain form is what a person would write. The
 * explicit form leaves nothing to inference, for the few cases in which javac refuses the plain
 * one.
 */
final class Statements {
    private static final int MAX_INLINE = 50;
    private static final Set<String> RESERVED =
            new HashSet<>(
                    Arrays.asList(
                            "abstract assert boolean break byte case catch char class const continue default do double else enum extends false final finally float for goto if implements import instanceof int interface long native new null package private protected public return short static strictfp super switch synchronized this throw throws transient true try void volatile while java org com expected thrown i x y z"
                                    .split(" ")));

    final List<String> lines = new ArrayList<>();

    /** The variable that holds the value at a position. */
    final Map<Integer, String> variables = new HashMap<>();

    /** The warnings that the statements would cause. */
    final Set<String> warnings = new TreeSet<>();

    /** The `throws` clause that they need. */
    String thrown = "";

    private final Spelling spelling;
    private final Catalog catalog;
    private final boolean isExplicit;
    private final Set<Integer> named;
    private final Set<String> taken = new HashSet<>(RESERVED);

    /** The values at the positions `named` get variables. */
    Statements(Spelling spelling, Catalog catalog, boolean isExplicit, Set<Integer> named) {
        this.spelling = spelling;
        this.catalog = catalog;
        this.isExplicit = isExplicit;
        this.named = new HashSet<>(named);
        if (isExplicit) {
            warnings.addAll(Arrays.asList("rawtypes", "unchecked"));
        }
    }

    /** Adds what must come before the expression, and returns the expression. */
    String write(Node root) {
        for (Node.Slot slot : root.slots()) {
            if (slot.node.is(Operation.Kind.SAME)) {
                named.add(slot.parent.position + 1);
            }
        }
        return root.is(Operation.Kind.STEP)
                ? input(new Node.Slot(root, 0, null, 0))
                : expression(new Node.Slot(root, 0, null, 0));
    }

    String declare(JavaType type, String wish, String value) {
        String name = wish;
        for (int number = 2; !taken.add(name); number++) {
            name =
                    RESERVED.contains(wish) && number == 2
                            ? "the" + Spelling.capitalized(wish)
                            : wish + number;
        }
        String array = "new " + spelling.name(type.raw) + " {";
        String initial =
                type.raw.isArray() && value.startsWith(array) && value.endsWith("}")
                        ? value.substring(array.length() - 1)
                        : value;
        lines.add(typeName(type) + " " + name + " = " + initial + ";");
        return name;
    }

    private String typeName(JavaType type) {
        if (!type.isGeneric() && type.raw.getTypeParameters().length > 0) {
            warnings.addAll(Arrays.asList("rawtypes", "unchecked"));
        }
        return isExplicit ? spelling.name(type.raw) : spelling.name(type);
    }

    private static List<Node.Slot> children(Node.Slot slot) {
        List<Node.Slot> children = new ArrayList<>();
        int position = slot.position + 1;
        for (Node input : slot.node.inputs) {
            children.add(new Node.Slot(input, position, slot, children.size()));
            position += input.size;
        }
        return children;
    }

    /** An expression for an input, which is a variable where that is needed or reads better. */
    private String input(Node.Slot slot) {
        Node node = slot.node;
        String text;
        if (node.is(Operation.Kind.SAME)) {
            return variables.get(slot.parent.position + 1);
        }
        if (node.is(Operation.Kind.STEP)) {
            String call = expression(slot);
            lines.add(
                    node.operation.turns > 1
                            ? "for (int i = 0; i < "
                                    + node.operation.turns
                                    + "; i++) {\n    "
                                    + call
                                    + ";\n}"
                            : call + ";");
            text = variables.get(slot.position + 1);
        } else {
            text = expression(slot);
            if (!needsVariable(slot, text)) {
                return text;
            }
            text = declare(node.type(), wish(slot), text);
        }
        variables.put(slot.position, text);
        return text;
    }

    private boolean needsVariable(Node.Slot slot, String text) {
        Node node = slot.node;
        if (named.contains(slot.position)
                || slot.isReceiver() && slot.parent.node.is(Operation.Kind.STEP)) {
            return true;
        }
        if (node.is(Operation.Kind.LITERAL) || node.is(Operation.Kind.CONSTANT)) {
            return slot.isReceiver() && node.type().raw.isPrimitive();
        }
        if (node.is(Operation.Kind.STUB) && node.type().isGeneric()) {
            return true;
        }
        if (node.operation.isFunction()) {
            return slot.isReceiver()
                    || slot.parent.node.is(Operation.Kind.STUB)
                    || slot.wanted().raw != node.type().raw
                    || text.contains("\n");
        }
        // Java infers no type arguments for a receiver, and before Java 8 none for an argument.
        boolean isInferred =
                node.type().isGeneric()
                        && !node.operation.hasReceiver()
                        && (slot.isReceiver()
                                        && (node.inputs.length == 0
                                                || text.contains("null")
                                                || text.contains("()"))
                                || spelling.level < 8 && node.inputs.length == 0);
        return isExplicit
                || isInferred
                || slot.parent.node.operation.isFunction()
                || slot.parent.node.operation.turns > 1
                || text.length() > MAX_INLINE;
    }

    private String wish(Node.Slot slot) {
        Node.Slot use = slot;
        while (use.parent != null && use.isReceiver() && use.parent.node.is(Operation.Kind.STEP)) {
            use = use.parent;
        }
        if (use.parent != null
                && !use.isReceiver()
                && use.parent.node.operation.member instanceof Executable) {
            Operation call = use.parent.node.operation;
            String parameter =
                    catalog.target.parameterName(
                            (Executable) call.member, use.index - (call.hasReceiver() ? 1 : 0));
            if (parameter != null && parameter.matches("[a-z][a-zA-Z0-9]{2,}")) {
                return parameter;
            }
        }
        return wish(slot.node.type().raw);
    }

    /** The last words of the type's name. */
    static String wish(Class<?> type) {
        if (type.isArray()) {
            return type == byte[].class ? "bytes" : type == char[].class ? "chars" : "values";
        }
        String[] words = type.getSimpleName().split("(?<=[a-z])(?=[A-Z])");
        return Spelling.camel(
                words.length > 2 || !Loader.isProject(type)
                        ? words[words.length - 1]
                        : type.getSimpleName());
    }

    private String expression(Node.Slot slot) {
        Node node = slot.node;
        Member member = node.operation.member;
        if (member != null
                && (((AnnotatedElement) member).isAnnotationPresent(Deprecated.class)
                        || member.getDeclaringClass().isAnnotationPresent(Deprecated.class))) {
            warnings.add("deprecation");
        }
        switch (node.operation.kind) {
            case LITERAL:
                return slot.parent != null && slot.parent.node.operation.turns > 1 && node.counts()
                        ? counted(node.value)
                        : spelling.literal(node.value);
            case CONSTANT:
                return spelling.name(member.getDeclaringClass()) + "." + member.getName();
            case ARRAY:
                return array(node, inputs(slot));
            case CALL:
            case STEP:
                return call(slot);
            case STUB:
                return stub(slot);
            default:
                return function(node, inputs(slot));
        }
    }

    private String counted(Object value) {
        return value.equals(0) ? "i" : spelling.literal(value) + " + i";
    }

    private List<String> inputs(Node.Slot slot) {
        List<String> texts = new ArrayList<>();
        for (Node.Slot child : children(slot)) {
            boolean isElement =
                    slot.node.is(Operation.Kind.ARRAY)
                            && child.wanted().raw.isPrimitive()
                            && child.node.value != null
                            && !isSpread(slot);
            texts.add(
                    isElement
                            ? spelling.element(child.node.value, child.wanted().raw)
                            : input(child));
        }
        return texts;
    }

    private String stub(Node.Slot slot) {
        Node node = slot.node;
        if (node.type().isGeneric()) {
            warnings.add("unchecked");
        }
        StringJoiner arguments =
                new StringJoiner(", ", Stubs.METHOD + "(", ")")
                        .add(spelling.literal(node.type().raw));
        for (Node.Slot child : children(slot)) {
            if (!node.isImplied(child.index)) {
                arguments
                        .add(spelling.literal(node.operation.answered[child.index]))
                        .add(input(child));
            }
        }
        return arguments.toString();
    }

    private String array(Node node, List<String> elements) {
        if (node.type().isGeneric()) {
            warnings.addAll(Arrays.asList("rawtypes", "unchecked"));
        }
        return "new " + spelling.name(node.type().raw) + " {" + String.join(", ", elements) + "}";
    }

    /** Whether an array is written as the trailing arguments of the call that takes it. */
    private boolean isSpread(Node.Slot array) {
        Node.Slot call = array.parent;
        if (call == null
                || isExplicit
                || !array.node.is(Operation.Kind.ARRAY)
                || named.contains(array.position)
                || array.index != call.node.inputs.length - 1) {
            return false;
        }
        Member member = call.node.operation.member;
        Node[] elements = array.node.inputs;
        if (!(member instanceof Executable)
                || !((Executable) member).isVarArgs()
                || array.wanted().raw != array.node.type().raw
                || elements.length == 1
                        && (elements[0].isNull() || elements[0].type().raw.isArray())) {
            return false;
        }
        List<Node> arguments = arguments(call.node);
        arguments.remove(arguments.size() - 1);
        arguments.addAll(Arrays.asList(elements));
        return !isAmbiguous(call.node, arguments, true);
    }

    private static List<Node> arguments(Node call) {
        return new ArrayList<>(
                Arrays.asList(call.inputs)
                        .subList(call.operation.hasReceiver() ? 1 : 0, call.inputs.length));
    }

    private static boolean isAmbiguous(Node call, List<Node> arguments, boolean isSpread) {
        List<Class<?>> types = new ArrayList<>();
        for (Node argument : arguments) {
            types.add(
                    argument.isNull() || argument.operation.isFunction()
                            ? null
                            : argument.type().raw);
        }
        Executable chosen = (Executable) call.operation.member;
        return Overloads.isAmbiguous(
                chosen,
                call.operation.hasReceiver()
                        ? call.inputs[0].type().raw
                        : chosen.getDeclaringClass(),
                types,
                isSpread);
    }

    private String call(Node.Slot slot) {
        Node node = slot.node;
        Member member = node.operation.member;
        if (member instanceof Field) {
            List<String> both = inputs(slot);
            return both.get(0) + "." + member.getName() + " = " + both.get(1);
        }
        Executable executable = (Executable) member;
        noteThrows(executable);
        List<Node.Slot> children = children(slot);
        boolean isSpread = !children.isEmpty() && isSpread(children.get(children.size() - 1));
        boolean casts = isExplicit || !isSpread && isAmbiguous(node, arguments(node), false);
        List<String> arguments = new ArrayList<>();
        for (Node.Slot child : children) {
            boolean isLast = child.index == children.size() - 1;
            if (isSpread && isLast) {
                arguments.addAll(inputs(child));
            } else {
                boolean isLoneArray = isLast && executable.isVarArgs() && child.node.isNull();
                arguments.add(
                        (casts || isLoneArray) && !child.isReceiver()
                                ? cast(child, input(child))
                                : input(child));
            }
        }
        if (member instanceof Constructor) {
            JavaType type = node.type();
            String generics =
                    isExplicit || !type.isGeneric()
                            ? ""
                            : spelling.level < 8 ? spelling.arguments(type) : "<>";
            String start =
                    node.operation.hasReceiver()
                            ? arguments.remove(0) + ".new " + type.raw.getSimpleName()
                            : "new " + spelling.name(type.raw);
            return start + generics + "(" + String.join(", ", arguments) + ")";
        }
        String receiver =
                node.operation.hasReceiver()
                        ? arguments.remove(0)
                        : spelling.name(member.getDeclaringClass());
        String call =
                (member.getDeclaringClass() == Fixtures.class ? "" : receiver + ".")
                        + member.getName()
                        + "("
                        + String.join(", ", arguments)
                        + ")";
        return node.is(Operation.Kind.CALL) ? narrowed(call, node.operation) : call;
    }

    /** With raw types a generic method returns less than its operation says. */
    String narrowed(String call, Operation operation) {
        boolean isErased =
                isExplicit
                        && operation.member instanceof Method
                        && ((Method) operation.member).getReturnType() != operation.result.raw
                        && operation.result.raw != void.class;
        return isErased ? "((" + spelling.name(operation.result.raw) + ") " + call + ")" : call;
    }

    void noteThrows(Executable executable) {
        for (Class<?> type : executable.getExceptionTypes()) {
            if (!RuntimeException.class.isAssignableFrom(type)
                    && !Error.class.isAssignableFrom(type)
                    && !thrown.endsWith("Throwable")) {
                thrown =
                        " throws "
                                + spelling.name(
                                        Exception.class.isAssignableFrom(type)
                                                ? Exception.class
                                                : Throwable.class);
            }
        }
    }

    private String cast(Node.Slot slot, String text) {
        JavaType wanted = slot.wanted();
        Node node = slot.node;
        boolean isLambda = node.operation.isFunction() && !variables.containsKey(slot.position);
        if (node.type().raw == wanted.raw && !node.isNull() && !isLambda) {
            return text;
        }
        String operand = text.endsWith(" + i") ? "(" + text + ")" : text;
        if (node.type().raw.isPrimitive() && !wanted.raw.isPrimitive()) {
            String boxed = spelling.name(JavaType.box(node.type().raw)) + ".valueOf(" + text + ")";
            return wanted.isLiteral()
                    ? boxed
                    : "("
                            + typeName(wanted)
                            + ") "
                            + (text.startsWith("-") || spelling.level < 7 ? boxed : operand);
        }
        return "(" + (isLambda ? spelling.name(node.type()) : typeName(wanted)) + ") " + operand;
    }

    private String function(Node node, List<String> inputs) {
        List<Operation> methods = catalog.members.abstractMethods(node.type());
        boolean isLambda = methods.size() == 1 && spelling.level >= 8;
        StringBuilder text = new StringBuilder("new " + spelling.name(node.type()) + "() {");
        Iterator<String> results = inputs.iterator();
        for (Operation method : methods) {
            StringJoiner parameters = new StringJoiner(", ", "(", ")");
            for (int i = 1; i < method.inputs.length; i++) {
                parameters.add(
                        (isLambda ? "" : spelling.name(method.inputs[i]) + " ")
                                + (i <= 3 ? "xyz".substring(i - 1, i) : "z" + i));
            }
            String value =
                    node.is(Operation.Kind.IDENTITY)
                            ? "x"
                            : node.is(Operation.Kind.EQUALS)
                                    ? spelling.name(Objects.class)
                                            + ".equals(x, "
                                            + results.next()
                                            + ")"
                                    : node.is(Operation.Kind.THROWS)
                                                    || method.result.raw == void.class
                                            ? null
                                            : results.next();
            String block =
                    node.is(Operation.Kind.THROWS)
                            ? "{ throw new " + spelling.name(IllegalStateException.class) + "(); }"
                            : value == null ? "{}" : "{ return " + value + "; }";
            if (isLambda) {
                return (method.inputs.length == 2 ? "x" : parameters)
                        + " -> "
                        + (value == null ? block : value);
            }
            if (spelling.level < 8) {
                makeFinal(inputs);
            }
            text.append("\n    @Override public ")
                    .append(spelling.name(method.result))
                    .append(' ')
                    .append(method.member.getName())
                    .append(parameters)
                    .append(' ')
                    .append(block);
        }
        return text.append(methods.isEmpty() ? "}" : "\n}").toString();
    }

    /** Before Java 8 an inner class sees only final variables. */
    private void makeFinal(List<String> used) {
        for (String name : used) {
            lines.replaceAll(
                    line ->
                            line.matches("(?s)(?!final )[^=(]* " + Pattern.quote(name) + " = .*")
                                    ? "final " + line
                                    : line);
        }
    }
}
