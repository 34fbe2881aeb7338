package jglean;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Numbers objects from 1, and describes each when it is first seen. Callers hold {@link Log#LOCK}.
 */
final class ObjectTable {
    private static final int PLAIN = 0;
    private static final int TEXT = 1;
    private static final int ENUM = 2;
    private static final int WHOLE = 3;
    private static final int CHARACTER = 4;
    private static final int BOOLEAN = 5;
    private static final int FLOAT = 6;
    private static final int DOUBLE = 7;
    private static final int ARRAY = 8;
    private static final int LIST = 9;
    private static final int SET = 10;
    private static final int COLLECTION = 11;
    private static final int MAP = 12;
    private static final int ENTRY = 13;
    private static final int ASSERTION_ERROR = 14;

    static final int MAX_TEXT = 1000;

    private static final Numbers OBJECTS = new Numbers();

    /** The number of each type plus one in the high bits, and its kind in the low byte. */
    private static final Numbers TYPES = new Numbers();

    /**
     * These keep their size in a field. Others may run the project's code, or a query, to tell it.
     */
    private static final List<Class<?>> COUNTED =
            Arrays.<Class<?>>asList(
                    ArrayList.class,
                    LinkedList.class,
                    HashSet.class,
                    LinkedHashSet.class,
                    HashMap.class,
                    LinkedHashMap.class,
                    Collections.emptyList().getClass());

    private static int objects;
    private static int types;

    private ObjectTable() {}

    static int id(Object object) {
        if (object == null) {
            return 0;
        }
        int known = OBJECTS.get(object);
        if (known != 0) {
            return known;
        }
        int type = type(object);
        int kind = type & 0xFF;
        int key = kind == ENTRY ? keyOf((Map.Entry<?, ?>) object) : 0;
        Log.begin(Log.OBJECT);
        Log.unsigned((type >>> 8) - 1);
        describe(object, kind, key);
        Log.commit();
        OBJECTS.put(object, ++objects);
        if (kind >= LIST && kind <= MAP && COUNTED.contains(object.getClass())) {
            Log.begin(Log.SIZE);
            Log.unsigned(
                    kind == MAP ? ((Map<?, ?>) object).size() : ((Collection<?>) object).size());
            Log.commit();
        }
        return objects;
    }

    private static int keyOf(Map.Entry<?, ?> entry) {
        try {
            Object key = entry.getKey();
            return key instanceof Map.Entry ? 0 : id(key);
        } catch (IllegalStateException removed) {
            return 0;
        }
    }

    private static int type(Object object) {
        int known = TYPES.get(object.getClass());
        if (known != 0) {
            return known;
        }
        int kind = kind(object);
        Log.begin(Log.TYPE);
        Log.unsigned(kind);
        Log.text(object.getClass().getTypeName());
        Log.commit();
        int type = ++types << 8 | kind;
        TYPES.put(object.getClass(), type);
        return type;
    }

    private static int kind(Object object) {
        if (object instanceof Integer
                || object instanceof Long
                || object instanceof Short
                || object instanceof Byte) {
            return WHOLE;
        } else if (object instanceof Character) {
            return CHARACTER;
        } else if (object instanceof Boolean) {
            return BOOLEAN;
        } else if (object instanceof Float) {
            return FLOAT;
        } else if (object instanceof Double) {
            return DOUBLE;
        } else if (object instanceof Enum) {
            return ENUM;
        } else if (Printer.isImmutable(object)) {
            return TEXT;
        } else if (object.getClass().isArray()) {
            return ARRAY;
        } else if (object instanceof List) {
            return LIST;
        } else if (object instanceof Set) {
            return SET;
        } else if (object instanceof Collection) {
            return COLLECTION;
        } else if (object instanceof Map) {
            return MAP;
        } else if (object instanceof Map.Entry && object.getClass().getClassLoader() == null) {
            return ENTRY;
        }
        return isFailedAssertion(object) ? ASSERTION_ERROR : PLAIN;
    }

    /** In JUnit 3's own jar, failures extend {@code Error} and not {@code AssertionError}. */
    static boolean isFailedAssertion(Object object) {
        return object instanceof AssertionError
                || object instanceof Error
                        && object.getClass().getName().startsWith("junit.framework.");
    }

    private static void describe(Object object, int kind, int key) {
        switch (kind) {
            case TEXT:
                Log.text(Printer.shorten(object.toString(), MAX_TEXT));
                break;
            case ENUM:
                Log.text(((Enum<?>) object).name());
                break;
            case WHOLE:
                Log.signed(((Number) object).longValue());
                break;
            case CHARACTER:
                Log.unsigned((Character) object);
                break;
            case BOOLEAN:
                Log.unsigned((Boolean) object ? 1 : 0);
                break;
            case FLOAT:
                Log.unsigned(Float.floatToRawIntBits((Float) object) & 0xFFFFFFFFL);
                break;
            case DOUBLE:
                Log.unsigned(Double.doubleToRawLongBits((Double) object));
                break;
            case ARRAY:
                Log.unsigned(Array.getLength(object));
                break;
            case ENTRY:
                Log.unsigned(key);
                break;
            default:
                break;
        }
    }
}
