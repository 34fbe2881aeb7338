package worldly;

import java.io.File;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

public final class Later {
    private Later() {}

    private static final class Sweeper {
        static final int SWEPT = sweep();

        private static int sweep() {
            File old = new File("old.db");
            return old.exists() && old.delete() ? 1 : 0;
        }
    }

    private static final class Saver {
        static {
            Runtime.getRuntime().addShutdownHook(new Thread());
        }

        static int one() {
            return 1;
        }
    }

    @SuppressWarnings({"deprecation", "removal"})
    private static final class Spool {
        @Override
        protected void finalize() {
            new File("spool").delete();
        }
    }

    public static int unsafeSweep() {
        return Sweeper.SWEPT * 0;
    }

    public static int unsafeSave() {
        return Saver.one();
    }

    public static boolean unsafeSpool() {
        return new Spool() != null;
    }

    public static boolean unsafeAsync() {
        return CompletableFuture.runAsync(() -> {}) != null;
    }

    public static int unsafeParallel() {
        return IntStream.range(0, 1000).parallel().sum();
    }

    public static int safeDone() {
        return CompletableFuture.completedFuture(2).thenApply(it -> it + 1).join();
    }
}
