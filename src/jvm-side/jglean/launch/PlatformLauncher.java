package jglean.launch;

import jglean.Mutants;
import jglean.Spare;

import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs classes on the JUnit Platform. The agent drops the tests that are not wanted. */
public final class PlatformLauncher {
    private PlatformLauncher() {}

    public static void main(String[] arguments) {
        String[] classes = Spare.awaitClasses(arguments);
        do {
            run(classes);
        } while (Mutants.nextRound());
        System.exit(0);
    }

    private static void run(String[] classes) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (String name : classes) {
            request.selectors(DiscoverySelectors.selectClass(name));
        }
        String tags = System.getProperty("jglean.tags", "");
        String excluded = System.getProperty("jglean.excludedTags", "");
        if (!tags.isEmpty()) {
            request.filters(TagFilter.includeTags(tags.split(",")));
        }
        if (!excluded.isEmpty()) {
            request.filters(TagFilter.excludeTags(excluded.split(",")));
        }
        LauncherFactory.create().execute(request.build());
    }
}
