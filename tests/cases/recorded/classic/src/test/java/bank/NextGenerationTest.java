package bank;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class NextGenerationTest {
    private Account account;

    @BeforeMethod
    public void open() {
        account = new Account();
        account.deposit(5); // input
    }

    @Test
    public void actualComesFirst() {
        assertEquals(account.balance(), 6); // => 5
    }

    @DataProvider
    public Object[][] shares() {
        return new Object[][] {
            {10, 2, 5},
            {10, 3, 4}, // input
        };
    }

    @Test(dataProvider = "shares")
    public void providedRow(int total, int people, int expected) {
        assertEquals(Account.share(total, people), expected); // => 3
    }
}
