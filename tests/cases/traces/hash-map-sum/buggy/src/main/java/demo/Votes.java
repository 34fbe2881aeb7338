package demo;

import java.util.Map;

public class Votes {
    public enum Party { RED, BLUE, GREEN }

    public static int total(Map<Party, Integer> votes) {
        int total = 1;
        for (Party party : votes.keySet()) {
            total += votes.get(party);
        }
        return total;
    }
}
