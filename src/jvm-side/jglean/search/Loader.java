package jglean.search;

import jglean.runtime.Asker;
import jglean.runtime.Machine;
import jglean.runtime.Pipe;
import jglean.runtime.Statics;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Loads the project and its libraries with their probes. Each loader has fresh static state. */
class Loader extends URLClassLoader {
    private static final Map<String, byte[]> INSTRUMENTED = new ConcurrentHashMap<>();

    /** High enough for any library that checks another's. */
    private static final String VERSION = "99.0.0";

    /** The one whose code runs now. */
    private static Loader active;

    final Tools tools;
    private final Map<String, byte[]> tests;

    /** Whether it has today's version, beside an old one. */
    private final boolean isTwin;

    private Loader(Job job, Map<String, byte[]> tests, boolean isTwin) throws IOException {
        super(urls(isTwin ? job.all("twinClasspath") : job.all("classpath")), Tools.of(job));
        this.isTwin = isTwin;
        setDefaultAssertionStatus(!Machine.isForeign());
        tools = Tools.of(job);
        this.tests = tests;
    }

    /** On one machine it is of another class and has {@code assert} off, as runners differ so. */
    static Loader open(Job job, Map<String, byte[]> tests) throws IOException {
        Loader loader =
                Machine.isForeign()
                        ? new Loader(job, tests, false) {}
                        : new Loader(job, tests, false);
        tests.keySet().forEach(name -> loader.setClassAssertionStatus(name, true));
        Statics.forgetAll();
        loader.activate();
        return loader;
    }

    static Loader ofTwin(Job job) throws IOException {
        return new Loader(job, Collections.emptyMap(), true);
    }

    /** The probes name classes by their names, which from now on mean this loader's. */
    void activate() {
        if (active != this) {
            active = this;
            Pipe.isAboutTwin = isTwin;
            Statics.use(this);
            Thread.currentThread().setContextClassLoader(this);
        }
    }

    static URL[] urls(List<String> entries) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : entries) {
            urls.add(new File(entry).toURI().toURL());
        }
        return urls.toArray(new URL[0]);
    }

    static boolean isProject(Class<?> type) {
        return type.getClassLoader() instanceof Loader;
    }

    /** Whether a class is the project's own, and no library's. */
    static boolean isOwn(Class<?> type) {
        return isProject(type) && Asker.of(type.getName()) == Asker.PROJECT;
    }

    Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes;
        if (tests.containsKey(name)) {
            Asker.PROJECT.owns(name);
            bytes = Pipe.ask("test", tests.get(name));
        } else {
            bytes = INSTRUMENTED.computeIfAbsent(isTwin + name, key -> instrument(name));
        }
        if (bytes.length == 0) {
            throw new ClassNotFoundException(name);
        }
        if (Machine.isForeign() && name.contains(".")) {
            giveVersion(name.substring(0, name.lastIndexOf('.')));
        }
        return define(name, bytes);
    }

    /** A library may show what its jar's manifest says. The other machines have none. */
    private void giveVersion(String name) {
        try {
            definePackage(name, name, VERSION, name, name, VERSION, name, null);
        } catch (IllegalArgumentException defined) {
            // An earlier class of the package has done it.
        }
    }

    private byte[] instrument(String name) {
        // Reflection loads classes of either version at any time.
        boolean wasAboutTwin = Pipe.isAboutTwin;
        Pipe.isAboutTwin = isTwin;
        byte[] bytes = Pipe.ask("class", name.getBytes(StandardCharsets.UTF_8));
        if (bytes.length > 0) {
            Asker.valueOf(Pipe.askText("origin", name)).owns(name);
        }
        Pipe.isAboutTwin = wasAboutTwin;
        return bytes;
    }

    /** Null if the class is missing or needs one that is. */
    Class<?> find(String name) {
        return find(name, this);
    }

    static Class<?> find(String name, ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException | LinkageError missing) {
            return null;
        }
    }
}
