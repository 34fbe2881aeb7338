package demo;

public class Search {
    public static int indexOf(String[] words, String wanted) {
        int found = -1;
        for (int i = 0; i < words.length; i++) {
            if (words[i].equals(wanted)) {
                found = i;
                break;
            }
        }
        return found;
    }
}
