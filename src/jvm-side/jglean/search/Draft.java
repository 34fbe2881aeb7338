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

        final String text;

        /**
         * What to put in its place each time that it fails; empty for nothing. After the last, its
         * method must go.
         */
        final String[] weaker;

        Line(String text, String... weaker) {
            this.text = text;
            this.weaker = weaker;
        }
    }

    String name;

    /** What comes before the name, such as `public void`. */
    String head;

    /** For {@link RandoopPins}: the class and the signature of the method that it tries. */
    String pinned;

    String thrown = "";
    final TreeSet<String> warnings = new TreeSet<>();
    final ArrayList<Line> lines = new ArrayList<>();

    /** The same in the explicit form of {@link Statements}. Null once that has been tried. */
    Draft explicit;

    Draft(String head, Statements statements) {
        this.head = head;
        for (String line : statements.lines) {
            lines.add(new Line(line));
        }
        thrown = statements.thrown;
        warnings.addAll(statements.warnings);
    }

    /** Takes in another test of one line. Either can then go without the other. */
    void absorb(Draft other) {
        if (lines.stream().noneMatch(line -> line.text.equals(other.lines.get(0).text))) {
            lines.addAll(other.lines);
        }
        lines.replaceAll(
                line -> {
                    if (Arrays.asList(line.weaker).contains("")) {
                        return line;
                    }
                    String[] weaker = Arrays.copyOf(line.weaker, line.weaker.length + 1);
                    weaker[line.weaker.length] = "";
                    return new Line(line.text, weaker);
                });
        warnings.addAll(other.warnings);
        thrown =
                thrown.length() > other.thrown.length() || thrown.endsWith("Throwable")
                        ? thrown
                        : other.thrown;
        explicit = null;
    }
}
