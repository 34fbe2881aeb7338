package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ShapeTest {
    @Test
    public void paintsASquare() {
        String colour = "teal";
        double side = 3.5;
        int coats = 2;
        Shape shape = new Shape.Square(colour, coats, side);
        assertEquals(24.5, shape.paint(), 1e-9);
    }
}
