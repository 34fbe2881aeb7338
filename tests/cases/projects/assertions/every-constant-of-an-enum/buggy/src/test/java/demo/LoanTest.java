package demo;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LoanTest {
    @ParameterizedTest
    @EnumSource(Loan.class)
    void lasts(Loan loan) {
        assertTrue(loan.days() > 0);
    }
}
