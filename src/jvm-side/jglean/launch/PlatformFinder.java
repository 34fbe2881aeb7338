package jglean.launch;

import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Gives the search each Jupiter test of a class, as a way to run it and see if it passes. */
public final class PlatformFinder implements Function<Class<?>, Map<String, BooleanSupplier>> {
    /** The project's listeners would write reports. */
    private final Launcher launcher =
            LauncherFactory.create(
                    LauncherConfig.builder()
                            .enableTestExecutionListenerAutoRegistration(false)
                            .build());

    @Override
    public Map<String, BooleanSupplier> apply(Class<?> type) {
        Map<String, BooleanSupplier> tests = new LinkedHashMap<>();
        TestPlan plan = launcher.discover(request(DiscoverySelectors.selectClass(type)));
        for (TestIdentifier engine : plan.getRoots()) {
            for (TestIdentifier part : plan.getDescendants(engine)) {
                if (part.getSource().orElse(null) instanceof MethodSource) {
                    String name = ((MethodSource) part.getSource().get()).getMethodName();
                    String id = part.getUniqueId();
                    tests.put(tests.containsKey(name) ? id : name, () -> passes(id));
                }
            }
        }
        return tests;
    }

    /** The guards watch one thread. */
    private static LauncherDiscoveryRequest request(DiscoverySelector selector) {
        return LauncherDiscoveryRequestBuilder.request()
                .selectors(selector)
                .filters(EngineFilter.includeEngines("junit-jupiter"))
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .configurationParameter("junit.jupiter.execution.timeout.mode", "disabled")
                .build();
    }

    private boolean passes(String id) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        launcher.execute(request(DiscoverySelectors.selectUniqueId(id)), listener);
        return listener.getSummary().getTotalFailureCount() == 0
                && listener.getSummary().getTestsSucceededCount() > 0;
    }
}
