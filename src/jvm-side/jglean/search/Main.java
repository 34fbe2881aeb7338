package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Guard;
import jglean.runtime.Machine;
import jglean.runtime.Outside;
import jglean.runtime.Pipe;
import jglean.runtime.Site;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Runs one stage for one class: the project's own tests, the search, the check of what it drafted,
 * a rerun of earlier tests, or the search for differences between two versions.
 */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        PrintStream errors = System.err;
        try {
            run(new Job(Pipe.askText("job", "")));
            Pipe.tell("done");
        } catch (Refusal refusal) {
            Pipe.tell("failed", refusal.getMessage());
        } catch (Throwable bug) {
            bug.printStackTrace(errors);
        }
        throw Pipe.halt();
    }

    private static void run(Job job) throws IOException, ReflectiveOperationException {
        prepare(job);
        switch (job.text("stage")) {
            case "check":
                new Verifier(job, TestClass.read(Pipe.ask("draft", new byte[0]))).run();
                break;
            case "rerun":
                new Rerun(job, Pipe.askText("draft", "")).run();
                break;
            case "own":
                new OwnTests(job).run();
                break;
            case "diff":
                compare(job);
                break;
            case "select":
                TestClass tests = TestClass.read(Pipe.ask("draft", new byte[0]));
                tests.methods.removeIf(it -> !job.all("selected").contains(it.name));
                Pipe.tell("source", tests.methods.size(), tests.text().source);
                break;
            default:
                search(job);
        }
    }

    private static void prepare(Job job) throws IOException {
        StandardStreams.replace();
        List<Site> sites = new ArrayList<>();
        for (String[] row : job.rows("site")) {
            sites.add(new Site(row));
        }
        Coverage.passed = new boolean[(int) job.number("marks")];
        Coverage.open(sites.toArray(new Site[0]));
        for (List<String> entries : Arrays.asList(job.all("classpath"), job.all("twinClasspath"))) {
            for (String entry : entries) {
                Outside.addToClassPath(new File(entry));
            }
        }
        Machine.become((int) job.number("machine"));
        if (job.is("guarded")) {
            Guard.arm();
        }
    }

    private static void compare(Job job) throws IOException {
        Setting.USUAL.apply();
        Catalog catalog;
        Twin twin;
        try {
            catalog = new Catalog(new Target(job, Loader.open(job, Collections.emptyMap())));
            twin = new Twin(job);
        } catch (Guard.Stopped inInitializer) {
            Pipe.tell("stopped", Guard.reason.ordinal(), job.text("class"), "<clinit>");
            return;
        }
        if (catalog.entries().isEmpty()) {
            return;
        }
        Goals.aimAtChanges();
        Search search = new Search(job, catalog, new Runner(job, catalog, twin));
        search.run();
        search.obstacles.report(catalog);
        search.differences.report(job, search);
    }

    private static void search(Job job) throws IOException {
        Setting.USUAL.apply();
        Target target;
        try {
            target = new Target(job, Loader.open(job, Collections.emptyMap()));
        } catch (Guard.Stopped inInitializer) {
            Pipe.tell("stopped", Guard.reason.ordinal(), job.text("class"), "<clinit>");
            return;
        }
        Catalog catalog = new Catalog(target);
        if (Coverage.sites.length == 0 || catalog.entries().isEmpty()) {
            return;
        }
        Pipe.tell("callable");
        Goals.takeAsGiven(job);
        Collaborators.letCallsBeDropped(target.loader);
        Search search = new Search(job, catalog, new Runner(job, catalog, null));
        List<Case> found = search.run();
        Shrinker shrinker = new Shrinker(search.judge, search.builder);
        List<Chosen> suite = new Suite(search.judge, shrinker).choose(found);
        search.obstacles.report(catalog);
        if (job.text("stage").equals("randoop")) {
            new RandoopInputs(job, catalog).report(suite);
            Pipe.send("drafted", RandoopPins.draft(job, catalog, search.judge, suite).toBytes());
        } else {
            TestWriter writer = new TestWriter(job, catalog, suite);
            Pipe.send("drafted", TestClass.draft(job, catalog, writer, suite).toBytes());
            search.crashes.report(search.judge, shrinker, writer);
        }
    }
}
