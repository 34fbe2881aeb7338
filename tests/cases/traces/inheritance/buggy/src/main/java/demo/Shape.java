package demo;

public abstract class Shape {
    protected final String colour;
    private final int coats;

    Shape(String colour, int coats) {
        this.colour = colour;
        this.coats = coats;
    }

    abstract double area();

    public double paint() {
        return area() * coats;
    }

    static class Box extends Shape {
        final double width;
        final double height;

        Box(String colour, int coats, double width, double height) {
            super(colour, coats);
            this.width = width;
            this.height = height;
        }

        @Override
        double area() {
            return width * 6;
        }
    }

    static class Square extends Box {
        Square(String colour, int coats, double side) {
            super(colour, coats, side, side);
        }

        @Override
        double area() {
            return super.area();
        }
    }
}
