package jglean.launch;

import jglean.Hooks;

import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.ClassSelector;
import org.junit.platform.engine.discovery.DiscoverySelectors;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;

/**
 * Runs Jupiter classes without junit-platform-launcher, which build tools supply and so projects
 * rarely list. The engine's requests differ in every release, hence the proxies.
 */
public final class EngineLauncher implements InvocationHandler {
    private final List<ClassSelector> selectors = new ArrayList<>();

    private final Properties settings = new Properties();

    /** As under the real launcher, a system property wins over the file. */
    private EngineLauncher() throws IOException {
        try (InputStream file =
                ClassLoader.getSystemResourceAsStream("junit-platform.properties")) {
            if (file != null) {
                settings.load(file);
            }
        }
        settings.putAll(System.getProperties());
    }

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        EngineLauncher launcher = new EngineLauncher();
        for (String argument : arguments) {
            launcher.selectors.add(DiscoverySelectors.selectClass(argument.split("#")[0]));
        }
        JupiterTestEngine engine = new JupiterTestEngine();
        Object discovery = launcher.standIn(EngineDiscoveryRequest.class);
        UniqueId id = UniqueId.forEngine(engine.getId());
        engine.execute(launcher.request(engine.discover((EngineDiscoveryRequest) discovery, id)));
        System.exit(0);
    }

    /** Uses the factory with the most parameters, as the others are deprecated. */
    private ExecutionRequest request(TestDescriptor tests) throws ReflectiveOperationException {
        Method factory = null;
        for (Method method : ExecutionRequest.class.getMethods()) {
            if (method.getName().equals("create")
                    && (factory == null
                            || method.getParameterCount() > factory.getParameterCount())) {
                factory = method;
            }
        }
        if (factory == null) {
            throw new NoSuchMethodException("add junit-platform-launcher to the class path");
        }
        Object[] arguments = new Object[factory.getParameterCount()];
        arguments[0] = tests;
        for (int i = 1; i < arguments.length; i++) {
            arguments[i] = standIn(factory.getParameterTypes()[i]);
        }
        return (ExecutionRequest) factory.invoke(null, arguments);
    }

    private Object standIn(Class<?> type) throws ReflectiveOperationException {
        if (type.getSimpleName().equals("CancellationToken")) {
            return type.getMethod("disabled").invoke(null);
        } else if (type.getSimpleName().equals("NamespacedHierarchicalStore")) {
            Object session = type.getConstructor(type).newInstance((Object) null);
            return type.getConstructor(type).newInstance(session);
        }
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this);
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments)
            throws ReflectiveOperationException {
        Class<?> type = method.getReturnType();
        if (method.getDeclaringClass() == Object.class) {
            return method.invoke(this, arguments);
        } else if (method.getName().equals("executionStarted")) {
            Hooks.platformStarted(arguments[0]);
        } else if (method.getName().equals("executionSkipped")) {
            Hooks.platformSkipped(arguments[0], arguments[1]);
        } else if (method.getName().equals("executionFinished")) {
            Hooks.platformFinished(arguments[0], arguments[1]);
        } else if (method.getDeclaringClass() == ConfigurationParameters.class) {
            return setting(method.getName(), arguments);
        } else if (type == List.class) {
            boolean wantsClasses = ((Class<?>) arguments[0]).isAssignableFrom(ClassSelector.class);
            return wantsClasses ? selectors : Collections.emptyList();
        } else if (type == Optional.class) {
            return Optional.empty();
        } else if (type == Set.class) {
            return Collections.emptySet();
        } else if (type == Path.class) {
            return Paths.get(System.getProperty("java.io.tmpdir"));
        }
        return type.isInterface() ? standIn(type) : null;
    }

    @SuppressWarnings("unchecked")
    private Object setting(String method, Object[] arguments) {
        if (arguments == null) {
            return method.equals("size")
                    ? (Object) settings.size()
                    : settings.stringPropertyNames();
        }
        Optional<String> value = Optional.ofNullable(settings.getProperty((String) arguments[0]));
        if (method.equals("getBoolean")) {
            return value.map(Boolean::valueOf);
        }
        return arguments.length == 1 ? value : value.map((Function<String, ?>) arguments[1]);
    }
}
