package bank;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.Assert.assertEquals;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.junit.Test;

public class FlowTest {
    private static final int AMOUNT;

    static {
        AMOUNT = 250; // input
    }

    @Test
    public void staticInitialisers() {
        Account.fee = 9;
        Account.fee = 1; // input
        assertEquals(0, Account.rounded(AMOUNT)); // => 199
    }

    @Test
    public void skippedCall() {
        Account account = new Account();
        account.deposit(10); // input
        boolean isLoyal = false; // input
        int bonus = 5;
        account.reward(isLoyal, bonus);
        assertEquals(15, account.balance()); // => 10
    }

    @Test
    public void skippedAdd() {
        Account account = new Account();
        String text = "hello";
        int weight = 0; // input
        account.note(text, weight);
        assertEquals(1, account.notes()); // => 0
    }

    @Test
    public void caughtException() {
        String text = "12x"; // input
        int fallback = -1; // input
        Account.parse("7", 3);
        assertEquals(12, Account.parse(text, fallback)); // => -1
    }

    @Test
    public void divisionByZero() {
        int total = 10;
        int people = 0; // input
        Account.share(total, people); // => / by zero
    }

    @Test
    public void badListIndex() {
        List<String> names = Arrays.asList("Ada"); // input
        int place = 1; // input
        names.get(place); // => 1
    }

    @Test
    public void survivesStackOverflow() {
        int start = 4;
        try {
            Account.depth(start);
        } catch (StackOverflowError expected) {
            Account.fee = start;
        }
        int people = 2; // input
        assertEquals(0, Account.share(people, people)); // => 1
    }

    @Test(timeout = 60_000)
    public void onTheTimeoutThread() {
        int total = 10; // input
        assertEquals(0, Account.share(total, total)); // => 1
    }

    @Test
    public void immutableValues() {
        BigDecimal price = new BigDecimal("2.50"); // input
        BigDecimal unused = price.add(BigDecimal.ONE);
        BigDecimal total = price.multiply(BigDecimal.TEN); // input
        assertEquals(unused, total); // => 25.00
    }

    @Test
    public void fluentAssertion() {
        Account account = new Account();
        account.deposit(10); // input
        assertThat(account.balance()).as("balance").isPositive().isEqualTo(11); // => 10
    }

    private static final class Noisy {
        int printed = 0; // input

        @Override
        public String toString() {
            return "printed " + ++printed;
        }
    }

    @Test
    public void toStringIsLeftAlone() {
        Noisy noisy = new Noisy();
        assertEquals(noisy, noisy);
        assertEquals(-1, noisy.printed); // => 0
    }
}
