package jglean.maven;

import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;

/**
 * A Maven core extension that steers the test plug-ins and describes the build. A POM wins over any
 * property, so it looks at each plug-in once that is configured.
 */
public final class Extension implements MojoExecutionListener {
    private static final String REPORTS = "jglean.reports";
    private static final List<String> TEST_GOALS =
            Arrays.asList("test", "integration-test", "verify");

    private Model model;

    @Override
    public synchronized void beforeMojoExecution(MojoExecutionEvent event) {
        Bean step = new Bean(event);
        Properties given = (Properties) step.bean("session").get("userProperties");
        if (!given.containsKey(REPORTS)) {
            return;
        }
        File reports = new File(given.getProperty(REPORTS));
        try {
            if (model == null) {
                // The folder also tells jglean that this extension was loaded.
                reports.mkdir();
                model = new Model(reports.toPath().resolveSibling("model"));
                model.addProjects(step.bean("session"));
            }
            Bean execution = step.bean("execution");
            if (execution.text("artifactId").equals("jacoco-maven-plugin")) {
                step.bean("mojo").set("skip", true);
            } else if (TEST_GOALS.contains(execution.text("goal"))) {
                new TestPlugin(step, reports).steer(given, model);
            }
        } catch (IOException cause) {
            throw new IllegalStateException("jglean cannot use " + reports.getParent(), cause);
        }
    }

    @Override
    public synchronized void afterMojoExecutionSuccess(MojoExecutionEvent event) {
        if (model != null) {
            model.addStep(new Bean(event));
        }
    }

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}
}
