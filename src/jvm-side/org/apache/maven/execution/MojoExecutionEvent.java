package org.apache.maven.execution;

/** Stands for Maven's class while {@code ReportsElsewhere} is compiled. */
public class MojoExecutionEvent {}
