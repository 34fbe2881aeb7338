package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class LetterTest {
    @Test
    public void greetsCustomer() {
        Letter letter = new Letter()
                .title("Ms")
                .name("Okoro")
                .phone("555-0100")
                .item("lamp", 3);
        String city = "Porto";
        assertEquals(
                "Dear Ms Okoro, your order of 3 lamps has left our warehouse in Porto.",
                letter.render(city));
    }
}
