package jglean.search;

import jglean.runtime.Pipe;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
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
import javax.tools.ToolProvider;

/** Compiles a generated class in memory, and mends or removes the methods that javac refuses. */
final class Javac {
    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final List<String> options =
            new ArrayList<>(
                    Arrays.asList(
                            "-proc:none",
                            "-implicit:none",
                            "-nowarn",
                            "-g:lines,source",
                            "-Xmaxerrs",
                            "10000",
                            "-sourcepath",
                            ""));

    /** The options for each language level at which the class must compile. */
    private final List<List<String>> levels = new ArrayList<>();

    private final Map<String, byte[]> classes = new HashMap<>();
    private final JavaFileManager files;

    /** How many methods and statements were lost. */
    int refused;

    Javac(Job job) {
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
        files =
                new ForwardingJavaFileManager<JavaFileManager>(
                        compiler.getStandardFileManager(null, Locale.ROOT, null)) {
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

    /** The class files, by class name. */
    Map<String, byte[]> compile(TestClass drafted) {
        while (true) {
            TestClass.Text text = drafted.text();
            JavaFileObject source =
                    new SimpleJavaFileObject(
                            new File(drafted.name + ".java").toURI(), JavaFileObject.Kind.SOURCE) {
                        @Override
                        public CharSequence getCharContent(boolean ignoresEncodingErrors) {
                            return text.source;
                        }
                    };
            DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
            classes.clear();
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
                return new HashMap<>(classes);
            }
            mend(drafted, text, diagnostics.getDiagnostics());
        }
    }

    private void mend(
            TestClass drafted,
            TestClass.Text text,
            List<Diagnostic<? extends JavaFileObject>> diagnostics) {
        Set<Draft> mended = new HashSet<>();
        String other = "";
        for (Diagnostic<? extends JavaFileObject> diagnostic : diagnostics) {
            int line = (int) diagnostic.getLineNumber();
            Draft method = text.methods.get(line);
            if (diagnostic.getKind() != Diagnostic.Kind.ERROR) {
                continue;
            }
            if (method == null) {
                other = diagnostic.getMessage(Locale.ROOT);
            } else if (mended.add(method)) {
                Pipe.tell(
                        "log",
                        "javac refused "
                                + (text.statements.get(line) == null
                                        ? method.name
                                        : text.statements.get(line).text)
                                + ": "
                                + diagnostic.getMessage(Locale.ROOT));
                if (method.explicit == null) {
                    refused++;
                    drafted.weaken(method, text.statements.get(line));
                } else {
                    method.explicit.name = method.name;
                    drafted.methods.set(drafted.methods.indexOf(method), method.explicit);
                }
            }
        }
        if (mended.isEmpty()) {
            throw new Refusal("its tests do not compile: " + other);
        }
    }
}
