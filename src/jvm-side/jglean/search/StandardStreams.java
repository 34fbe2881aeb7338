package jglean.search;

import jglean.runtime.Guard;
import jglean.runtime.Guard.Reason;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Stands in for the standard streams. A test that closed one would close it for all the others. */
final class StandardStreams {
    private static final int MAX_PRINTED = 4000;
    private static final ByteArrayOutputStream PRINTED = new ByteArrayOutputStream();

    /** Null unless a case has given its call something to read. */
    private static ByteArrayInputStream typed;

    private StandardStreams() {}

    static void replace() {
        System.setOut(new Output(true));
        System.setErr(new Output(false));
        System.setIn(new Input());
    }

    static void type(String text) {
        typed =
                text == null
                        ? null
                        : new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
    }

    /** The start of what has been printed since the last call. */
    static String takePrinted() {
        String text =
                PRINTED.size() == 0
                        ? ""
                        : new String(PRINTED.toByteArray(), StandardCharsets.UTF_8);
        PRINTED.reset();
        return text;
    }

    private static final class Output extends PrintStream {
        Output(boolean isKept) {
            super(
                    new OutputStream() {
                        @Override
                        public void write(int unit) {
                            if (isKept && PRINTED.size() < MAX_PRINTED) {
                                PRINTED.write(unit);
                            }
                        }
                    });
        }

        @Override
        public void close() {
            Guard.avoid(Reason.GLOBAL.ordinal());
        }
    }

    /** In a build, a test that reads its standard input waits for ever. */
    private static final class Input extends InputStream {
        private static ByteArrayInputStream source() {
            if (typed != null) {
                return typed;
            }
            Guard.avoid(Reason.ENVIRONMENT.ordinal());
            return new ByteArrayInputStream(new byte[0]);
        }

        @Override
        public int read() {
            return source().read();
        }

        @Override
        public int available() {
            return source().available();
        }

        @Override
        public void close() {
            if (typed == null) {
                Guard.avoid(Reason.GLOBAL.ordinal());
            }
        }
    }
}
