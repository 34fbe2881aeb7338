package jglean.runtime;

/** The probes of accidents.rs, which say how an exception came about. */
public final class Accidents {
    /** The class of the last JDK exception that other code made itself, and so meant to throw. */
    public static String made;

    /** Whether the last null that the class under test got is its own, or a missing entry. */
    public static boolean isProgramsNull;

    /** The last exception that the class under test has caught. */
    public static Throwable caught;

    private Accidents() {}

    static void begin() {
        made = null;
        isProgramsNull = false;
        caught = null;
    }

    public static void make(String className) {
        made = className;
    }

    public static void got(Object value, boolean isPrograms) {
        if (value == null) {
            isProgramsNull = isPrograms;
        }
    }

    public static void caught(Throwable thrown) {
        caught = thrown;
    }
}
