package jglean.launch;

import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlInclude;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Runs TestNG tests. The arguments are those of {@code JUnit4Launcher}. */
public final class TestNgLauncher {
    private TestNgLauncher() {}

    public static void main(String[] arguments) {
        List<XmlClass> types = new ArrayList<>();
        for (String argument : arguments) {
            String[] parts = argument.split("#");
            XmlClass type = new XmlClass(parts[0]);
            for (int i = 1; i < parts.length; i++) {
                type.getIncludedMethods().add(new XmlInclude(parts[i]));
            }
            types.add(type);
        }
        XmlSuite suite = new XmlSuite();
        new XmlTest(suite).setXmlClasses(types);
        // Without the default listeners, no reports are written into the project.
        TestNG runner = new TestNG(false);
        runner.setXmlSuites(Collections.singletonList(suite));
        runner.run();
        System.exit(0);
    }
}
