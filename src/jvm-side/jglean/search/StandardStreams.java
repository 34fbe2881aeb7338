package jglean.search;

import jglean.runtime.Guard;
import jglean.runtime.Guard.Reason;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/** Stands in for the standard streams. A test that closed one would close it for all the others. */
final class StandardStreams {
    private StandardStreams() {}

    static void replace() {
        System.setOut(new Output());
        System.setErr(new Output());
        System.setIn(new Input());
    }

    private static final class Output extends PrintStream {
        Output() {
            super(
                    new OutputStream() {
                        @Override
                        public void write(int ignored) {}
                    });
        }

        @Override
        public void close() {
            Guard.avoid(Reason.GLOBAL.ordinal());
        }
    }

    /** In a build, a test that reads its standard input waits for ever. */
    private static final class Input extends InputStream {
        @Override
        public int read() {
            Guard.avoid(Reason.ENVIRONMENT.ordinal());
            return -1;
        }

        @Override
        public int available() {
            Guard.avoid(Reason.ENVIRONMENT.ordinal());
            return 0;
        }

        @Override
        public void close() {
            Guard.avoid(Reason.GLOBAL.ordinal());
        }
    }
}
