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
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Writes an expression tree as statements. The plain form is what a person would write. The
 * explicit form leaves nothing to inference, for the few cases in which javac refuses the plain
 * one.
 */
final class Statements {
    private static final int MAX_INLINE = 50;
    private static final List<String> RAW = Arrays.asList("rawtypes", "unchecked");

    final List<Code> lines = new ArrayList<>();

    /** The variable that holds the value at a position. */
    final Map<Integer, Code> variables = new HashMap<>();

    /** The warnings that the statements would cause. */
    final Set<String> warnings = new TreeSet<>();

    /** The `throws` clause that they need. */
    Code thrown = Code.NONE;

    private final Spelling spelling;
    private final Catalog catalog;
    private final boolean isExplicit;
    private final Set<Integer> named;
    private final VariableNames names = new VariableNames();

    /** The index of the line that declares each variable that is not yet final. */
    private final Map<Code, Integer> declarations = new IdentityHashMap<>();

    /** The values at the positions `named` get variables. */
    Statements(Spelling spelling, Catalog catalog, boolean isExplicit, Set<Integer> named) {
        this.spelling = spelling;
        this.catalog = catalog;
        this.isExplicit = isExplicit;
        this.named = new HashSet<>(named);
        if (isExplicit) {
            warnings.addAll(RAW);
        }
    }

    /** Adds what must come before the expression, and returns the expression. */
    Code write(Node root) {
        return narrowed(writeBare(root), root.operation);
    }

    /** Likewise, but without a cast in front, so that the expression can be a statement. */
    Code writeBare(Node root) {
        for (Node.Slot slot : root.slots()) {
            if (slot.node.is(Operation.Kind.SAME)) {
                named.add(slot.parent.position + 1);
            }
        }
        Node.Slot slot = new Node.Slot(root, 0, null, 0);
        return root.is(Operation.Kind.STEP) ? input(slot) : expression(slot);
    }

    Code declare(JavaType type, String wish, Code value) {
        Code name = Code.of(names.take(wish));
        declarations.put(name, lines.size());
        lines.add(Code.of(typeName(type), " ", name, " = ", value, ";"));
        return name;
    }

    private Code typeName(JavaType type) {
        if (!type.isGeneric() && type.raw.getTypeParameters().length > 0) {
            warnings.addAll(RAW);
        }
        return isExplicit ? spelling.name(type.raw) : spelling.name(type);
    }

    /** An expression for an input, which is a variable where that is needed or reads better. */
    private Code input(Node.Slot slot) {
        Node node = slot.node;
        if (node.is(Operation.Kind.SAME)) {
            return variables.get(slot.parent.position + 1);
        }
        if (node.is(Operation.Kind.STEP)) {
            Code call = Code.of(expression(slot), ";");
            int turns = node.operation.turns;
            lines.add(
                    turns > 1
                            ? Code.of("for (int i = 0; i < ", turns, "; i++) {\n    ", call, "\n}")
                            : call);
            variables.put(slot.position, variables.get(slot.position + 1));
            return variables.get(slot.position);
        }
        boolean isArray = node.is(Operation.Kind.ARRAY);
        Code initial = isArray ? elements(slot) : narrowed(expression(slot), node.operation);
        Code inline = isArray ? array(node, initial) : initial;
        if (!needsVariable(slot, inline)) {
            return inline;
        }
        variables.put(
                slot.position,
                declare(node.type(), VariableNames.wish(slot, catalog.target), initial));
        return variables.get(slot.position);
    }

    private boolean needsVariable(Node.Slot slot, Code code) {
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
                    || code.lines().length > 1;
        }
        // Java infers no type arguments for a receiver, and before Java 8 none for an argument.
        if (node.type().isGeneric() && !node.operation.hasReceiver()) {
            if (node.inputs.length == 0 && spelling.level < 8
                    || slot.isReceiver()
                            && (node.inputs.length == 0 || code.has(Code.Fact.UNTYPED))) {
                return true;
            }
        }
        return isExplicit
                || slot.parent.node.operation.isFunction()
                || slot.parent.node.operation.turns > 1
                || code.text.length() > MAX_INLINE;
    }

    /** Whether the expression that was written for a root starts with `new`. */
    boolean startsWithNew(Node root) {
        Node first = root;
        for (int position = 1; first.operation.hasReceiver(); position++) {
            if (variables.containsKey(position)) {
                return false;
            }
            first = first.inputs[0];
        }
        return first.operation.member instanceof Constructor;
    }

    private Code expression(Node.Slot slot) {
        Node node = slot.node;
        Member member = node.operation.member;
        if (member != null
                && (((AnnotatedElement) member).isAnnotationPresent(Deprecated.class)
                        || member.getDeclaringClass().isAnnotationPresent(Deprecated.class))) {
            warnings.add("deprecation");
        }
        switch (node.operation.kind) {
            case LITERAL:
                if (!isCounted(slot)) {
                    return spelling.literal(node.value);
                }
                return node.value.equals(0)
                        ? Code.of("i")
                        : Code.of(spelling.literal(node.value), " + i");
            case CONSTANT:
                return Code.of(spelling.name(member.getDeclaringClass()), ".", member.getName());
            case ARRAY:
                return array(node, elements(slot));
            case CALL:
            case STEP:
                return call(slot);
            case STUB:
                return stub(slot);
            default:
                return function(slot);
        }
    }

    /** Whether a loop adds the number of its turn to this literal. */
    private static boolean isCounted(Node.Slot slot) {
        return slot.parent != null && slot.parent.node.operation.turns > 1 && slot.node.counts();
    }

    private List<Code> inputs(Node.Slot slot) {
        List<Code> inputs = new ArrayList<>();
        for (Node.Slot child : slot.children()) {
            boolean isElement =
                    slot.node.is(Operation.Kind.ARRAY)
                            && child.wanted().raw.isPrimitive()
                            && child.node.value != null
                            && !isSpread(slot);
            inputs.add(
                    isElement
                            ? spelling.element(child.node.value, child.wanted().raw)
                            : input(child));
        }
        return inputs;
    }

    private Code stub(Node.Slot slot) {
        Node node = slot.node;
        if (node.type().isGeneric()) {
            warnings.add("unchecked");
        }
        List<Code> arguments = new ArrayList<>();
        arguments.add(spelling.literal(node.type().raw));
        for (Node.Slot child : slot.children()) {
            if (!node.isImplied(child.index)) {
                arguments.add(spelling.literal(node.operation.answered[child.index]));
                arguments.add(input(child));
            }
        }
        return Code.of(Stubs.METHOD, Code.arguments(arguments), Code.Fact.USES_STUB);
    }

    private Code elements(Node.Slot array) {
        return Code.of("{", Code.join(", ", inputs(array)), "}");
    }

    private Code array(Node node, Code elements) {
        if (node.type().isGeneric()) {
            warnings.addAll(RAW);
        }
        return Code.of("new ", spelling.name(node.type().raw), " ", elements);
    }

    /** Whether an array is written as the trailing arguments of the call that takes it. */
    private boolean isSpread(Node.Slot array) {
        return !isExplicit && !named.contains(array.position) && Overloads.canSpread(array);
    }

    private Code call(Node.Slot slot) {
        Node node = slot.node;
        Member member = node.operation.member;
        if (member instanceof Field) {
            List<Code> both = inputs(slot);
            return Code.of(both.get(0), ".", member.getName(), " = ", both.get(1));
        }
        noteThrows((Executable) member);
        List<Code> arguments = arguments(slot);
        Code receiver = node.operation.hasReceiver() ? arguments.remove(0) : null;
        if (member instanceof Constructor) {
            JavaType type = node.type();
            Code generics = Code.NONE;
            if (!isExplicit && type.isGeneric()) {
                generics =
                        spelling.level < 8
                                ? spelling.arguments(type)
                                : Code.of("<>", Code.Fact.HAS_DIAMOND);
            }
            Code start =
                    receiver == null
                            ? Code.of("new ", spelling.name(type.raw))
                            : Code.of(receiver, ".new ", type.raw.getSimpleName());
            return Code.of(start, generics, Code.arguments(arguments));
        }
        Code call = Code.of(member.getName(), Code.arguments(arguments));
        if (member.getDeclaringClass() == Fixtures.class) {
            return Code.of(call, Code.Fact.USES_FIXTURE);
        }
        return Code.of(
                receiver == null ? spelling.name(member.getDeclaringClass()) : receiver, ".", call);
    }

    /** The receiver, if there is one, and the arguments with the casts that they need. */
    private List<Code> arguments(Node.Slot call) {
        List<Node.Slot> children = call.children();
        boolean isVarArgs = ((Executable) call.node.operation.member).isVarArgs();
        boolean isSpread = isVarArgs && isSpread(children.get(children.size() - 1));
        boolean casts = isExplicit || !isSpread && Overloads.needsCasts(call.node);
        List<Code> arguments = new ArrayList<>();
        for (Node.Slot child : children) {
            boolean isTrailing = isVarArgs && child.index == children.size() - 1;
            if (isTrailing && isSpread) {
                arguments.addAll(inputs(child));
            } else if (!child.isReceiver() && (casts || isTrailing && child.node.isNull())) {
                arguments.add(cast(child, input(child)));
            } else {
                arguments.add(input(child));
            }
        }
        return arguments;
    }

    /** With raw types a generic method returns less than its operation says. */
    Code narrowed(Code call, Operation operation) {
        boolean isErased =
                isExplicit
                        && operation.kind != Operation.Kind.STEP
                        && operation.member instanceof Method
                        && ((Method) operation.member).getReturnType() != operation.result.raw
                        && operation.result.raw != void.class;
        return isErased
                ? Code.of("((", spelling.name(operation.result.raw), ") ", call, ")")
                : call;
    }

    void noteThrows(Executable executable) {
        for (Class<?> type : executable.getExceptionTypes()) {
            if (RuntimeException.class.isAssignableFrom(type)
                    || Error.class.isAssignableFrom(type)) {
                continue;
            }
            if (!Exception.class.isAssignableFrom(type)) {
                thrown =
                        Code.of(
                                " throws ",
                                spelling.name(Throwable.class),
                                Code.Fact.THROWS_THROWABLE);
            } else if (thrown.isEmpty()) {
                thrown = Code.of(" throws ", spelling.name(Exception.class));
            }
        }
    }

    private Code cast(Node.Slot slot, Code value) {
        JavaType wanted = slot.wanted();
        Node node = slot.node;
        boolean isInline = !variables.containsKey(slot.position);
        if (isInline && node.operation.isFunction()) {
            return Code.of("(", spelling.name(node.type()), ") ", value);
        }
        if (node.type().raw == wanted.raw && !node.isNull()) {
            return value;
        }
        boolean isSum = isInline && isCounted(slot) && !node.value.equals(0);
        Code operand = isSum ? Code.of("(", value, ")") : value;
        if (node.type().raw.isPrimitive() && !wanted.raw.isPrimitive()) {
            Code boxed =
                    Code.of(spelling.name(JavaType.box(node.type().raw)), ".valueOf(", value, ")");
            if (wanted.isLiteral()) {
                return boxed;
            }
            // Java reads `(Object) -1` as a subtraction.
            if (isInline && Spelling.isSigned(node.value) || spelling.level < 7) {
                operand = boxed;
            }
        }
        return Code.of("(", typeName(wanted), ") ", operand);
    }

    private Code function(Node.Slot slot) {
        List<Code> inputs = inputs(slot);
        // Before Java 8 an inner class sees only final variables.
        for (Code input : inputs) {
            if (spelling.level < 8 && declarations.containsKey(input)) {
                int line = declarations.remove(input);
                lines.set(line, Code.of("final ", lines.get(line)));
            }
        }
        return StandIns.write(slot.node, inputs, catalog.members, spelling);
    }
}
