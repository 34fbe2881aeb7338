package jglean.launch;

import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs classes on the JUnit Platform. The agent drops the tests that are not wanted. */
public final class JupiterLauncher {
    private JupiterLauncher() {}

    public static void main(String[] arguments) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (String argument : arguments) {
            request.selectors(DiscoverySelectors.selectClass(argument.split("#")[0]));
        }
        LauncherFactory.create().execute(request.build());
        System.exit(0);
    }
}
