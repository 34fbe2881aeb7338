package jglean.search;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Enumeration;

/**
 * Loads JUnit, Mockito and the like, once and without probes. Mockito is told to mock by
 * subclasses, as its other way attaches an agent, which the guards would stop.
 */
final class Tools extends URLClassLoader {
    private static final String PLUGINS = "mockito-extensions/org.mockito.plugins.";
    private static Tools shared;

    private Tools(Job job) throws IOException {
        super(Loader.urls(job.all("tool")), ClassLoader.getSystemClassLoader().getParent());
    }

    static Tools of(Job job) throws IOException {
        if (shared == null) {
            shared = new Tools(job);
        }
        return shared;
    }

    /** Null for a class that is none of the tools'. */
    Class<?> find(String name) {
        return Loader.find(name, this);
    }

    /** Sessions came with Mockito 2.7. */
    boolean hasMockito() {
        return find("org.mockito.MockitoSession") != null;
    }

    interface Session {
        void finish() throws ReflectiveOperationException;
    }

    /** Fills a test's fields as Mockito's runners do. The session has strict stubs. */
    Session startMocking(Object test) throws ReflectiveOperationException {
        Class<?> builder = find("org.mockito.session.MockitoSessionBuilder");
        Object session = find("org.mockito.Mockito").getMethod("mockitoSession").invoke(null);
        builder.getMethod("initMocks", Object.class).invoke(session, test);
        Object started = builder.getMethod("startMocking").invoke(session);
        return () -> find("org.mockito.MockitoSession").getMethod("finishMocking").invoke(started);
    }

    /** The first mock takes seconds, which must not count as a test's hang. */
    void warmUp() throws ReflectiveOperationException {
        find("org.mockito.Mockito").getMethod("mock", Class.class).invoke(null, Runnable.class);
    }

    @Override
    public Enumeration<URL> findResources(String name) throws IOException {
        String plugin = null;
        if (name.equals(PLUGINS + "MockMaker")) {
            plugin = "org.mockito.internal.creation.bytebuddy.ByteBuddyMockMaker";
        } else if (name.equals(PLUGINS + "MemberAccessor")) {
            plugin = "org.mockito.internal.util.reflection.ReflectionMemberAccessor";
        }
        return plugin == null
                ? super.findResources(name)
                : Collections.enumeration(Collections.singleton(holding(plugin)));
    }

    // The replacement of this constructor is not in Java 8.
    @SuppressWarnings("deprecation")
    private static URL holding(String text) {
        URLStreamHandler handler =
                new URLStreamHandler() {
                    @Override
                    protected URLConnection openConnection(URL url) {
                        return new URLConnection(url) {
                            @Override
                            public void connect() {}

                            @Override
                            public InputStream getInputStream() {
                                return new ByteArrayInputStream(
                                        text.getBytes(StandardCharsets.UTF_8));
                            }
                        };
                    }
                };
        try {
            return new URL("memory", "", -1, text, handler);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }
}
