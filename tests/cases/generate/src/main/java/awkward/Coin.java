package awkward;

import java.util.Random;

/** Needs a generator with a seed. */
public final class Coin {
    private Coin() {}

    public static String toss(Random random) { return random.nextInt(3) == 0 ? "heads" : "tails"; }
}
