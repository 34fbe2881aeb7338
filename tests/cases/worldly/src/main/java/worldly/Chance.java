package worldly;

import java.security.SecureRandom;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;

/** Each answer is nearly always the same, so running a test again would not show the chance. */
public final class Chance {
    private Chance() {}

    public static boolean unsafeSample() {
        Random random = new SecureRandom();
        return random.nextInt(100_000) > 0;
    }

    public static boolean unsafeStream() {
        return new SecureRandom().ints(1, 0, 100_000).sum() > 0;
    }

    public static boolean unsafeIdentifier() {
        Supplier<UUID> next = UUID::randomUUID;
        return next.get().toString().startsWith("0000");
    }

    public static int unsafeShard() {
        return UUID.randomUUID().hashCode() % 100_000 == 0 ? 1 : 0;
    }

    public static String varyingId() {
        return UUID.randomUUID().toString();
    }

    public static int safeSeeded() {
        return new Random(7).nextInt(10);
    }
}
