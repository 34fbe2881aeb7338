package demo;

class Meter {
    private final long cents;

    Meter() {
        cents = 300;
    }

    int charge(int miles) {
        return (int) (miles * cents / 10);
    }
}
