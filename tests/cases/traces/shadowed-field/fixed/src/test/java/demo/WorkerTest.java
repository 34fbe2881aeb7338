package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class WorkerTest {
    @Test
    public void paysBaseAndBonus() {
        Worker.Chief chief = new Worker.Chief();
        chief.setRate(10);
        chief.setChiefRate(99);
        chief.setBonus(5);
        Worker worker = chief;
        int hours = 2;
        assertEquals(25, worker.pay(hours));
    }
}
