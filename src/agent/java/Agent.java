package jglean;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Swaps each project class, as it loads, for the copy that jglean instrumented. */
public final class Agent implements ClassFileTransformer {
    private final Link link;
    private final Map<String, Boolean> tracedLocations = new ConcurrentHashMap<>();

    private Agent(Link link) {
        this.link = link;
    }

    /** The options are the port, the token and the step cap, with commas between. */
    public static void premain(String options, Instrumentation instrumentation) throws IOException {
        String[] parts = options.split(",");
        Link link = new Link(Integer.parseInt(parts[0]), parts[1]);
        Log.open(link, Long.parseLong(parts[2]));
        instrumentation.addTransformer(new Agent(link));
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL location = source == null ? null : source.getLocation();
        if (loader == null || old != null || location == null || !isTraced(location.toString())) {
            return null;
        }
        return link.instrument(bytes);
    }

    private boolean isTraced(String location) {
        Boolean traced = tracedLocations.get(location);
        if (traced == null) {
            traced = location.startsWith("file:") && link.traces(location);
            tracedLocations.put(location, traced);
        }
        return traced;
    }
}
