package demo;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.Test;

public class CalculatorTest {
    @Test
    public void subtractsTopTwo() {
        Calculator calculator = new Calculator();
        calculator.push(50);
        calculator.push(9);
        calculator.push(7);
        calculator.subtract();
        assertThat(calculator.top())
                .as("difference")
                .isEqualTo(2);
    }
}
