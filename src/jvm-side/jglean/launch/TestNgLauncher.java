package jglean.launch;

import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Runs TestNG classes. The agent drops the tests that are not wanted. */
public final class TestNgLauncher {
    private TestNgLauncher() {}

    public static void main(String[] classes) {
        List<XmlClass> types = new ArrayList<>();
        for (String name : classes) {
            types.add(new XmlClass(name));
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
