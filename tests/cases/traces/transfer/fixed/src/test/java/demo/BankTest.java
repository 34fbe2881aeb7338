package demo;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class BankTest {
    private final Bank bank = new Bank();

    private Bank.Account open(String id, long balance) {
        Bank.Account account = new Bank.Account();
        account.balance = balance;
        bank.register(id, account);
        return account;
    }

    @Test
    public void creditsReceiver() {
        open("a", 500);
        Bank.Account receiver = open("b", 100);
        open("c", 100);
        assertTrue(bank.transfer("a", "b", 25));
        assertEquals(125, receiver.balance);
    }
}
