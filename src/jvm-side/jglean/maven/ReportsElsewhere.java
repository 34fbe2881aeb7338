package jglean.maven;

import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;

import java.io.File;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.UUID;
import java.util.function.UnaryOperator;

/**
 * A Maven core extension that makes test plug-ins write into a folder of jglean's. No property can
 * do that, and a POM wins over any property. So it changes each plug-in once that is configured.
 */
public final class ReportsElsewhere implements MojoExecutionListener {
    private static final String FOLDER = "jglean.reports";
    private static final List<String> TEST_GOALS =
            Arrays.asList("test", "integration-test", "verify");
    private static final List<String> PLACES =
            Arrays.asList("reportsDirectory", "summaryFile", "summaryFiles");

    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) {
        try {
            Properties given = (Properties) call(call(event, "getSession"), "getUserProperties");
            if (!given.containsKey(FOLDER)) {
                return;
            }
            File folder = new File(given.getProperty(FOLDER));
            // The folder also tells jglean that this extension was loaded.
            folder.mkdir();
            Object execution = call(event, "getExecution");
            Object mojo = call(event, "getMojo");
            if ("jacoco-maven-plugin".equals(call(execution, "getArtifactId"))) {
                change(mojo, "skip", skip -> true);
            } else if (TEST_GOALS.contains(call(execution, "getGoal"))) {
                for (String name : PLACES) {
                    change(mojo, name, place -> moved(place, folder));
                }
                change(mojo, "runOrder", ReportsElsewhere::withoutStatistics);
            }
        } catch (ReflectiveOperationException unknownMaven) {
            throw new IllegalStateException("jglean cannot protect the reports", unknownMaven);
        }
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}

    /** One path always moves to the same place, where a later goal may look for it. */
    private static Object moved(Object value, File folder) {
        if (value instanceof File) {
            byte[] path = ((File) value).getAbsolutePath().getBytes(StandardCharsets.UTF_8);
            return new File(folder, UUID.nameUUIDFromBytes(path).toString());
        }
        if (value instanceof File[]) {
            return Arrays.stream((File[]) value).map(it -> moved(it, folder)).toArray(File[]::new);
        }
        return value;
    }

    /** Two of Surefire's orders keep a file of statistics in the project. */
    private static Object withoutStatistics(Object order) {
        String name = order instanceof String ? ((String) order).toLowerCase(Locale.ROOT) : "";
        return name.contains("failedfirst") || name.contains("balanced") ? "filesystem" : order;
    }

    private static void change(Object mojo, String name, UnaryOperator<Object> change)
            throws IllegalAccessException {
        for (Class<?> type = mojo.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    field.set(mojo, change.apply(field.get(mojo)));
                }
            }
        }
    }

    /** By reflection, since Maven's jars are not at hand when this is compiled. */
    private static Object call(Object target, String getter) throws ReflectiveOperationException {
        return target.getClass().getMethod(getter).invoke(target);
    }
}
