package jglean.runtime;

import jglean.Gates;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;

/** The agent. It has jglean put the guards into the JDK's classes, before any project code runs. */
public final class Startup implements Gates.Keeper {
    private Startup() {}

    public static void premain(String options, Instrumentation instrumentation)
            throws ReflectiveOperationException, UnmodifiableClassException {
        // A probe must not be the first to load its class, as loading passes the gates.
        for (Class<?> probes :
                new Class<?>[] {Guard.class, Outside.class, Machine.class, Identifiers.class}) {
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
        Asker asker = Asker.behindJdk();
        if (act == Gates.Act.COMMAND) {
            Guard.refuse(Guard.Reason.PROCESS);
        } else if (asker == Asker.LOGGING && Guard.isArmed()) {
            // A logging framework goes on without an appender that it cannot open.
            Startup.<RuntimeException>raise(new IOException("jglean lets no log be written"));
        } else if (act == Gates.Act.LISTEN || act == Gates.Act.CONNECT) {
            Guard.refuse(Guard.Reason.NETWORK);
        } else if (asker != Asker.FIXTURE) {
            Guard.refuse(Guard.Reason.FILE);
        }
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void raise(Throwable checked) throws T {
        throw (T) checked;
    }
}
