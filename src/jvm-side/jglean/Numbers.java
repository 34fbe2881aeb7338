package jglean;

import java.lang.ref.WeakReference;

/** A map from objects, by identity, to their numbers. It keeps no object from being collected. */
final class Numbers {
    private static final class Entry extends WeakReference<Object> {
        final int hash;
        final int number;
        Entry next;

        Entry(Object object, int number) {
            super(object);
            hash = System.identityHashCode(object);
            this.number = number;
        }
    }

    private Entry[] buckets = new Entry[1 << 12];
    private int size;

    /** Returns 0 for an object that has none. */
    int get(Object object) {
        int hash = System.identityHashCode(object);
        for (Entry entry = buckets[hash & buckets.length - 1]; entry != null; entry = entry.next) {
            if (entry.hash == hash && entry.get() == object) {
                return entry.number;
            }
        }
        return 0;
    }

    void put(Object object, int number) {
        if (size >= buckets.length) {
            rebuild();
        }
        link(new Entry(object, number), buckets);
        size++;
    }

    /** Drops the entries of collected objects, and leaves room for as many again as remain. */
    private void rebuild() {
        int alive = 0;
        for (Entry first : buckets) {
            for (Entry entry = first; entry != null; entry = entry.next) {
                alive += entry.get() == null ? 0 : 1;
            }
        }
        Entry[] rebuilt =
                new Entry[alive > buckets.length / 2 ? buckets.length * 2 : buckets.length];
        size = 0;
        for (Entry first : buckets) {
            for (Entry entry = first, next; entry != null; entry = next) {
                next = entry.next;
                if (entry.get() != null) {
                    link(entry, rebuilt);
                    size++;
                }
            }
        }
        buckets = rebuilt;
    }

    private static void link(Entry entry, Entry[] table) {
        int index = entry.hash & table.length - 1;
        entry.next = table[index];
        table[index] = entry;
    }
}
