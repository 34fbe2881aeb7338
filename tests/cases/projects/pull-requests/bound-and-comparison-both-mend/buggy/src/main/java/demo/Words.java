package demo;

class Words {
    static int end(String text) {
        int limit = text.length();
        for (int at = 0; at <= limit; at++) {
            if (text.charAt(at) == ' ') {
                return at;
            }
        }
        limit = Math.max(limit, 0);
        return text.length();
    }
}
