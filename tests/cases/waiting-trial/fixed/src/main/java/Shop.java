class Shop {
    static int fee() {
        return 1;
    }

    static int x() {
        return 1;
    }

    static int y() {
        return 1;
    }
}
