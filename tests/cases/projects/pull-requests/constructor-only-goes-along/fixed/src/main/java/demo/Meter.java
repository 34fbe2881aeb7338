package demo;

class Meter {
    private final int rate;

    Meter() {
        rate = 3;
    }

    int charge(int miles) {
        return miles * rate;
    }
}
