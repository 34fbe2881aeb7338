package jglean.maven;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Writes what the build does, one fact a line. {@code build/model.rs} reads them. */
final class Model {
    /** The phases in which a plug-in may rewrite what javac made. */
    private static final String AFTER_JAVAC = "(test-)?compile|process-(test-)?classes";

    /** Plug-ins that only read classes, or add files beside them. */
    private static final String LEAVE_CLASSES =
            "(maven-)?(animal-sniffer|bnd|build-helper|bundle|checkstyle|dependency|enforcer"
                    + "|forbiddenapis|gmavenplus|jacoco|jandex|kotlin|license|modernizer|pmd"
                    + "|resources|scala|spotbugs|spotless)(-maven)?(-plugin)?";

    /** These rewrite classes in other phases, or load them from the build's own folders. */
    private static final String OWN_CLASSES = ".*(aspectj|quarkus).*";

    private final Path file;

    Model(Path file) {
        this.file = file;
    }

    void add(String kind, Object fact) {
        String line = new Json().put(kind, fact).toString();
        try {
            Files.write(
                    file,
                    Collections.singleton(line),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    void addProjects(Bean session) {
        List<Object> built = session.list("projects");
        for (Object it : session.list("allProjects")) {
            Bean project = new Bean(it);
            if (!built.contains(it)) {
                add("idleModule", project.get("basedir"));
            }
            for (; project.get("file") != null; project = project.bean("parent")) {
                add("buildFile", project.get("file"));
            }
        }
    }

    /** For an execution of any plug-in that has just ended. */
    void addStep(Bean step) {
        Bean execution = step.bean("execution");
        String plugin = execution.text("artifactId");
        boolean mayRewrite =
                execution.text("lifecyclePhase").matches(AFTER_JAVAC)
                        && !plugin.matches(LEAVE_CLASSES);
        if (plugin.equals("maven-compiler-plugin")) {
            boolean isOfTests = execution.text("goal").equals("testCompile");
            if (isOfTests) {
                addModule(step.bean("project"));
            }
            addCompilation(step.bean("mojo"), step.bean("project"), isOfTests);
        } else if (mayRewrite || plugin.matches(OWN_CLASSES)) {
            Object module = step.bean("project").get("basedir");
            add("rewriter", new Json().put("module", module).put("name", plugin));
        }
    }

    private void addModule(Bean project) {
        List<Object> resources = new ArrayList<>();
        for (String kind : new String[] {"resources", "testResources"}) {
            project.list(kind).forEach(it -> resources.add(new Bean(it).get("directory")));
        }
        boolean hasFailsafe =
                project.list("buildPlugins").stream()
                        .anyMatch(it -> new Bean(it).text("artifactId").contains("failsafe"));
        List<Object> classpath = project.list("testClasspathElements");
        classpath.remove(project.bean("build").get("testOutputDirectory"));
        add(
                "module",
                new Json()
                        .put("folder", project.get("basedir"))
                        .put("resources", resources)
                        .put("testSources", project.bean("build").get("testSourceDirectory"))
                        .put("classpath", classpath)
                        .put("hasFailsafe", hasFailsafe));
    }

    private void addCompilation(Bean mojo, Bean project, boolean isOfTests) {
        List<Object> includes = mojo.list(isOfTests ? "testIncludes" : "includes");
        List<Object> excludes = mojo.list(isOfTests ? "testExcludes" : "excludes");
        // The plug-in fills this in when it is given none.
        includes.remove("**/*.java");
        excludes.removeIf(Model::isModuleInfo);
        boolean isForModuleInfo =
                !includes.isEmpty() && includes.stream().allMatch(Model::isModuleInfo);
        boolean isJavac = mojo.text("compilerId").equals("javac");
        if (!isJavac || isForModuleInfo || mojo.is("skip") || mojo.is("skipMain")) {
            return;
        }
        String javac = mojo.is("fork") ? mojo.text("executable") : "";
        Bean toolchain = mojo.bean("toolchain");
        String home = toolchain.exists() ? toolchain.text("javaHome") : "";
        if (home.isEmpty()) {
            boolean isNamed = new File(javac).isAbsolute();
            home = isNamed ? new File(javac).getParent() : System.getProperty("java.home");
        }
        String classpath = isOfTests ? "testClasspathElements" : "compileClasspathElements";
        add(
                "compilation",
                new Json()
                        .put("module", project.get("basedir"))
                        .put("sources", mojo.list("compileSourceRoots"))
                        .put("output", mojo.get("outputDirectory"))
                        .put("generated", mojo.get("generatedSourcesDirectory"))
                        .put("classpath", project.list(classpath))
                        .put("processorPath", Bean.listOf(mojo.call("resolveProcessorPathEntries")))
                        .put("options", options(mojo))
                        .put("encoding", mojo.get("encoding"))
                        .put("javaHome", home)
                        .put("isFiltered", !includes.isEmpty() || !excludes.isEmpty()));
    }

    private static boolean isModuleInfo(Object pattern) {
        return String.valueOf(pattern).endsWith("module-info.java");
    }

    private static List<Object> options(Bean mojo) {
        List<Object> options = new ArrayList<>();
        if (mojo.text("release").isEmpty()) {
            addValue(options, "-source", mojo.text("source"));
            addValue(options, "-target", mojo.text("target"));
        }
        addValue(options, "--release", mojo.text("release"));
        String encoding = mojo.text("encoding");
        addValue(options, "-encoding", encoding.isEmpty() ? Charset.defaultCharset() : encoding);
        if (mojo.is("debug")) {
            options.add(mojo.text("debuglevel").isEmpty() ? "-g" : "-g:" + mojo.text("debuglevel"));
        }
        if (mojo.is("parameters")) {
            options.add("-parameters");
        }
        if (mojo.is("enablePreview")) {
            options.add("--enable-preview");
        }
        if (!mojo.text("proc").isEmpty()) {
            options.add("-proc:" + mojo.text("proc"));
        }
        String[] processors = (String[]) mojo.get("annotationProcessors");
        addValue(options, "-processor", processors == null ? "" : String.join(",", processors));
        Map<?, ?> named = (Map<?, ?>) mojo.get("compilerArguments");
        for (Object key : named == null ? Collections.emptySet() : named.keySet()) {
            String flag = key.toString().startsWith("-") ? key.toString() : "-" + key;
            if (named.get(key) == null) {
                options.add(flag);
            } else if (flag.startsWith("-A")) {
                options.add(flag + "=" + named.get(key));
            } else {
                addValue(options, flag, named.get(key));
            }
        }
        options.add(mojo.text("compilerArgument"));
        options.addAll(mojo.list("compilerArgs"));
        options.removeIf(it -> it == null || it.toString().isEmpty());
        return options;
    }

    private static void addValue(List<Object> options, String flag, Object value) {
        if (!value.toString().isEmpty()) {
            options.add(flag);
            options.add(value);
        }
    }
}
