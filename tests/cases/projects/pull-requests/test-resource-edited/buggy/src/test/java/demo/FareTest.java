package demo;

import static org.junit.Assert.*;

import java.util.Properties;
import org.junit.Test;

public class FareTest {
    @Test
    public void aSavedTrip() throws Exception {
        Properties trip = new Properties();
        trip.load(getClass().getResourceAsStream("/trip.properties"));
        assertEquals(32, Fare.of(Integer.parseInt(trip.getProperty("miles"))));
    }
}
