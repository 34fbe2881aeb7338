package jglean.search;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.TreeSet;

/** A method as text, which has yet to be compiled and run. */
final class Draft implements Serializable {
    private static final long serialVersionUID = 1;

    /** A statement, which may span lines. */
    static final class Line implements Serializable {
        private static final long serialVersionUID = 1;

        final Code code;

        /**
         * What to put in its place each time that it fails; empty for nothing. After the last, its
         * method must go.
         */
        final Code[] weaker;

        Line(Code code, Code... weaker) {
            this.code = code;
            this.weaker = weaker;
        }

        private Line optional() {
            if (Arrays.stream(weaker).anyMatch(Code::isEmpty)) {
                return this;
            }
            Code[] longer = Arrays.copyOf(weaker, weaker.length + 1);
            longer[weaker.length] = Code.NONE;
            return new Line(code, longer);
        }
    }

    String name;

    /** What comes before the name, such as `public void`. */
    final Code head;

    /** For {@link RandoopPins}: the class and the signature of the method that it tries. */
    String pinned;

    Code thrown;
    final TreeSet<String> warnings = new TreeSet<>();
    final ArrayList<Line> lines = new ArrayList<>();

    /** The same in the explicit form of {@link Statements}. Null once that has been tried. */
    Draft explicit;

    Draft(Code head, Statements statements) {
        this.head = head;
        for (Code line : statements.lines) {
            lines.add(new Line(line));
        }
        thrown = statements.thrown;
        warnings.addAll(statements.warnings);
    }

    /** Takes in another test of one line. Either can then go without the other. */
    void absorb(Draft other) {
        String added = other.lines.get(0).code.text;
        if (lines.stream().noneMatch(line -> line.code.text.equals(added))) {
            lines.addAll(other.lines);
        }
        lines.replaceAll(Line::optional);
        warnings.addAll(other.warnings);
        if (thrown.isEmpty() || other.thrown.has(Code.Fact.THROWS_THROWABLE)) {
            thrown = other.thrown;
        }
        explicit = null;
    }

    /** All that it now says, without its name and layout. */
    Code code() {
        Code code = Code.of(head, thrown);
        for (Line line : lines) {
            code = Code.of(code, line.code);
        }
        return code;
    }
}
