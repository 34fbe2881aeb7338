package jglean.launch;

import java.lang.reflect.Method;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs one JUnit Platform test, given its class and its method. Exits with 1 if it fails. */
public final class JupiterLauncher {
    private JupiterLauncher() {}

    public static void main(String[] arguments) throws ClassNotFoundException {
        Class<?> type = Class.forName(arguments[0], false, ClassLoader.getSystemClassLoader());
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (Method method :
                ReflectionSupport.findMethods(
                        type,
                        candidate -> candidate.getName().equals(arguments[1]),
                        HierarchyTraversalMode.BOTTOM_UP)) {
            request.selectors(DiscoverySelectors.selectMethod(type, method));
        }
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), listener);
        TestExecutionSummary summary = listener.getSummary();
        for (TestExecutionSummary.Failure failure : summary.getFailures()) {
            System.err.println(failure.getException());
        }
        System.exit(summary.getTotalFailureCount() == 0 ? 0 : 1);
    }
}
