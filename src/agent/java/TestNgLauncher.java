package jglean.launch;

import java.util.Collections;
import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlInclude;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Runs one TestNG test, given its class and its method. Exits with 1 if it fails. */
public final class TestNgLauncher {
    private TestNgLauncher() {}

    public static void main(String[] arguments) {
        XmlClass type = new XmlClass(arguments[0]);
        type.getIncludedMethods().add(new XmlInclude(arguments[1]));
        XmlSuite suite = new XmlSuite();
        new XmlTest(suite).setXmlClasses(Collections.singletonList(type));
        // Without the default listeners, no reports are written into the project.
        TestNG runner = new TestNG(false);
        runner.setXmlSuites(Collections.singletonList(suite));
        runner.run();
        System.exit(runner.hasFailure() || runner.hasSkip() ? 1 : 0);
    }
}
