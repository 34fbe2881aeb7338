package jglean.launch;

import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs a test that passes and one that fails, so that JUnit's own classes are ready. */
public final class JupiterWarmUp implements Runnable {
    @Override
    public void run() {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        request.selectors(DiscoverySelectors.selectClass(JupiterWarmUp.class));
        request.filters(EngineFilter.includeEngines("junit-jupiter"));
        LauncherFactory.create().execute(request.build());
    }

    @BeforeEach
    void setsUp() {
        Assertions.assertTrue(true);
    }

    @Test
    void passes() {
        Assertions.assertThrows(NumberFormatException.class, () -> Integer.parseInt(""));
    }

    @Test
    void fails() {
        Assertions.assertEquals(1, 2);
    }
}
