class Shop {
    static int fee() {
        return 5;
    }

    static int x() {
        return 5;
    }

    static int y() {
        return 5;
    }
}
