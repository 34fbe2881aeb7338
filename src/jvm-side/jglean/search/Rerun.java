package jglean.search;

import jglean.runtime.Guard;
import jglean.runtime.Pipe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import javax.tools.Diagnostic;

/** Runs the tests that were generated earlier, and tells of each that no longer passes. */
final class Rerun {
    /** A row of earlier.rs. */
    private static final class Declared {
        final String name;
        final int firstLine;
        final int lastLine;
        final boolean isTest;

        Declared(String[] row) {
            name = row[0];
            firstLine = Integer.parseInt(row[1]);
            lastLine = Integer.parseInt(row[2]);
            isTest = Boolean.parseBoolean(row[3]);
        }
    }

    private final Job job;
    private final String[] lines;
    private final List<Declared> methods = new ArrayList<>();

    Rerun(Job job, String source) {
        this.job = job;
        lines = source.split("\r\n|\r|\n", -1);
        for (String[] row : job.rows("method")) {
            methods.add(new Declared(row));
        }
    }

    void run() throws IOException, ReflectiveOperationException {
        Map<String, byte[]> classes = compile();
        methods.removeIf(method -> !method.isTest);
        for (int number = 0; number < Setting.PER_MACHINE; number++) {
            Setting.numbered(number).apply();
            TestRun run = new TestRun(job, classes);
            for (Iterator<Declared> passing = methods.iterator(); passing.hasNext(); ) {
                Declared test = passing.next();
                TestRun.Failure failure = run.run(test.name);
                if (failure != null) {
                    report(test, failure);
                    passing.remove();
                }
            }
        }
    }

    private static void report(Declared test, TestRun.Failure failure) {
        int line = failure.line == 0 ? test.firstLine : failure.line;
        boolean isAssertion = failure.thrown instanceof AssertionError;
        // A change of static state is seen only afterwards, so the answer was a real one.
        if (failure.stopped == null || failure.stopped == Guard.Reason.GLOBAL && isAssertion) {
            String said = isAssertion ? failure.thrown.getMessage() : failure.thrown.toString();
            Pipe.tell("changed", test.name, line, said == null ? "the assertion fails" : said);
        } else {
            Pipe.tell("halted", test.name, line, failure.stopped.ordinal());
        }
    }

    /**
     * Blanks out what uses a member or a class that is gone, so that the lines keep their numbers.
     */
    private Map<String, byte[]> compile() {
        Javac javac = new Javac(job);
        while (true) {
            Javac.Result result = javac.compile(String.join("\n", lines));
            if (result.classes != null) {
                return result.classes;
            }
            List<Diagnostic<?>> errors = new ArrayList<>(result.diagnostics);
            errors.removeIf(it -> it.getKind() != Diagnostic.Kind.ERROR);
            boolean hasRemoved = false;
            for (Diagnostic<?> error : errors) {
                hasRemoved |= removeAt((int) error.getLineNumber());
            }
            if (!hasRemoved) {
                String why = errors.get(0).getMessage(Locale.ROOT);
                throw new Refusal("its earlier tests do not compile; delete their file: " + why);
            }
        }
    }

    private boolean removeAt(int line) {
        for (Declared method : methods) {
            if (method.firstLine <= line && line <= method.lastLine) {
                Arrays.fill(lines, method.firstLine - 1, method.lastLine, "");
                methods.remove(method);
                if (method.isTest) {
                    Pipe.tell("obsolete", method.name);
                }
                return true;
            }
        }
        boolean isImport = line > 0 && lines[line - 1].trim().startsWith("import ");
        if (isImport) {
            lines[line - 1] = "";
        }
        return isImport;
    }
}
