package jglean.runtime;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.text.Format;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** What one object held, without what its parts held. */
abstract class Saved {
    /** See {@link Shape#isTool}. It may fill empty fields, and its parts are not looked into. */
    boolean isTool;

    /** Whether it is a library's object, or an array or a container that one holds. */
    boolean isInLibrary;

    /** Puts back what it held, and returns whether that had changed. */
    abstract boolean restore();

    Object[] parts() {
        return new Object[0];
    }

    boolean canChange() {
        return true;
    }

    /** Compares without running project code. */
    private static boolean isSame(Object one, Object other) {
        boolean isValue =
                one instanceof String || one instanceof Number || one instanceof Character;
        return one == other
                || (isValue || one instanceof Boolean)
                        && Shape.isOfJdk(one.getClass())
                        && one.equals(other);
    }

    private static void set(Field field, Object object, Object value) {
        try {
            field.set(object, value);
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** An object, or with null the static fields of a class. */
    static final class Fields extends Saved {
        private final Object object;
        private final List<Field> fields;
        private final Object[] values;
        private final int[] variables;

        Fields(Object object, List<Field> fields, boolean isTool) {
            this.object = object;
            this.fields = fields;
            this.isTool = isTool;
            values = fields.stream().map(it -> Shape.get(it, object)).toArray();
            variables =
                    IntStream.range(0, values.length)
                            .filter(i -> !Modifier.isFinal(fields.get(i).getModifiers()))
                            .toArray();
        }

        @Override
        Object[] parts() {
            return values;
        }

        @Override
        boolean canChange() {
            return variables.length > 0;
        }

        @Override
        boolean restore() {
            boolean hasChanged = false;
            boolean isFilled = false;
            for (int i : variables) {
                if (!isSame(values[i], Shape.get(fields.get(i), object))) {
                    isFilled = true;
                    hasChanged |= !mayFill(i);
                }
            }
            for (int i = 0; isFilled && i < variables.length; i++) {
                Field field = fields.get(variables[i]);
                if (hasChanged) {
                    set(field, object, values[variables[i]]);
                } else {
                    values[variables[i]] = Shape.get(field, object);
                }
            }
            return hasChanged;
        }

        /** An empty transient field waits for a view or a cache, such as a map's key set. */
        private boolean mayFill(int index) {
            Field field = fields.get(index);
            if (isTool) {
                Object blank = Array.get(Array.newInstance(field.getType(), 1), 0);
                return Objects.equals(blank, values[index]);
            }
            return object != null
                    && values[index] == null
                    && Modifier.isTransient(field.getModifiers());
        }
    }

    static final class Elements extends Saved {
        private final Object array;
        private final Object copy;
        private final int length;

        Elements(Object array) {
            this.array = array;
            length = Array.getLength(array);
            copy = Array.newInstance(array.getClass().getComponentType(), length);
            System.arraycopy(array, 0, copy, 0, length);
        }

        @Override
        Object[] parts() {
            return copy instanceof Object[] ? (Object[]) copy : super.parts();
        }

        @Override
        boolean canChange() {
            return length > 0;
        }

        @Override
        boolean restore() {
            if (isAsCopied()) {
                return false;
            }
            System.arraycopy(copy, 0, array, 0, length);
            return true;
        }

        private boolean isAsCopied() {
            if (!(copy instanceof Object[])) {
                return Objects.deepEquals(copy, array);
            }
            for (int i = 0; i < length; i++) {
                if (!isSame(((Object[]) copy)[i], ((Object[]) array)[i])) {
                    return false;
                }
            }
            return true;
        }
    }

    static final class PerThread extends Saved {
        private final ThreadLocal<Object> local;
        private final Object value;

        @SuppressWarnings("unchecked")
        PerThread(ThreadLocal<?> local) {
            this.local = (ThreadLocal<Object>) local;
            value = current();
        }

        /** If making the first value fails, only a call that asks for it is to blame. */
        private Object current() {
            Guard.Reason before = Guard.reason;
            try {
                return local.get();
            } catch (RuntimeException | Error failure) {
                return null;
            } finally {
                Guard.reason = before;
            }
        }

        @Override
        Object[] parts() {
            return new Object[] {value};
        }

        /** What is held only softly is a buffer that may go at any time. */
        @Override
        boolean restore() {
            Object now = current();
            if (isSame(value, now) || now instanceof Reference) {
                return false;
            }
            local.set(value);
            return true;
        }
    }

    /** A format of the JDK, which uses some of its fields as scratch space. */
    static final class Settings extends Saved {
        private final Format format;
        private final List<Field> fields;
        private final Object copy;

        Settings(Format format, List<Field> fields) {
            this.format = format;
            this.fields = fields;
            copy = format.clone();
        }

        @Override
        boolean restore() {
            if (copy.equals(format)) {
                return false;
            }
            Object spare = ((Format) copy).clone();
            for (Field field : fields) {
                set(field, format, Shape.get(field, spare));
            }
            return true;
        }
    }
}
