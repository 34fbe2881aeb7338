package jglean.launch;

import jglean.Mutants;
import jglean.Reach;
import jglean.Selection;
import jglean.Spare;

import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;

/**
 * Runs JUnit 3 or 4 classes. The agent drops unwanted tests from the usual runners, and this filter
 * does so for the others.
 */
public final class JUnit4Launcher extends Filter {
    private final Class<?> type;

    private JUnit4Launcher(Class<?> type) {
        this.type = type;
    }

    public static void main(String[] arguments) throws ClassNotFoundException {
        String[] classes = Spare.awaitClasses(arguments);
        Reach.cut(Reach.Cut.DISCOVERED);
        do {
            run(classes);
        } while (Mutants.nextRound());
        System.exit(0);
    }

    private static void run(String[] classes) throws ClassNotFoundException {
        for (String name : classes) {
            Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
            new JUnitCore().run(Request.aClass(type).filterWith(new JUnit4Launcher(type)));
            Reach.cut(Reach.Cut.CLASS_ENDED);
        }
    }

    @Override
    public boolean shouldRun(Description description) {
        return Selection.mayRun(description, type);
    }

    @Override
    public String describe() {
        return "jglean's choice";
    }
}
