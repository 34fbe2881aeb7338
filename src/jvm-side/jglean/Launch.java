package jglean;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** What it takes to start a JVM like this one without the build tool. */
final class Launch {
    private final Properties atStart = (Properties) System.getProperties().clone();

    /** With those that the build tool set, and without those that the tests set. */
    private Properties afterSetUp;

    /** For the moment before the first class of the project loads. */
    synchronized void endSetUp() {
        if (afterSetUp == null) {
            afterSetUp = (Properties) System.getProperties().clone();
        }
    }

    Message message() {
        endSetUp();
        List<String> options =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        for (String key : afterSetUp.stringPropertyNames()) {
            if (!afterSetUp.getProperty(key).equals(atStart.getProperty(key))) {
                options.add("-D" + key + "=" + afterSetUp.getProperty(key));
            }
        }
        // The first has the project, and the one at the start has what the build tool added.
        String classPath = atStart.getProperty("java.class.path", "");
        if (atStart.getProperty("jdk.module.path") == null) {
            String later = afterSetUp.getProperty("java.class.path", "");
            String own = afterSetUp.getProperty("surefire.test.class.path", later);
            classPath = own + File.pathSeparator + classPath;
        }
        List<String> variables = new ArrayList<>();
        System.getenv().forEach((name, value) -> variables.add(name + "=" + value));
        return new Message()
                .text(System.getProperty("java.home"))
                .text(afterSetUp.getProperty("user.dir"))
                .text(classPath)
                .texts(options)
                .texts(variables);
    }
}
