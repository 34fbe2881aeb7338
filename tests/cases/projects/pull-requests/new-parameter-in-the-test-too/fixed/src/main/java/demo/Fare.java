package demo;

class Fare {
    static int of(int miles) {
        int base = miles > 10 ? 5 : 2;
        int distance = miles * 3;
        return base + distance;
    }
}
