package jglean.launch;

import jglean.Mutants;
import jglean.Spare;

import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Runs TestNG classes. The agent drops the tests that are not wanted. */
public final class TestNgLauncher {
    private TestNgLauncher() {}

    public static void main(String[] arguments) {
        String[] classes = Spare.awaitClasses(arguments);
        do {
            run(classes);
        } while (Mutants.nextRound());
        System.exit(0);
    }

    private static void run(String[] classes) {
        // Without the default listeners, no reports are written into the project.
        TestNG runner = new TestNG(false);
        String files = System.getProperty("jglean.suites");
        if (files != null) {
            runner.setTestSuites(Arrays.asList(files.split(File.pathSeparator)));
        } else {
            List<XmlClass> types = new ArrayList<>();
            for (String name : classes) {
                types.add(new XmlClass(name));
            }
            XmlSuite suite = new XmlSuite();
            new XmlTest(suite).setXmlClasses(types);
            runner.setXmlSuites(Collections.singletonList(suite));
        }
        runner.run();
    }
}
