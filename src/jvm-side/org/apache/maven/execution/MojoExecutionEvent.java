package org.apache.maven.execution;

/** Stands for Maven's class while {@code Extension} is compiled. */
public class MojoExecutionEvent {}
