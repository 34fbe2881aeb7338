package demo;

public class Loan {
    private final int principal;
    private String owner;
    private int branch;
    private int rate;
    private int fee;

    public Loan(int principal) {
        if (principal <= 0) {
            throw new IllegalArgumentException("no principal");
        }
        this.principal = principal;
    }

    public void setOwner(String owner) { this.owner = owner; }
    public void setBranch(int branch) { this.branch = branch; }
    public void setRate(int rate) { this.rate = rate; }
    public void setFee(int fee) { this.fee = fee; }

    public int owed() {
        int interest = principal * rate / 100;
        return principal + interest + 2 * fee;
    }
}
