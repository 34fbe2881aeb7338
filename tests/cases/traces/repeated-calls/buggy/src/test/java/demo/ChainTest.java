package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ChainTest {
    @Test
    public void sumsLinks() {
        Chain chain = new Chain("scratch");
        int weight = 4;
        for (int i = 0; i < 3; i++) {
            chain.prepend(weight);
        }
        chain.prepend(Integer.SIZE);
        assertEquals(44, chain.total());
    }
}
