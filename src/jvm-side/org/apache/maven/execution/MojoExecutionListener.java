package org.apache.maven.execution;

/** Stands for Maven's interface while {@code Extension} is compiled. */
public interface MojoExecutionListener {
    void beforeMojoExecution(MojoExecutionEvent event);

    void afterMojoExecutionSuccess(MojoExecutionEvent event);

    void afterExecutionFailure(MojoExecutionEvent event);
}
