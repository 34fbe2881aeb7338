package jglean.runtime;

import jglean.Gates;

import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;

/** The agent. It has jglean put the guards into the JDK's classes, before any project code runs. */
public final class Startup implements Gates.Keeper {
    private Startup() {}

    public static void premain(String options, Instrumentation instrumentation)
            throws ReflectiveOperationException, UnmodifiableClassException {
        // A probe must not be the first to load its class, as loading passes the gates.
        for (Class<?> probes : new Class<?>[] {Guard.class, Outside.class, Machine.class}) {
            Class.forName(probes.getName());
        }
        Shape.instrumentation = instrumentation;
        Gates.install(instrumentation, Pipe.askText("guarded", "").split(","), new Startup());
        Heartbeat.start();
    }

    @Override
    public byte[] rewrite(byte[] original) {
        return Pipe.ask("guard", original);
    }

    @Override
    public void admit(Gates.Act act, String target) {
        if (act == Gates.Act.COMMAND) {
            Guard.refuse(Guard.Reason.PROCESS);
        } else if (act == Gates.Act.LISTEN || act == Gates.Act.CONNECT) {
            Guard.refuse(Guard.Reason.NETWORK);
        } else if (Asker.behindJdk() != Asker.FIXTURE) {
            Guard.refuse(Guard.Reason.FILE);
        }
    }
}
