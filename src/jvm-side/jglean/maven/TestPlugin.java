package jglean.maven;

import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.UUID;

/** One execution of Surefire or Failsafe, which is about to run. */
final class TestPlugin {
    private final Bean step;
    private final Bean mojo;
    private final File reports;

    TestPlugin(Bean step, File reports) {
        this.step = step;
        this.mojo = step.bean("mojo");
        this.reports = reports;
    }

    /** Has it run those of the wanted classes that it would run anyway, and nothing else. */
    void steer(Properties given, Model model) throws IOException {
        leaveProjectAlone();
        String plugin = step.bean("execution").text("artifactId");
        if (!plugin.equals("maven-surefire-plugin") && !plugin.equals("maven-failsafe-plugin")) {
            return;
        }
        List<String> chosen = wantedClasses();
        if (chosen.isEmpty() || step.bean("execution").text("goal").equals("verify")) {
            mojo.set("skip", true);
            return;
        }
        List<String> own = ownClasses();
        boolean isForced = given.containsKey("jglean.anyway");
        List<Object> suites = mojo.list("suiteXmlFiles");
        if (isForced) {
            suites.clear();
        } else if (suites.isEmpty() && own != null) {
            chosen.removeIf(it -> !own.contains(it.split("\\$")[0]));
        }
        if (chosen.isEmpty()) {
            mojo.set("skip", true);
        }
        // Naming a class would override the suite files.
        setTests(suites.isEmpty() ? String.join(",", chosen) : null);
        mojo.set("failIfNoTests", false);
        mojo.set("failIfNoSpecifiedTests", false);
        mojo.set("testFailureIgnore", true);
        mojo.set("rerunFailingTestsCount", 0);
        mojo.set("skipAfterFailureCount", 0);
        if (!mojo.is("skipTests")) {
            describe(suites.isEmpty() ? own : chosen, suites, given, model);
        }
    }

    private void leaveProjectAlone() {
        for (String name : new String[] {"reportsDirectory", "summaryFile"}) {
            if (mojo.get(name) instanceof File) {
                mojo.set(name, new File(reports, token(mojo.text(name))));
            }
        }
        // Two of Surefire's orders keep a file of statistics in the project.
        String order = mojo.text("runOrder").toLowerCase(Locale.ROOT);
        if (order.contains("failedfirst") || order.contains("balanced")) {
            mojo.set("runOrder", "filesystem");
        }
    }

    /** Stands for a text, and needs no quoting. */
    private static String token(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
    }

    /** Each line of the file is a class, a blank, and the folder of its module. */
    private List<String> wantedClasses() throws IOException {
        Path module = ((File) step.bean("project").get("basedir")).toPath();
        List<String> classes = new ArrayList<>();
        for (String line : Files.readAllLines(reports.toPath().resolveSibling("wanted"))) {
            String[] parts = line.split(" ", 2);
            if (Files.isSameFile(module, new File(parts[1]).toPath())) {
                classes.add(parts[0]);
            }
        }
        return classes;
    }

    /** Those that its includes and excludes give. Null if this release does not say. */
    private List<String> ownClasses() {
        setTests(null);
        Bean scan = new Bean(mojo.call("scanDirectories"));
        List<String> classes = new ArrayList<>();
        for (String name : new String[] {"files", "classes"}) {
            scan.list(name).forEach(it -> classes.add(it.toString()));
        }
        return scan.exists() ? classes : null;
    }

    private void setTests(String patterns) {
        mojo.set("test", patterns);
        // It keeps what it has made of the patterns.
        mojo.set("specificTests", null);
        mojo.set("includedExcludedTests", null);
    }

    private void describe(List<String> classes, List<Object> suites, Properties given, Model model)
            throws IOException {
        Bean execution = step.bean("execution");
        String name = execution.text("goal") + execution.text("executionId");
        String id = token(step.bean("project").text("basedir") + name);
        String jvmOptions = given.getProperty("maven.surefire.debug", "");
        mojo.set("debugForkedProcess", jvmOptions + " -Djglean.execution=" + id);
        Properties settings = new Properties();
        if (mojo.get("properties") != null) {
            settings.putAll((Properties) mojo.get("properties"));
        }
        Properties parameters = new Properties();
        parameters.load(new StringReader(settings.getProperty("configurationParameters", "")));
        settings.remove("configurationParameters");
        List<String> options = new ArrayList<>();
        parameters.forEach((key, value) -> options.add("-D" + key + "=" + value));
        if (mojo.is("enableAssertions")) {
            options.add("-ea");
        }
        if (!suites.isEmpty()) {
            StringJoiner files = new StringJoiner(File.pathSeparator, "-Djglean.suites=", "");
            suites.forEach(it -> files.add(it.toString()));
            options.add(files.toString());
        }
        boolean forks = !mojo.text("forkCount").equals("0");
        forks &= !mojo.text("forkMode").matches("never|none");
        if (!forks && !given.containsKey("jglean.inProcess")) {
            // This JVM has no agent. jglean starts another Maven that has.
            mojo.set("skip", true);
        }
        String obstacle = null;
        if (!forks) {
            obstacle = "its tests run in Maven's own JVM";
        } else if (execution.text("lifecyclePhase").contains("integration")) {
            obstacle = "it starts and stops what integration tests need";
        } else if (!settings.isEmpty()) {
            obstacle = "it gives the test framework settings of its own";
        }
        model.add(
                "execution",
                new Json()
                        .put("id", id)
                        .put("module", step.bean("project").get("basedir"))
                        .put("classes", Bean.listOf(classes))
                        .put("options", options)
                        .put("tags", mojo.text("groups"))
                        .put("excludedTags", mojo.text("excludedGroups"))
                        .put("isInProcess", !forks)
                        .put("obstacle", obstacle));
    }
}
