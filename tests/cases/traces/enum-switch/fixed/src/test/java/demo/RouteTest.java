package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class RouteTest {
    @Test
    public void railIsFastOverLongDistances() {
        Route.Mode unused = Route.Mode.ROAD;
        Route.Mode mode = Route.Mode.RAIL;
        int kilometres = 300;
        Route.Pace pace = Route.pace(mode, kilometres);
        assertEquals(Route.Pace.FAST, pace);
    }
}
