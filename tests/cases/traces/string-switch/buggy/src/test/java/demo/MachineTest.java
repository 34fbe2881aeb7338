package demo;

import static org.junit.Assert.assertEquals;

import org.junit.After;
import org.junit.Before;
import org.junit.Test;

public class MachineTest {
    private Machine machine;

    @Before
    public void start() {
        machine = new Machine(2);
    }

    @After
    public void stop() {
        machine.apply("reset", 0);
    }

    @Test
    public void appliesCommands() {
        machine.apply("add", 5);
        machine.apply("minus", 3);
        assertEquals(5, machine.value());
    }
}
