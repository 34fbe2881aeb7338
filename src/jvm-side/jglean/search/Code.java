package jglean.search;

import java.io.Serializable;
import java.util.EnumSet;
import java.util.List;
import java.util.TreeSet;

/** A piece of Java source and what its writer knew of it, so that nobody has to search the text. */
final class Code implements Serializable {
    private static final long serialVersionUID = 1;

    static final Code NONE = of();

    /** What is true of a piece is true of all that contain it. */
    enum Fact {
        /** It has a null or an empty list of arguments, from which Java infers no type. */
        UNTYPED,
        HAS_DIAMOND,
        ASSERTS,
        THROWS_THROWABLE,
        // Each of the rest brings some of the `Helpers` into the class, in this order.
        USES_MOCK_FIELDS,
        SETS_INPUT,
        CHECKS_OUTPUT,
        SETS_REQUEST,
        SETS_AUTHENTICATION,
        USES_FIXTURE,
        INJECTS,
        CHECKS_STUB,
        USES_STUB
    }

    final String text;

    /** The classes to import, and the framework's assertions that it calls. */
    final TreeSet<String> imports = new TreeSet<>();

    final TreeSet<String> assertions = new TreeSet<>();

    /** The other static methods to import, each with its class. */
    final TreeSet<String> methods = new TreeSet<>();

    private final EnumSet<Fact> facts = EnumSet.noneOf(Fact.class);

    private Code(Object[] parts) {
        StringBuilder joined = new StringBuilder();
        for (Object part : parts) {
            if (part instanceof Code) {
                Code code = (Code) part;
                joined.append(code.text);
                imports.addAll(code.imports);
                assertions.addAll(code.assertions);
                methods.addAll(code.methods);
                facts.addAll(code.facts);
            } else if (part instanceof Fact) {
                facts.add((Fact) part);
            } else {
                joined.append(part);
            }
        }
        text = joined.toString();
    }

    /** Each part is code, a {@link Fact}, or plain text. */
    static Code of(Object... parts) {
        return new Code(parts);
    }

    static Code join(String separator, List<Code> parts) {
        Code joined = NONE;
        for (int i = 0; i < parts.size(); i++) {
            joined = of(joined, i == 0 ? "" : separator, parts.get(i));
        }
        return joined;
    }

    static Code arguments(List<Code> values) {
        return values.isEmpty() ? of("()", Fact.UNTYPED) : of("(", join(", ", values), ")");
    }

    static Code imported(String className) {
        Code code = of(className.substring(className.lastIndexOf('.') + 1));
        code.imports.add(className);
        return code;
    }

    static Code imported(String className, String method) {
        Code code = of(method);
        code.methods.add(className + "." + method);
        return code;
    }

    /** A call of one of the framework's assertions, as a statement. */
    static Code assertion(String name, Object... operands) {
        Code code = of(name, "(", of(operands), ");", Fact.ASSERTS);
        code.assertions.add(name);
        return code;
    }

    boolean has(Fact fact) {
        return facts.contains(fact);
    }

    boolean isEmpty() {
        return text.isEmpty();
    }

    String[] lines() {
        return text.split("\n");
    }
}
