package jglean.maven;

import java.util.Collection;
import java.util.StringJoiner;

/** A JSON object, in ASCII and on one line. Values of other types than JSON's become strings. */
final class Json {
    private final StringJoiner members = new StringJoiner(",", "{", "}");

    Json put(String key, Object value) {
        if (value != null) {
            members.add(spell(key) + ":" + spell(value));
        }
        return this;
    }

    @Override
    public String toString() {
        return members.toString();
    }

    private static String spell(Object value) {
        if (value instanceof Json || value instanceof Boolean) {
            return value.toString();
        } else if (value instanceof Collection) {
            StringJoiner items = new StringJoiner(",", "[", "]");
            ((Collection<?>) value).forEach(item -> items.add(spell(item)));
            return items.toString();
        }
        StringBuilder text = new StringBuilder("\"");
        for (char c : String.valueOf(value).toCharArray()) {
            boolean isPlain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            text.append(isPlain ? String.valueOf(c) : String.format("\\u%04x", (int) c));
        }
        return text.append('"').toString();
    }
}
