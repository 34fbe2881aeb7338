package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class LoanTest {
    private static final int RATE = 5;
    private static final int BRANCH = 5;

    private Loan loanOf(int principal) {
        Loan loan = new Loan(principal);
        loan.setOwner("Imke");
        loan.setBranch(BRANCH);
        loan.setRate(RATE);
        loan.setFee(20);
        return loan;
    }

    private static void assertOwes(int expected, Loan loan) {
        assertEquals(expected, loan.owed());
    }

    @Test
    public void addsInterestAndFee() {
        Loan other = loanOf(300);
        Loan loan = loanOf(1000);
        assertOwes(1070, loan);
    }
}
