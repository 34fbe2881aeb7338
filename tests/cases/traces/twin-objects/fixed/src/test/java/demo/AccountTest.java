package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class AccountTest {
    @Test
    public void keepsAccountsApart() {
        Account first = new Account(100);
        Account second = new Account(100);
        first.deposit(30);
        second.deposit(30);
        first.deposit(7);
        assertEquals(130, second.balance());
    }
}
