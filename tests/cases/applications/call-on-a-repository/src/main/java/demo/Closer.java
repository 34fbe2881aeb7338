package demo;

public class Closer {
    private final Accounts accounts;

    public Closer(Accounts accounts) {
        this.accounts = accounts;
    }

    public void close(long id) {
        long balance =
                accounts.balanceOf(id)
                        .orElseThrow(() -> new IllegalArgumentException("no account " + id));
        if (balance != 0) throw new IllegalStateException("not empty");
        accounts.deleteById(id);
    }
}
