package jglean.runtime;

import java.lang.reflect.Field;
import java.text.Format;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The objects behind static fields, each as it was when it was first seen. */
final class Snapshot {
    private final Map<Object, Saved> byObject = new IdentityHashMap<>();

    /** For each class or shared object, all that it reaches and that can change. */
    private final Map<Object, List<Saved>> byRoot = new IdentityHashMap<>();

    private final List<List<Saved>> watched = new ArrayList<>();

    void watchNothing() {
        watched.clear();
    }

    /** How many objects {@link #restore} looks at. */
    int watched() {
        int count = 0;
        for (List<Saved> each : watched) {
            count += each.size();
        }
        return count;
    }

    /** Unless it is deep, only the fields themselves and their thread-locals count. */
    void watchStatics(Class<?> type, List<String> memos, boolean isDeep) {
        List<Saved> known = byRoot.get(type);
        if (known == null) {
            List<Field> fields = Shape.declared(type, true);
            fields.removeIf(it -> memos.contains(it.getName()));
            Saved statics = new Saved.Fields(null, fields, !isDeep);
            known = isDeep ? reach(statics) : withThreadLocals(statics);
            byRoot.put(type, known);
        }
        add(known);
    }

    void watch(Object root) {
        List<Saved> known = byRoot.get(root);
        if (known == null && Shape.of(root.getClass()).hasState) {
            known = reach(saved(root, false));
            byRoot.put(root, known);
        }
        add(known);
    }

    private void add(List<Saved> reached) {
        if (reached != null && !reached.isEmpty()) {
            watched.add(reached);
        }
    }

    /** Returns whether anything had changed. */
    boolean restore() {
        boolean hadChanged = false;
        // Reading a thread-local may run project code, and so add to the list.
        for (int i = 0; i < watched.size(); i++) {
            for (Saved each : watched.get(i)) {
                hadChanged |= each.restore();
            }
        }
        return hadChanged;
    }

    private List<Saved> withThreadLocals(Saved statics) {
        List<Saved> found = new ArrayList<>();
        if (statics.canChange()) {
            found.add(statics);
        }
        for (Object value : statics.parts()) {
            if (value instanceof ThreadLocal) {
                found.add(saved(value, false));
            }
        }
        return found;
    }

    private List<Saved> reach(Saved root) {
        List<Saved> found = new ArrayList<>();
        Set<Saved> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Saved> open = new ArrayDeque<>(Collections.singleton(root));
        for (Saved next; (next = open.poll()) != null; ) {
            if (next.canChange()) {
                found.add(next);
            }
            for (Object part : next.isTool ? new Object[0] : next.parts()) {
                if (part != null && Shape.of(part.getClass()).hasState) {
                    Saved saved = saved(part, next.isInLibrary);
                    if (seen.add(saved)) {
                        open.add(saved);
                    }
                }
            }
        }
        return found;
    }

    /** The nodes inside a library's collection are data too, though they do not look it. */
    private Saved saved(Object object, boolean isInLibrary) {
        Saved known = byObject.get(object);
        if (known != null) {
            return known;
        }
        Class<?> type = object.getClass();
        Shape shape = Shape.of(type);
        if (type.isArray()) {
            known = new Saved.Elements(object);
        } else if (object instanceof ThreadLocal) {
            known = new Saved.PerThread((ThreadLocal<?>) object);
        } else if (object instanceof Format && Shape.isOfJdk(type)) {
            known = new Saved.Settings((Format) object, shape.fields);
        } else {
            known = new Saved.Fields(object, shape.fields, shape.isTool && !isInLibrary);
        }
        boolean isPlumbing = type.isArray() || Shape.isOfJdk(type);
        known.isInLibrary = isPlumbing ? isInLibrary : Asker.of(type.getName()) == Asker.LIBRARY;
        byObject.put(object, known);
        return known;
    }
}
