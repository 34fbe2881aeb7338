package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Guard;
import jglean.runtime.Pipe;
import jglean.runtime.Site;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** Runs one stage for one class: the search, or the check of the tests that it drafted. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        PrintStream errors = System.err;
        try {
            run(new Job());
            Pipe.tell("done");
        } catch (Refusal refusal) {
            Pipe.tell("failed", refusal.getMessage());
        } catch (Throwable bug) {
            bug.printStackTrace(errors);
        }
        throw Pipe.halt();
    }

    private static void run(Job job) throws IOException, ReflectiveOperationException {
        PrintStream nowhere =
                new PrintStream(
                        new OutputStream() {
                            @Override
                            public void write(int ignored) {}
                        });
        System.setOut(nowhere);
        System.setErr(nowhere);
        System.setIn(new ByteArrayInputStream(new byte[0]));
        List<Site> sites = new ArrayList<>();
        for (String[] row : job.rows("site")) {
            sites.add(new Site(row));
        }
        Coverage.open(sites.toArray(new Site[0]));
        if (job.is("guarded")) {
            Guard.arm();
        }
        if (job.text("stage").equals("check")) {
            new Verifier(job, TestClass.read(Pipe.ask("draft", new byte[0]))).run();
            return;
        }
        Setting.USUAL.apply();
        Target target = new Target(job);
        Catalog catalog = new Catalog(target);
        if (sites.isEmpty() || catalog.entries().isEmpty()) {
            return;
        }
        Pipe.tell("callable");
        Runner runner = new Runner(job);
        Search search = new Search(job, catalog, runner);
        List<Case> found = search.run();
        List<Chosen> suite = new Suite(search.judge, search.builder).choose(found);
        search.obstacles.report(catalog);
        if (job.text("stage").equals("randoop")) {
            new RandoopInputs(job, catalog).report(suite);
        } else {
            Pipe.send("drafted", TestClass.draft(job, catalog, suite).toBytes());
        }
    }
}
