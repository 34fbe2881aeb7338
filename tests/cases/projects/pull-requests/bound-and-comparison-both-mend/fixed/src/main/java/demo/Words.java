package demo;

class Words {
    static int end(String text) {
        final int limit = text.length() - 1;
        for (int at = 0; at < limit; at++) {
            if (text.charAt(at) == ' ') {
                return at;
            }
        }
        return text.length();
    }
}
