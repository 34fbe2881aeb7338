package jglean.launch;

import junit.framework.TestCase;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** Runs classes with JUnit 3's own jar. The agent drops the tests that are not wanted. */
public final class JUnit3Launcher {
    private JUnit3Launcher() {}

    public static void main(String[] classes) throws ClassNotFoundException {
        for (String name : classes) {
            Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
            new TestSuite(type.asSubclass(TestCase.class)).run(new TestResult());
        }
        System.exit(0);
    }
}
