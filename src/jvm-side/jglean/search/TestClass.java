package jglean.search;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The source of a generated class. It passes from the search to the check through jglean. */
final class TestClass implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int MAX_MERGED = 5;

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

    /** The members before and after the tests, each for the tests that have a fact. */
    private final EnumMap<Code.Fact, Code> leading = new EnumMap<>(Code.Fact.class);

    private final EnumMap<Code.Fact, Code> trailing = new EnumMap<>(Code.Fact.class);

    /** The annotation that fills the fields with mocks. */
    private Code runner = Code.NONE;

    private final HashSet<String> names = new HashSet<>();

    /**
     * The source, and for each of its lines from 1 the method and the statement that it belongs to.
     */
    static final class Text {
        final StringBuilder source = new StringBuilder();
        final Map<Integer, Draft> methods = new HashMap<>();
        final Map<Integer, Draft.Line> statements = new HashMap<>();
        private int line;

        private void add(String text) {
            add(text, null, null);
        }

        /** Sorted declarations, and an empty line after them. */
        private void addGroup(Stream<String> declarations) {
            int start = line;
            declarations.map(it -> it + ";").sorted().forEach(this::add);
            if (line > start) {
                add("");
            }
        }

        private void addMember(Code member) {
            add("");
            for (String each : member.lines()) {
                add(each.isEmpty() ? "" : "    " + each);
            }
        }

        /** An empty statement parts two groups of statements, if both are still there. */
        private void addBody(Draft method) {
            boolean isParted = false;
            int start = line;
            for (Draft.Line statement : method.lines) {
                if (statement.code.isEmpty()) {
                    isParted = line > start;
                    continue;
                }
                if (isParted) {
                    add("", method, null);
                }
                isParted = false;
                for (String each : statement.code.lines()) {
                    add(each.isEmpty() ? "" : "        " + each, method, statement);
                }
            }
        }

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
    static TestClass draft(Job job, Catalog catalog, TestWriter writer, List<Chosen> suite) {
        TestClass drafted = new TestClass(job, writer.framework);
        Map<Chosen, TestName> names = new IdentityHashMap<>();
        for (Chosen test : suite) {
            names.put(test, new TestName(test, suite, catalog.target));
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
                            && test.found.root.mocks == 0
                            && !draft.code().has(Code.Fact.SETS_AUTHENTICATION)
                            && !draft.code().has(Code.Fact.SETS_REQUEST)
                            && !draft.code().has(Code.Fact.HAS_DIAMOND)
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
            drafted.add(draft);
        }
        drafted.addMembers(writer);
        return drafted;
    }

    /** Adds the fields and helpers that the written tests may need. */
    void addMembers(TestWriter writer) {
        Code fields = writer.fields.declarations();
        if (!fields.isEmpty()) {
            leading.put(Code.Fact.USES_MOCK_FIELDS, fields);
            runner = writer.fields.annotation();
        }
        addHelpers(writer.spelling);
    }

    /** It must come after all methods are written. */
    void addHelpers(Spelling spelling) {
        Helpers helpers = new Helpers(spelling, framework);
        leading.putAll(helpers.leading);
        trailing.putAll(helpers.trailing);
    }

    private static List<Code> needed(Map<Code.Fact, Code> members, Code tests) {
        List<Code> needed = new ArrayList<>();
        members.forEach(
                (fact, member) -> {
                    if (tests.has(fact)) {
                        needed.add(member);
                    }
                });
        return needed;
    }

    /**
     * The simplest test keeps a name. Each later one adds a trait that those before it lack, or
     * else the rarest.
     */
    private static void tellApart(Map<Draft, Set<String>> drafts) {
        Map<String, List<String>> earlier = new HashMap<>();
        Set<String> taken = new HashSet<>();
        for (Draft draft : drafts.keySet()) {
            String wish = draft.name;
            List<String> known = earlier.computeIfAbsent(wish, key -> new ArrayList<>());
            // The name among the traits counts the tests.
            int rarest = taken.contains(wish) ? Collections.frequency(known, wish) : 0;
            for (String trait : drafts.get(draft)) {
                boolean isSaid = wish.contains(trait.replaceFirst("^[A-Z][a-z]+", ""));
                int count = Collections.frequency(known, trait);
                if (count < rarest && !isSaid && !taken.contains(wish + trait)) {
                    draft.name = wish + trait;
                    rarest = count;
                }
            }
            taken.add(draft.name);
            known.add(wish);
            known.addAll(drafts.get(draft));
        }
    }

    void add(Draft method) {
        String wish = method.name;
        for (int number = 2; !names.add(method.name); number++) {
            method.name = wish + number;
        }
        methods.add(method);
    }

    Text text() {
        Text text = new Text();
        Code all = Code.NONE;
        for (Draft method : methods) {
            all =
                    Code.of(
                            all,
                            method.code(),
                            framework == null ? "" : Code.imported(framework.annotation));
        }
        List<Code> first = needed(leading, all);
        List<Code> last = needed(trailing, all);
        Code annotation = all.has(Code.Fact.USES_MOCK_FIELDS) ? runner : Code.NONE;
        all = Code.of(all, annotation, Code.join("", first), Code.join("", last));
        text.addGroup(packageName.isEmpty() ? Stream.empty() : Stream.of("package " + packageName));
        text.addGroup(
                Stream.concat(
                                all.assertions.stream().map(it -> framework.assertions + "." + it),
                                all.methods.stream())
                        .map(it -> "import static " + it));
        text.addGroup(all.imports.stream().map(it -> "import " + it));
        Set<String> usual = usualWarnings();
        if (!usual.isEmpty()) {
            text.add(suppression(usual));
        }
        if (!annotation.isEmpty()) {
            text.add(annotation.text);
        }
        text.add(
                (framework == null ? "public final " : framework.modifier())
                        + "class "
                        + name
                        + " {");
        first.forEach(text::addMember);
        for (Draft method : methods) {
            text.add("");
            if (framework != null) {
                text.add("    @Test", method, null);
            }
            if (!usual.containsAll(method.warnings)) {
                text.add("    " + suppression(method.warnings), method, null);
            }
            text.add(
                    "    "
                            + method.head.text
                            + " "
                            + method.name
                            + "()"
                            + method.thrown.text
                            + " {",
                    method,
                    null);
            text.addBody(method);
            text.add("    }", method, null);
        }
        last.forEach(text::addMember);
        text.add("}");
        return text;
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
        if (!method.code().has(Code.Fact.ASSERTS)) {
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
