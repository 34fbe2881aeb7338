package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class HeaderTest {
    @Test
    public void joinsNames() {
        StringBuilder log = new StringBuilder("log");
        StringBuilder line = new StringBuilder();
        line.append("To: ");
        log.append("started");
        String[] names = {"Ada", "Bo"};
        char separator = ';';
        Header.join(line, names, separator);
        assertEquals("To: Ada;Bo", line.toString());
    }
}
