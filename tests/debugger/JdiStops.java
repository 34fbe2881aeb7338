import com.sun.jdi.AbsentInformationException;
import com.sun.jdi.ArrayReference;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.CharValue;
import com.sun.jdi.ClassType;
import com.sun.jdi.Field;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.LocalVariable;
import com.sun.jdi.Location;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.StackFrame;
import com.sun.jdi.StringReference;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.Value;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.LocatableEvent;
import com.sun.jdi.event.VMDisconnectEvent;
import com.sun.jdi.request.StepRequest;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Prints what the JDK's debugger interface shows at each line that a JUnit 4 test begins.
 * The arguments are the class path, the test's class and method, the project's package, and a limit.
 */
public final class JdiStops {
    private static List<Location> previous = List.of();

    private JdiStops() {}

    /** Runs in the debugged JVM. */
    public static final class OneTest {
        private OneTest() {}

        public static void main(String[] test) throws ClassNotFoundException {
            new org.junit.runner.JUnitCore().run(org.junit.runner.Request.method(Class.forName(test[0]), test[1]));
        }
    }

    public static void main(String[] arguments) throws Exception {
        var connector = Bootstrap.virtualMachineManager().defaultConnector();
        var options = connector.defaultArguments();
        options.get("options").setValue("-ea -Xint -cp " + arguments[0]);
        options.get("main").setValue(OneTest.class.getName() + " " + arguments[1] + " " + arguments[2]);
        VirtualMachine vm = connector.launch(options);
        try {
            walk(vm, arguments[1], arguments[2], arguments[3], Integer.parseInt(arguments[4]));
        } finally {
            vm.process().destroyForcibly();
        }
    }

    private static void walk(VirtualMachine vm, String test, String method, String home, int stops) throws Exception {
        var requests = vm.eventRequestManager();
        var prepared = requests.createClassPrepareRequest();
        prepared.addClassFilter(test);
        prepared.enable();
        for (int left = stops; left > 0; ) {
            var events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof VMDisconnectEvent) {
                    return;
                } else if (event instanceof ClassPrepareEvent loaded) {
                    requests.createBreakpointRequest(loaded.referenceType().methodsByName(method).get(0).location()).enable();
                } else if (event instanceof BreakpointEvent entry) {
                    var step = requests.createStepRequest(entry.thread(), StepRequest.STEP_LINE, StepRequest.STEP_INTO);
                    step.addClassFilter(home + ".*");
                    step.enable();
                }
                if (event instanceof LocatableEvent stop && print(stop.thread(), home)) {
                    left--;
                }
            }
            events.resume();
        }
    }

    private static boolean print(ThreadReference thread, String home) throws IncompatibleThreadStateException {
        List<StackFrame> frames = new ArrayList<>(thread.frames());
        frames.removeIf(it -> !it.location().declaringType().name().startsWith(home) || it.location().lineNumber() < 0);
        List<Location> stack = frames.stream().map(StackFrame::location).toList();
        int returns = previous.size() - stack.size();
        // After a call its line goes on, and has no longer yet to run.
        boolean goesOn = returns > 0 && name(previous.get(returns)).equals(name(stack.get(0)));
        previous = stack;
        if (goesOn) {
            return false;
        }
        System.out.println("stop\t" + stack.stream().map(JdiStops::name).collect(Collectors.joining(" ")));
        for (int depth = 0; depth < Math.min(2, frames.size()); depth++) {
            try {
                for (LocalVariable local : frames.get(depth).visibleVariables()) {
                    System.out.println(depth + "\t" + local.name() + "\t" + describe(frames.get(depth).getValue(local)));
                }
            } catch (AbsentInformationException synthetic) {
                continue;
            }
        }
        ObjectReference self = frames.get(0).thisObject();
        for (Field field : self == null ? List.<Field>of() : self.referenceType().visibleFields()) {
            if (!field.isStatic() && !field.isSynthetic() && field.declaringType().name().startsWith(home)) {
                System.out.println("this\t" + field.name() + "\t" + describe(self.getValue(field)));
            }
        }
        return true;
    }

    private static String name(Location place) {
        return place.declaringType().name().replaceAll(".*\\.", "") + "." + place.method().name() + ":" + place.lineNumber();
    }

    /** A kind, a tab, and a text. */
    private static String describe(Value value) {
        if (value instanceof StringReference text) {
            return "string\t" + URLEncoder.encode(text.value(), StandardCharsets.UTF_8);
        } else if (value instanceof CharValue character) {
            return "char\t" + (int) character.value();
        } else if (value instanceof ArrayReference array) {
            return "size\t" + array.length();
        } else if (value instanceof ObjectReference object) {
            ClassType type = (ClassType) object.referenceType();
            if (type.name().matches("java\\.lang\\.(Integer|Long|Short|Byte|Boolean|Character|Float|Double)")) {
                return describe(object.getValue(type.fieldByName("value")));
            }
            boolean hasSize = type.name().matches("java\\.util\\.((Array|Linked)List|(Linked)?HashMap)");
            return hasSize ? "size\t" + object.getValue(type.fieldByName("size")) : "object\t" + type.name();
        }
        return "plain\t" + value;
    }
}
