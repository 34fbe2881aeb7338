package demo;

import java.util.HashMap;
import java.util.Map;

public class Bank {
    static class Account {
        long balance;
    }

    private final Map<String, Account> accounts = new HashMap<>();

    void register(String id, Account account) {
        accounts.put(id, account);
    }

    boolean transfer(String from, String to, long amount) {
        Account source = accounts.get(from);
        Account target = accounts.get(to);
        if (source.balance < amount) {
            return false;
        }
        source.balance -= amount;
        target.balance += amount;
        return true;
    }
}
