package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParametersTest {
    static Stream<Arguments> shifts() {
        return Stream.of(
                Arguments.of(1, 2, 3),
                Arguments.of(2, 2, 5), // input
                Arguments.of(3, 2, 5));
    }

    @ParameterizedTest
    @MethodSource("shifts")
    void fromMethod(int x, int by, int expected) {
        assertEquals(expected, new Point(x, x).shifted(by).x()); // => 4
    }

    @ParameterizedTest
    @CsvSource({
        "1, 2, 3",
        "2, 2, 5", // input
        "3, 2, 5"
    })
    void fromCsv(int x, int by, int expected) {
        assertEquals(expected, new Point(x, x).shifted(by).x()); // => 4
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3}) // input
    void fromValues(int x) {
        assertEquals(2, new Point(x, x).x()); // => 3
    }
}
