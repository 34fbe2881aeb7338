package jglean.search;

import jglean.runtime.Fixtures;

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
    private static final String SPRING_SETTER = "org.springframework.test.util.ReflectionTestUtils";
    private static final List<String> RAW = Arrays.asList("rawtypes", "unchecked");

    final List<Code> lines = new ArrayList<>();

    /** The variable that holds the value at a position. */
    final Map<Integer, Code> variables = new HashMap<>();

    /** The warnings that the statements would cause. */
    final Set<String> warnings = new TreeSet<>();

    /** The `throws` clause that they need. */
    Code thrown = Code.NONE;

    /** What the statements need of their class, though none of them says so. */
    Code facts = Code.NONE;

    final boolean isExplicit;
    final MockWriter mocks;

    private final Spelling spelling;
    private final Catalog catalog;

    /** Null outside a test. */
    private final MockFields fields;

    private final Set<Integer> named;
    private final VariableNames names = new VariableNames();

    /** The index of the line that declares each variable that is not yet final. */
    private final Map<Code, Integer> declarations = new IdentityHashMap<>();

    /** The values at the positions `named` get variables. */
    Statements(Spelling spelling, Catalog catalog, boolean isExplicit, Set<Integer> named) {
        this(spelling, catalog, isExplicit, named, null, null);
    }

    Statements(
            Spelling spelling,
            Catalog catalog,
            boolean isExplicit,
            Set<Integer> named,
            Chosen test,
            MockFields fields) {
        this.fields = fields;
        mocks = new MockWriter(this, spelling, catalog, test);
        if (fields != null) {
            fields.mockNames().forEach(names::take);
            if (fields.subject != null) {
                names.take(fields.subject);
            }
        }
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
        for (Node.Slot child : slot.children()) {
            if (child.isAmbient()) {
                Ambient ambient = root.operation.ambient[child.index - root.operation.arity];
                // The code under test may set a request or a user itself, but not its input.
                facts =
                        Code.of(
                                facts,
                                ambient == Ambient.INPUT && child.node.isNull()
                                        ? ""
                                        : ambient.fact);
                if (!child.node.isNull()) {
                    lines.add(ambient.setting(input(child), catalog.target.loader, spelling));
                }
            }
        }
        Code expression = root.is(Operation.Kind.STEP) ? input(slot) : expression(slot);
        mocks.addWaitingStubs();
        return expression;
    }

    Code newName(String wish) {
        return Code.of(names.take(wish));
    }

    Code declare(JavaType type, String wish, Code value) {
        Code name = newName(wish);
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
    Code input(Node.Slot slot) {
        Node node = slot.node;
        if (node.is(Operation.Kind.SAME)) {
            return variables.get(slot.parent.position + 1);
        }
        if (node.is(Operation.Kind.WIRED)) {
            variables.put(slot.position, wired(slot));
            return variables.get(slot.position);
        }
        if (node.is(Operation.Kind.MOCK) && catalog.collaborators.hasMockito) {
            return mock(slot);
        }
        if (node.is(Operation.Kind.STEP) && !isChained(node)) {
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

    private Code mock(Node.Slot slot) {
        boolean isWired = slot.parent.node.is(Operation.Kind.WIRED);
        String field = isWired ? fields.nameOf(slot.index) : null;
        JavaType type = slot.node.type();
        if (field == null && type.isGeneric()) {
            warnings.add("unchecked");
        }
        String wish = isWired ? catalog.wiring.names[slot.index] : null;
        Code mock =
                field != null
                        ? Code.of(field)
                        : declare(
                                type,
                                wish == null ? VariableNames.wish(slot, catalog.target) : wish,
                                mocks.making(type));
        variables.put(slot.position, mock);
        mocks.addStubs(slot, mock);
        return mock;
    }

    private Code wired(Node.Slot slot) {
        facts = Code.of(facts, Code.Fact.USES_MOCK_FIELDS);
        if (fields.subject != null) {
            slot.children().forEach(this::input);
            return Code.of(fields.subject);
        }
        Code made = declare(slot.node.type(), VariableNames.wish(slot.node.type().raw), call(slot));
        int arity = slot.node.operation.arity;
        for (Node.Slot child : slot.children().subList(arity, slot.node.inputs.length)) {
            lines.add(
                    Code.of(
                            setting(
                                    made,
                                    catalog.wiring.injected.get(child.index - arity),
                                    input(child)),
                            ";"));
        }
        return made;
    }

    /** A field that a test cannot see is set as a container or a database would. */
    private Code setting(Code object, Member member, Code value) {
        if (member instanceof Method) {
            noteThrows((Method) member);
            return Code.of(object, ".", member.getName(), "(", value, ")");
        }
        if (catalog.target.sees(member)) {
            return Code.of(object, ".", member.getName(), " = ", value);
        }
        Code arguments =
                Code.arguments(Arrays.asList(object, spelling.literal(member.getName()), value));
        if (catalog.target.loader.find(SPRING_SETTER) != null) {
            return Code.of(spelling.name(SPRING_SETTER), ".setField", arguments);
        }
        if (thrown.isEmpty()) {
            thrown = Code.of(" throws ", spelling.name(Exception.class));
        }
        return Code.of("inject", arguments, Code.Fact.INJECTS);
    }

    /** Whether a node is a builder's step, which returns the builder. */
    private static boolean isChained(Node node) {
        Class<?> type = node.type().raw;
        return node.is(Operation.Kind.STEP)
                && node.operation.turns == 1
                && node.operation.member instanceof Method
                && ((Method) node.operation.member).getReturnType() == type
                && Loader.isProject(type)
                && type.getSimpleName().endsWith("Builder");
    }

    private boolean needsVariable(Node.Slot slot, Code code) {
        Node node = slot.node;
        boolean isChanged =
                slot.isReceiver()
                        && slot.parent.node.is(Operation.Kind.STEP)
                        && !isChained(slot.parent.node);
        if (named.contains(slot.position) || isChanged) {
            return true;
        }
        if (slot.isReceiver() && isChained(node)) {
            return false;
        }
        // Mockito lets no mock be used while another is being stubbed.
        boolean isAnswer =
                slot.parent.node.is(Operation.Kind.MOCK)
                        || slot.parent.node.is(Operation.Kind.RAISE);
        if (isAnswer && node.mocks > 0 && catalog.collaborators.hasMockito
                || node.is(Operation.Kind.SUBCLASS)) {
            return true;
        }
        if (node.is(Operation.Kind.LITERAL) || node.is(Operation.Kind.CONSTANT)) {
            return slot.isReceiver() && node.type().raw.isPrimitive();
        }
        if (node.is(Operation.Kind.MOCK) && node.type().isGeneric()) {
            return true;
        }
        if (node.operation.isFunction()) {
            return slot.isReceiver()
                    || isAnswer
                    || slot.parent.node.operation.member instanceof Field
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
                || slot.parent.node.is(Operation.Kind.SUBCLASS)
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
            case MOCK:
                if (node.type().isGeneric()) {
                    warnings.add("unchecked");
                }
                return mocks.stub(slot);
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
            return setting(both.get(0), member, both.get(1));
        }
        noteThrows((Executable) member);
        List<Code> arguments = arguments(slot);
        Code receiver = node.operation.hasReceiver() ? arguments.remove(0) : null;
        if (node.operation.through != null) {
            receiver = Code.of(receiver, ".", node.operation.through.getName(), "()");
        }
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
        List<Node.Slot> children = call.children().subList(0, call.node.operation.arity);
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
        if (slot.node.is(Operation.Kind.SUBCLASS)) {
            noteThrows((Executable) slot.node.operation.member);
        }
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
