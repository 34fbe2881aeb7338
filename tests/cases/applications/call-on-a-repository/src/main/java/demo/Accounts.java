package demo;

import java.util.*;

public interface Accounts {
    Optional<Long> balanceOf(long id);

    List<Long> findAll();

    long count();

    void save(long id, long balance);

    void deleteById(long id);
}
