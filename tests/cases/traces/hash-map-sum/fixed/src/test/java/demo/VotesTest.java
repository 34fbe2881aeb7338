package demo;

import static org.junit.Assert.assertEquals;

import java.util.HashMap;
import java.util.Map;
import org.junit.Test;

public class VotesTest {
    @Test
    public void countsRemainingVotes() {
        Map<Votes.Party, Integer> votes = new HashMap<>();
        votes.put(Votes.Party.RED, 7);
        votes.put(Votes.Party.BLUE, 9);
        Map<String, Integer> other = new HashMap<>();
        other.put("green", 7);
        assertEquals(16, Votes.total(votes));
    }
}
