package jglean.search;

import jglean.runtime.Outside;
import jglean.runtime.Pipe;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Draws and nudges numbers, characters and strings. */
final class Literals {
    private static final int MAX_LENGTH = 200;
    private static final int MAX_LEARNED = 300;
    private static final String CHARACTERS =
            "aabcxzAZ0019  .,-_/:;=+*#'\"\\\n\r\t(){}[]<>%&$@?\0\u007f\u00e9\u0800\u20ac\ud83d\ude00";
    private static final String[] WORDS = {
        "",
        "a",
        "b",
        "c",
        "abc",
        "A",
        " ",
        "1",
        "0",
        "-1",
        "12",
        "1.5",
        "true",
        "Hello World",
        "a,b",
        "a.b",
        "a=b",
        "a b",
        "a\nb",
        "a/b",
        "abcdefghijklmnop",
        "\u00e9",
        "\u20ac",
        "\ud83d\ude00",
        "UTF-8",
        "2020-01-15",
        "Jan 15 2020",
        "12:30",
        "2020-01-15T12:30:45Z",
        "<a b=\"c\">d</a>",
        "{\"a\": [1, true]}",
        "{}",
        "{\"id\": 1}",
        "a: 1\nb:\n- c\n",
        "a,b\n1,2\n",
        "http://example.invalid/a?b=c"
    };
    private static final long[] ROUND = {
        10, 12, 16, 31, 32, 60, 64, 100, 127, 128, 255, 256, 1000, 2000, 2020, 65536
    };
    private static final double[] REALS = {
        0.5, -0.5, 1.5, 2.5, -1.5, 0.1, 0.25, 0.75, 0.9, 1e-10, 1e10, 100
    };
    private static final double[] ODD_REALS = {
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MAX_VALUE,
        Double.MIN_VALUE,
        -0.0,
        1e300,
        -1e300,
        1e19
    };

    private final Random random;
    private final Map<Class<?>, List<Object>> dictionary = new HashMap<>();
    private final List<Object> learned = new ArrayList<>();
    private final Set<Object> known = new HashSet<>();
    private final Map<String, String[]> examples = new HashMap<>();

    Literals(Job job, Random random) {
        this.random = random;
        for (String[] row : job.rows("value")) {
            add(parse(row[0], row[1]));
        }
    }

    private static Object parse(String type, String text) {
        if (type.equals("String") || type.equals("char")) {
            char[] units = new char[text.length() / 4];
            for (int i = 0; i < units.length; i++) {
                units[i] = (char) Integer.parseInt(text.substring(4 * i, 4 * i + 4), 16);
            }
            return type.equals("char") ? (Object) units[0] : new String(units);
        }
        return type.equals("float") || type.equals("double")
                ? (Object) Double.valueOf(text)
                : (Object) Long.valueOf(text);
    }

    /** The reverse of {@link #parse}. */
    static String encode(Object value) {
        if (value instanceof Number) {
            return value.toString();
        }
        return value.toString()
                .chars()
                .mapToObj(unit -> Integer.toHexString(0x10000 | unit).substring(1))
                .collect(Collectors.joining());
    }

    private void add(Object value) {
        if (known.add(value)) {
            dictionary.computeIfAbsent(value.getClass(), key -> new ArrayList<>()).add(value);
        }
    }

    /** Remembers what a call returned. What one method prints, another often parses. */
    void learn(Object result) {
        if (result instanceof String
                && ((String) result).length() <= MAX_LENGTH
                && learned.size() < MAX_LEARNED
                && !Outside.isNamedIn((String) result)
                && known.add(result)) {
            learned.add(result);
        }
    }

    /** A text that matches a pattern, or nearly does. Empty if jglean cannot read the pattern. */
    String example(Pattern pattern) {
        String[] texts =
                examples.computeIfAbsent(
                        pattern.pattern(), regex -> Pipe.askText("examples", regex).split("\n"));
        return (String) parse("String", texts[random.nextInt(texts.length)]);
    }

    private Object fromDictionary(Class<?> type, Object otherwise) {
        List<Object> values = dictionary.get(type);
        if (values == null) {
            return otherwise;
        }
        // The values come best first.
        return values.get(
                random.nextInt(
                        random.nextBoolean() ? values.size() : 1 + random.nextInt(values.size())));
    }

    Object draw(Class<?> type) {
        Class<?> plain = JavaType.unbox(type);
        if (plain == String.class) {
            return string();
        }
        if (plain == boolean.class) {
            return random.nextBoolean();
        }
        if (plain == char.class) {
            return character();
        }
        return convert(
                plain == double.class || plain == float.class
                        ? (Number) real()
                        : (Number) integer(plain),
                plain);
    }

    /** One of very few values, so that the elements and keys of one case often meet. */
    Object common(Class<?> type) {
        return type == String.class
                ? WORDS[1 + random.nextInt(3)]
                : type == Integer.class ? (Object) random.nextInt(4) : draw(type);
    }

    /** A few lines, as a user would answer a program. */
    String typed() {
        StringBuilder lines = new StringBuilder();
        for (int count = 1 + random.nextInt(random.nextBoolean() ? 1 : 4); count > 0; count--) {
            lines.append(random.nextInt(3) == 0 ? string() : (Object) integer(short.class));
            lines.append(count > 1 ? "\n" : "");
        }
        return lines.toString();
    }

    private long integer(Class<?> type) {
        int bits = type == long.class ? 64 : type == int.class ? 32 : type == short.class ? 16 : 8;
        int draw = random.nextInt(100);
        if (draw < 35) {
            return random.nextInt(4);
        }
        if (draw < 55) {
            return random.nextInt(14) - 3;
        }
        if (draw < 78) {
            return (Long) fromDictionary(Long.class, 5L);
        }
        if (draw < 86) {
            return ROUND[random.nextInt(ROUND.length)];
        }
        if (draw < 93) {
            return (1L << bits - 1) - random.nextInt(2);
        }
        return draw < 96
                ? (1L << random.nextInt(bits)) - random.nextInt(2)
                : random.nextLong() >> 64 - 1 - random.nextInt(bits);
    }

    private double real() {
        int draw = random.nextInt(100);
        if (draw < 50) {
            return random.nextInt(9) - 2;
        }
        if (draw < 68) {
            return REALS[random.nextInt(REALS.length)];
        }
        if (draw < 82) {
            return (Double) fromDictionary(Double.class, 10.0);
        }
        return draw < 91 ? ODD_REALS[random.nextInt(ODD_REALS.length)] : integer(long.class);
    }

    private char character() {
        char any = CHARACTERS.charAt(random.nextInt(CHARACTERS.length()));
        return random.nextBoolean() ? any : (Character) fromDictionary(Character.class, any);
    }

    private String string() {
        int draw = random.nextInt(100);
        String word = WORDS[random.nextInt(random.nextBoolean() ? 6 : WORDS.length)];
        if (draw < 35) {
            return word;
        }
        if (draw < 48 && !learned.isEmpty()) {
            return (String) learned.get(random.nextInt(learned.size()));
        }
        if (draw < 88) {
            return (String) fromDictionary(String.class, word);
        }
        return draw < 94
                ? String.valueOf(character())
                : fromDictionary(String.class, word) + string();
    }

    static Object convert(Number number, Class<?> type) {
        Class<?> plain = JavaType.unbox(type);
        if (plain == int.class) {
            return number.intValue();
        }
        if (plain == long.class) {
            return number.longValue();
        }
        if (plain == double.class) {
            return number.doubleValue();
        }
        if (plain == float.class) {
            return number.floatValue();
        }
        if (plain == char.class) {
            return (char) number.intValue();
        }
        return plain == short.class ? (Object) number.shortValue() : (Object) number.byteValue();
    }

    static boolean isReal(Object value) {
        return value instanceof Double || value instanceof Float;
    }

    /** Null for what is neither a number of a primitive type nor a character. */
    static Number numeric(Object value) {
        if (value instanceof Character) {
            return (int) (Character) value;
        }
        return value instanceof Number && JavaType.unbox(value.getClass()).isPrimitive()
                ? (Number) value
                : null;
    }

    Object nudge(Object value) {
        if (value instanceof String) {
            return edit((String) value);
        }
        if (value instanceof Boolean) {
            return !(Boolean) value;
        }
        if (isReal(value)) {
            double real = ((Number) value).doubleValue();
            double[] near = {
                real + 1,
                real - 1,
                -real,
                real * 2,
                real / 2,
                real + 0.5,
                real * 10,
                real / 10,
                Math.rint(real),
                real + random.nextInt(9) - 4
            };
            return convert(near[random.nextInt(near.length)], value.getClass());
        }
        long whole = numeric(value).longValue();
        long[] near = {
            whole + 1,
            whole - 1,
            whole + 1,
            whole - 1,
            -whole,
            whole * 2,
            whole / 2,
            whole + random.nextInt(21) - 10,
            whole ^ 1L << random.nextInt(value instanceof Long ? 64 : 32)
        };
        return convert(near[random.nextInt(near.length)], value.getClass());
    }

    private String edit(String text) {
        int start = random.nextInt(4) == 0 ? text.length() : random.nextInt(text.length() + 1);
        int next = Math.min(start + 1, text.length());
        int end = start + random.nextInt(text.length() - start + 1);
        String before = text.substring(0, start);
        String edited;
        switch (random.nextInt(11)) {
            case 0:
                edited = before + text.substring(next);
                break;
            case 1:
                edited = before + text.substring(end);
                break;
            case 2:
            case 3:
                edited = before + character() + text.substring(start);
                break;
            case 4:
                edited = before + character() + text.substring(next);
                break;
            case 5:
                edited = before + string() + text.substring(start);
                break;
            case 6:
                edited = before + string() + text.substring(end);
                break;
            case 7:
                edited = text.substring(0, end) + text.substring(start);
                break;
            case 8:
                edited = before + random.nextInt(10) + text.substring(next);
                break;
            case 9:
                edited = random.nextBoolean() ? string() + text : text + character() + string();
                break;
            default:
                edited =
                        random.nextBoolean()
                                ? text.toUpperCase(Locale.ROOT)
                                : text.toLowerCase(Locale.ROOT);
        }
        return edited.length() > MAX_LENGTH ? text : edited;
    }
}
