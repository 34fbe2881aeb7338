package demo;

import java.util.Map;
import java.util.Set;

public final class Formats {
    private static final Set<String> ARCHIVES = Set.of("zip", "tar");
    private static final Map<String, Integer> IMAGES = Map.of("png", 32, "gif", 8);
    private static final Map<String, Integer> SOUNDS = Map.of("wav", 24, "ogg", 16);
    private static final Map<String, Integer> TEXTS = Map.of("pdf", 2, "odt", 1);

    private Formats() {}

    public static String list(int kind) {
        switch (kind) {
            case 1:
                return String.join(",", ARCHIVES);
            case 2:
                return String.join(",", IMAGES.keySet());
            case 3:
                return String.join(",", SOUNDS.keySet());
            case 4:
                return String.join(",", TEXTS.keySet());
            default:
                return "none";
        }
    }
}
