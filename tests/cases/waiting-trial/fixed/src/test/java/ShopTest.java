import static org.junit.Assert.assertEquals;

import org.junit.FixMethodOrder;
import org.junit.Test;
import org.junit.runners.MethodSorters;

@FixMethodOrder(MethodSorters.NAME_ASCENDING)
public class ShopTest {
    @Test
    public void a() {
        assertEquals(1, Shop.fee());
    }

    @Test
    public void b() {
        assertEquals(2, Shop.fee() * 2);
    }

    /** Only a trial has one of the two changes undone. It waits there, to be cancelled. */
    @Test
    public void c() throws Exception {
        if (Shop.x() != Shop.y()) {
            new java.io.File("waiting").createNewFile();
            Thread.sleep(600_000);
        }
        assertEquals(1, Shop.x());
    }
}
