package jglean;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The connection to jglean. When it breaks, this JVM halts, so that none is left behind. */
final class Link {
    private static final int HOOK = 0;
    private static final int LOCATION = 1;
    private static final int CLASS = 2;
    private static final int EVENTS = 3;
    private static final int LAST_EVENTS = 4;
    private static final int NOTICE = 5;
    private static final int WANTED = 6;
    private static final int JVM = 7;
    private static final int ISOLATED = 8;
    private static final int GATE = 9;
    private static final int ACT = 10;
    private static final int LOADING = 11;
    private static final int READY = 12;
    private static final int READ = 13;
    private static final int STRETCH = 14;
    private static final int VISITED = 15;
    private static final int ROUND = 16;
    private static final int FRAMEWORK = 17;
    private static final int PROOF_MILLISECONDS = 30_000;
    private static final int ABANDONED = 137;

    private final DataInputStream in;
    private final DataOutputStream out;

    /** Each side proves itself with a secret, before any class or event is exchanged. */
    Link(int port, String agentSecret, String serverSecret) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        socket.connect(
                new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port));
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        out.write(agentSecret.getBytes(StandardCharsets.UTF_8));
        out.flush();
        byte[] proof = new byte[serverSecret.length()];
        socket.setSoTimeout(PROOF_MILLISECONDS);
        in.readFully(proof);
        if (!Arrays.equals(proof, serverSecret.getBytes(StandardCharsets.UTF_8))) {
            System.err.println("jglean: port " + port + " is held by another program");
            Runtime.getRuntime().halt(ABANDONED);
        }
        socket.setSoTimeout(0);
    }

    boolean traces(String location) {
        return ask(LOCATION, location.getBytes(StandardCharsets.UTF_8)).length > 0;
    }

    /** Returns null for a class that stays as it is. */
    byte[] instrument(String location, byte[] original) {
        return orNull(ask(CLASS, new Message().text(location).append(original).bytes()));
    }

    byte[] hook(byte[] original) {
        return orNull(ask(HOOK, original));
    }

    byte[] framework(byte[] original) {
        return orNull(ask(FRAMEWORK, original));
    }

    byte[] gate(byte[] original) {
        return orNull(ask(GATE, original));
    }

    /** jglean refuses an act by hanging up. */
    void admit(Message act) {
        ask(ACT, act.bytes());
    }

    void notice(Message notice) {
        ask(NOTICE, notice.bytes());
    }

    int rankOf(Message test) {
        return ByteBuffer.wrap(ask(WANTED, test.bytes())).getInt();
    }

    void describe(Message jvm) {
        ask(JVM, jvm.bytes());
    }

    private static byte[] orNull(byte[] reply) {
        return reply.length == 0 ? null : reply;
    }

    /** Returns whether the test's time is up. */
    boolean send(byte[] events, boolean areLast) {
        return ask(areLast ? LAST_EVENTS : EVENTS, events).length > 0;
    }

    /** Says that the JVM still meets new classes, as it does while a framework starts. */
    void loading() {
        ask(LOADING, new byte[0]);
    }

    /** For a class whose loader cannot see the probes. */
    void isolated(String location, byte[] original) {
        ask(ISOLATED, new Message().text(location).append(original).bytes());
    }

    /** No other thread can ask anything meanwhile, so a JVM that waits does no work. */
    String[] awaitClasses() {
        return new String(ask(READY, new byte[0]), StandardCharsets.UTF_8).split("\n");
    }

    /** Returns -1 for a file that is not the project's. */
    int spotOf(Message file) {
        byte[] reply = ask(READ, file.bytes());
        return reply.length == 0 ? -1 : ByteBuffer.wrap(reply).getInt();
    }

    void visited(Message visits) {
        ask(VISITED, visits.bytes());
    }

    /** Returns the plan of the next round of mutants. */
    byte[] nextRound() {
        return ask(ROUND, new byte[0]);
    }

    void stretch(Message met) {
        ask(STRETCH, met.bytes());
    }

    /** An interrupt of a virtual thread would close the socket, so another thread talks for it. */
    private byte[] ask(int kind, byte[] request) {
        if (!Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread")) {
            return exchange(kind, request);
        }
        Exchange exchange = new Exchange(kind, request);
        Thread helper = new Thread(Log.group, exchange, "jglean link");
        helper.start();
        boolean wasInterrupted = false;
        while (exchange.reply == null) {
            try {
                helper.join();
            } catch (InterruptedException byTheTest) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
        return exchange.reply;
    }

    private final class Exchange implements Runnable {
        private final int kind;
        private final byte[] request;
        volatile byte[] reply;

        Exchange(int kind, byte[] request) {
            this.kind = kind;
            this.request = request;
        }

        @Override
        public void run() {
            reply = exchange(kind, request);
        }
    }

    private synchronized byte[] exchange(int kind, byte[] request) {
        try {
            out.writeByte(kind);
            out.writeInt(request.length);
            out.write(request);
            out.flush();
            byte[] reply = new byte[in.readInt()];
            in.readFully(reply);
            return reply;
        } catch (IOException broken) {
            Runtime.getRuntime().halt(ABANDONED);
            throw new IllegalStateException(broken);
        }
    }
}
