package jglean.search;

import jglean.runtime.Fixtures;
import jglean.runtime.Stubs;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The source of a generated class. It passes from the search to the check through jglean. */
final class TestClass implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int MAX_MERGED = 5;
    private static final Pattern QUOTED =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'");

    final String packageName;
    final String name;
    final ArrayList<Draft> methods = new ArrayList<>();

    /**
     * The class files of the methods as they now are, by class name. Null before the first check.
     */
    HashMap<String, byte[]> classes;

    /** How many assertions or tests have failed in a rerun, and how many have not compiled. */
    int unstable;

    int refused;

    /** For {@link RandoopPins}: the methods whose results vary. */
    final TreeSet<String> varying = new TreeSet<>();

    /** Null for a class of helpers. */
    private final Framework framework;

    private final TreeMap<String, String> imports = new TreeMap<>();
    private final HashSet<String> names = new HashSet<>();

    /**
     * The source, and for each of its lines from 1 the method and the statement that it belongs to.
     */
    static final class Text {
        final StringBuilder source = new StringBuilder();
        final Map<Integer, Draft> methods = new HashMap<>();
        final Map<Integer, Draft.Line> statements = new HashMap<>();
        private int line;

        private void add(String text, Draft method, Draft.Line statement) {
            source.append(text).append('\n');
            methods.put(++line, method);
            statements.put(line, statement);
        }
    }

    TestClass(Job job, Framework framework) {
        this.framework = framework;
        packageName = job.packageName();
        name = job.text("name");
    }

    /** Tests of one line that have the same name become one test. */
    static TestClass draft(Job job, Catalog catalog, List<Chosen> suite) {
        Framework framework = Framework.valueOf(job.text("framework"));
        TestClass drafted = new TestClass(job, framework);
        Spelling spelling = new Spelling(catalog.target, framework.annotation);
        TestWriter writer = new TestWriter(framework, spelling, catalog);
        Map<Chosen, TestName> names = new IdentityHashMap<>();
        for (Chosen test : suite) {
            names.put(test, new TestName(test, catalog.target));
        }
        suite.sort(
                Comparator.comparing(
                                (Chosen it) ->
                                        names.get(it).action.equals("constructor")
                                                ? ""
                                                : names.get(it).action)
                        .thenComparing(it -> it.found.threw)
                        .thenComparing(it -> names.get(it).outcome)
                        .thenComparingInt(it -> it.found.cost));
        Map<String, Draft> open = new HashMap<>();
        Map<Draft, Set<String>> drafts = new LinkedHashMap<>();
        for (Chosen test : suite) {
            Draft draft = writer.write(test);
            String stem = names.get(test).action + names.get(test).outcome;
            draft.name = stem + names.get(test).condition;
            boolean isShort =
                    draft.lines.size() == 1
                            && !draft.lines.get(0).text.contains("<>")
                            && !test.found.root.type().isGeneric();
            Draft host = isShort ? open.get(stem) : null;
            Set<String> traits = Traits.of(test, catalog.target);
            if (host != null && host.lines.size() < MAX_MERGED) {
                drafts.get(host).retainAll(traits);
                host.absorb(draft);
                host.name = host.name.equals(draft.name) ? host.name : stem;
            } else {
                drafts.put(draft, traits);
                if (isShort) {
                    open.put(stem, draft);
                }
            }
        }
        tellApart(drafts);
        for (Draft draft : drafts.keySet()) {
            drafted.add(draft, spelling);
        }
        return drafted;
    }

    /**
     * The simplest test keeps a name. Each later one adds a trait that those before it lack, or
     * else the rarest.
     */
    private static void tellApart(Map<Draft, Set<String>> drafts) {
        Map<String, List<String>> earlier = new HashMap<>();
        Set<String> taken = new HashSet<>();
        drafts.forEach(
                (draft, traits) -> {
                    String wish = draft.name;
                    List<String> known = earlier.computeIfAbsent(wish, key -> new ArrayList<>());
                    if (taken.contains(wish)) {
                        draft.name +=
                                traits.stream()
                                        .filter(
                                                it ->
                                                        !wish.contains(
                                                                        it.replaceFirst(
                                                                                "^[A-Z][a-z]+", ""))
                                                                && !taken.contains(wish + it)
                                                                && Collections.frequency(known, it)
                                                                        < Collections.frequency(
                                                                                known, wish))
                                        .min(
                                                Comparator.comparingInt(
                                                        it -> Collections.frequency(known, it)))
                                        .orElse("");
                    }
                    taken.add(draft.name);
                    // The name among the traits counts the tests.
                    known.add(wish);
                    known.addAll(traits);
                });
    }

    void add(Draft method, Spelling spelling) {
        String wish = method.name;
        for (int number = 2; !names.add(method.name); number++) {
            method.name = wish + number;
        }
        methods.add(method);
        imports.putAll(spelling.imports);
    }

    Text text() {
        Text text = new Text();
        for (String line : header()) {
            text.add(line, null, null);
        }
        Set<String> usual = usualWarnings();
        if (!usual.isEmpty()) {
            text.add(suppression(usual), null, null);
        }
        text.add(
                (framework == null ? "public final " : framework.modifier())
                        + "class "
                        + name
                        + " {",
                null,
                null);
        for (Draft method : methods) {
            text.add("", null, null);
            if (framework != null) {
                text.add("    @Test", method, null);
            }
            if (!usual.containsAll(method.warnings)) {
                text.add("    " + suppression(method.warnings), method, null);
            }
            text.add(
                    "    " + method.head + " " + method.name + "()" + method.thrown + " {",
                    method,
                    null);
            for (Draft.Line statement : method.lines) {
                for (String line : statement.text.split("\n")) {
                    text.add("        " + line, method, statement);
                }
            }
            text.add("    }", method, null);
        }
        addHelper(text, Fixtures.METHOD, Fixtures.SOURCE);
        addHelper(text, Stubs.METHOD, Stubs.SOURCE);
        text.add("}", null, null);
        return text;
    }

    private static void addHelper(Text text, String name, String[] source) {
        if (Pattern.compile("[ ({]" + name + "\\(").matcher(text.source).find()) {
            text.add("", null, null);
            for (String line : source) {
                text.add("    " + line, null, null);
            }
        }
    }

    /** The warnings that most methods would cause, as all do for a deprecated class. */
    private Set<String> usualWarnings() {
        Set<String> usual = new TreeSet<>();
        for (Draft method : methods) {
            usual.addAll(method.warnings);
        }
        usual.removeIf(
                warning ->
                        2 * methods.stream().filter(it -> it.warnings.contains(warning)).count()
                                <= methods.size());
        return usual;
    }

    private static String suppression(Set<String> warnings) {
        String list = "\"" + String.join("\", \"", warnings) + "\"";
        return "@SuppressWarnings(" + (warnings.size() > 1 ? "{" + list + "}" : list) + ")";
    }

    private List<String> header() {
        StringBuilder code = new StringBuilder(framework == null ? "" : "Test");
        for (Draft method : methods) {
            code.append(' ').append(method.head).append(' ');
            for (Draft.Line line : method.lines) {
                code.append(QUOTED.matcher(line.text).replaceAll(" ")).append(' ');
            }
        }
        Set<String> statics = new TreeSet<>();
        Set<String> types = new TreeSet<>();
        for (String word :
                new HashSet<>(
                        Arrays.asList(code.toString().split("[^\\p{javaJavaIdentifierPart}.]+")))) {
            String first = word.split("\\.", -1)[0];
            String qualified = imports.getOrDefault(first, "");
            String home = qualified.substring(0, Math.max(0, qualified.lastIndexOf('.')));
            if (!home.isEmpty() && !home.equals("java.lang") && !home.equals(packageName)) {
                types.add("import " + qualified + ";");
            }
            if (framework != null
                    && word.matches(
                            "assert(Equals|ArrayEquals|True|False|Null|NotNull|Same|Throws|DoesNotThrow)|expectThrows|fail")) {
                statics.add("import static " + framework.assertions + "." + word + ";");
            }
        }
        List<String> lines = new ArrayList<>();
        for (Collection<String> group :
                Arrays.asList(
                        packageName.isEmpty()
                                ? Collections.<String>emptySet()
                                : Collections.singleton("package " + packageName + ";"),
                        statics,
                        types)) {
            lines.addAll(group);
            if (!group.isEmpty()) {
                lines.add("");
            }
        }
        return lines;
    }

    /** Puts something weaker in the place of a statement, or else removes its method. */
    void weaken(Draft method, Draft.Line statement) {
        int index = method.lines.indexOf(statement);
        if (index < 0 || statement.weaker.length == 0) {
            methods.remove(method);
        } else if (statement.weaker[0].isEmpty()) {
            method.lines.remove(index);
        } else {
            method.lines.set(
                    index,
                    new Draft.Line(
                            statement.weaker[0],
                            Arrays.copyOfRange(statement.weaker, 1, statement.weaker.length)));
        }
        if (method.lines.stream()
                .noneMatch(
                        line ->
                                line.text.matches(
                                        "(?s).*\\b(assert[A-Z]\\w*|expectThrows|fail)\\(.*"))) {
            methods.remove(method);
        }
    }

    byte[] toBytes() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(this);
        }
        return bytes.toByteArray();
    }

    static TestClass read(byte[] bytes) throws IOException, ClassNotFoundException {
        return (TestClass) new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
    }
}
