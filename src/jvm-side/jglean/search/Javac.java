package jglean.search;

import jglean.runtime.Pipe;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles a generated class in memory, and mends or removes the methods that javac refuses. */
final class Javac {
    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final List<String> options =
            new ArrayList<>(
                    Arrays.asList(
                            "-proc:none",
                            "-implicit:none",
                            "-Xlint:all,-options,-path",
                            "-g:lines,source",
                            "-Xmaxerrs",
                            "10000",
                            "-Xmaxwarns",
                            "10000",
                            "-sourcepath",
                            ""));

    /** The options for each language level at which the class must compile. */
    private final List<List<String>> levels = new ArrayList<>();

    private final Map<String, byte[]> classes = new HashMap<>();
    private final JavaFileManager files;

    private final StandardJavaFileManager standard;
    private final List<String> sourceFolders;
    private final String name;

    /** What one compilation gave. */
    static final class Result {
        /** By class name. Null if there were errors. */
        HashMap<String, byte[]> classes;

        List<Diagnostic<? extends JavaFileObject>> diagnostics;
    }

    Javac(Job job) {
        name = job.text("name");
        if (compiler == null) {
            throw new Refusal("this Java has no compiler; set JAVA_HOME to a JDK");
        }
        options.addAll(
                Arrays.asList("-classpath", String.join(File.pathSeparator, job.all("classpath"))));
        int own = Release.OF_THIS_JDK;
        String level = Integer.toString(Release.number(job));
        // Java 8 infers other types, and a build may well compile the tests of older classes with
        // it.
        for (String each :
                Integer.parseInt(level) < 8
                        ? Arrays.asList("8", level)
                        : Collections.singletonList(level)) {
            List<String> flags = new ArrayList<>(options);
            if (Integer.parseInt(each) < own) {
                flags.addAll(
                        own > 8
                                ? Arrays.asList("--release", each)
                                : Arrays.asList("-source", each, "-target", each));
            }
            levels.add(flags);
        }
        sourceFolders = job.all("sources");
        Charset encoding =
                job.all("encoding").isEmpty() ? null : Charset.forName(job.text("encoding"));
        standard = compiler.getStandardFileManager(null, Locale.ROOT, encoding);
        files =
                new ForwardingJavaFileManager<JavaFileManager>(standard) {
                    @Override
                    public JavaFileObject getJavaFileForOutput(
                            Location location,
                            String name,
                            JavaFileObject.Kind kind,
                            FileObject sibling) {
                        return new SimpleJavaFileObject(URI.create("memory:/Output.class"), kind) {
                            @Override
                            public OutputStream openOutputStream() {
                                return new ByteArrayOutputStream() {
                                    @Override
                                    public void close() {
                                        classes.put(name, toByteArray());
                                    }
                                };
                            }
                        };
                    }
                };
    }

    Result compile(CharSequence text) {
        JavaFileObject source =
                new SimpleJavaFileObject(
                        new File(name + ".java").toURI(), JavaFileObject.Kind.SOURCE) {
                    @Override
                    public CharSequence getCharContent(boolean ignoresEncodingErrors) {
                        return text;
                    }
                };
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        classes.clear();
        Result result = new Result();
        if (levels.stream()
                .allMatch(
                        it ->
                                compiler.getTask(
                                                new StringWriter(),
                                                files,
                                                diagnostics,
                                                it,
                                                null,
                                                Collections.singleton(source))
                                        .call())) {
            result.classes = new HashMap<>(classes);
        }
        result.diagnostics = diagnostics.getDiagnostics();
        return result;
    }

    /** The classes of one of the project's tests, and of the helpers that it uses. May be null. */
    Map<String, byte[]> compile(File test) {
        List<String> flags = new ArrayList<>(options);
        flags.remove("-implicit:none");
        flags.set(flags.indexOf("-sourcepath") + 1, String.join(File.pathSeparator, sourceFolders));
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        classes.clear();
        if (compiler.getTask(
                        new StringWriter(),
                        files,
                        diagnostics,
                        flags,
                        null,
                        standard.getJavaFileObjects(test))
                .call()) {
            return new HashMap<>(classes);
        }
        Pipe.tell("log", "javac refused " + test + ": " + diagnostics.getDiagnostics());
        return null;
    }

    /**
     * The class files, by class name. No method is left with a warning, as a build may allow none.
     */
    HashMap<String, byte[]> compile(TestClass drafted) {
        while (true) {
            TestClass.Text text = drafted.text();
            Result result = compile(text.source);
            Set<Draft> mended = new HashSet<>();
            String other = "";
            for (Diagnostic<?> diagnostic : result.diagnostics) {
                Draft method = text.methods.get((int) diagnostic.getLineNumber());
                if (method != null
                        && diagnostic.getKind() != Diagnostic.Kind.NOTE
                        && mended.add(method)) {
                    mend(
                            drafted,
                            method,
                            text.statements.get((int) diagnostic.getLineNumber()),
                            diagnostic);
                } else if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                    other = diagnostic.getMessage(Locale.ROOT);
                }
            }
            if (mended.isEmpty() && result.classes == null) {
                throw new Refusal("its tests do not compile: " + other);
            }
            if (mended.isEmpty()) {
                return result.classes;
            }
        }
    }

    private static void mend(
            TestClass drafted, Draft method, Draft.Line statement, Diagnostic<?> diagnostic) {
        String warning = suppressionOf(diagnostic.getCode());
        if (warning != null && method.warnings.add(warning)) {
            return;
        }
        Pipe.tell(
                "log",
                "javac refused "
                        + (statement == null ? method.name : statement.code.text)
                        + ": "
                        + diagnostic.getMessage(Locale.ROOT));
        if (method.explicit == null) {
            drafted.refused++;
            drafted.weaken(method, statement);
        } else {
            method.explicit.name = method.name;
            drafted.methods.set(drafted.methods.indexOf(method), method.explicit);
        }
    }

    /** The key for {@code @SuppressWarnings}, or null. */
    private static String suppressionOf(String code) {
        switch (code) {
            case "compiler.warn.has.been.deprecated.for.removal":
                return "removal";
            case "compiler.warn.has.been.deprecated":
                return "deprecation";
            case "compiler.warn.raw.class.use":
                return "rawtypes";
            case "compiler.warn.redundant.cast":
                return "cast";
            case "compiler.warn.static.not.qualified.by.type":
                return "static";
            case "compiler.warn.missing.SVUID":
                return "serial";
            case "compiler.warn.prob.found.req":
                return "unchecked";
            default:
                return code.startsWith("compiler.warn.unchecked.") ? "unchecked" : null;
        }
    }
}
