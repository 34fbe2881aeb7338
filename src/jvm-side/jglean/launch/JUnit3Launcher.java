package jglean.launch;

import junit.framework.TestCase;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** Runs tests with JUnit 3's own jar. The arguments are those of {@code JUnit4Launcher}. */
public final class JUnit3Launcher {
    private JUnit3Launcher() {}

    public static void main(String[] arguments) throws ClassNotFoundException {
        for (String argument : arguments) {
            String[] parts = argument.split("#");
            Class<? extends TestCase> type =
                    Class.forName(parts[0], false, ClassLoader.getSystemClassLoader())
                            .asSubclass(TestCase.class);
            TestSuite suite = parts.length == 1 ? new TestSuite(type) : new TestSuite();
            for (int i = 1; i < parts.length; i++) {
                suite.addTest(TestSuite.createTest(type, parts[i]));
            }
            suite.run(new TestResult());
        }
        System.exit(0);
    }
}
