package jglean.launch;

import jglean.Mutants;
import jglean.Reach;
import jglean.Spare;

import junit.framework.TestCase;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** Runs classes with JUnit 3's own jar. The agent drops the tests that are not wanted. */
public final class JUnit3Launcher {
    private JUnit3Launcher() {}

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
            new TestSuite(type.asSubclass(TestCase.class)).run(new TestResult());
            Reach.cut(Reach.Cut.CLASS_ENDED);
        }
    }
}
