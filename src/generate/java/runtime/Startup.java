package jglean.runtime;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;

/**
 * The agent. It has jglean put the guards into the JDK's own classes, before any project code runs.
 */
public final class Startup implements ClassFileTransformer {
    private final String[] prefixes;

    private Startup(String[] prefixes) {
        this.prefixes = prefixes;
    }

    public static void premain(String options, Instrumentation instrumentation)
            throws UnmodifiableClassException {
        Startup startup = new Startup(Pipe.askText("guarded", "").split("\n"));
        // Its probes must not be the first to load it.
        Guard.end();
        instrumentation.addTransformer(startup, true);
        List<Class<?>> loaded = new ArrayList<>();
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            if (instrumentation.isModifiableClass(type)
                    && startup.isGuarded(type.getName().replace('.', '/'))) {
                loaded.add(type);
            }
        }
        instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
        Pipe.startHeartbeat();
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return loader == null && name != null && isGuarded(name) ? Pipe.ask("guard", bytes) : null;
    }

    /** A name is followed by a semicolon, so that a prefix can also stand for one class alone. */
    private boolean isGuarded(String name) {
        String ended = name.concat(";");
        for (String prefix : prefixes) {
            if (ended.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
