package jglean.search;

import jglean.runtime.Guard;
import jglean.runtime.Pipe;

import java.lang.reflect.Member;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What stopped the search, for the report and so that it does not run into the same wall again. */
final class Obstacles {
    /**
     * A call that runs too long or takes too much memory counts as this many that a guard stops at
     * once.
     */
    private static final int COSTLY_STOP = 15;

    private static final int MAX_STOPS = 30 * COSTLY_STOP;

    private static final class Record {
        final Operation operation;
        final Set<Guard.Reason> reasons = EnumSet.noneOf(Guard.Reason.class);
        int stops;
        int hangs;
        int completed;

        /** Whether even small values made it run too long. */
        boolean isEndless;

        Record(Operation operation) {
            this.operation = operation;
        }
    }

    private final Map<Member, Record> records = new LinkedHashMap<>();
    private final Set<String> missing = new TreeSet<>();
    private boolean hasHung;

    private Record of(Operation operation) {
        Record record = records.get(operation.member);
        if (record == null) {
            record = new Record(operation);
            records.put(operation.member, record);
        }
        return record;
    }

    static boolean isCostly(Guard.Reason stop) {
        return stop == Guard.Reason.STEPS
                || stop == Guard.Reason.MEMORY
                || stop == Guard.Reason.HANG;
    }

    void note(Node root, Runner.Outcome outcome) {
        Record last = of(root.operation);
        last.completed += outcome.isUsable ? 1 : 0;
        if (outcome.stopped != null) {
            boolean isInInput = outcome.failed != null && outcome.failed.operation.member != null;
            Record record = isInInput ? of(outcome.failed.operation) : last;
            record.reasons.add(outcome.stopped);
            record.stops += isCostly(outcome.stopped) ? COSTLY_STOP : 1;
            record.hangs += outcome.stopped == Guard.Reason.HANG ? 1 : 0;
            record.isEndless |=
                    outcome.stopped == Guard.Reason.STEPS
                            && isSmall(isInInput ? outcome.failed : root);
            hasHung |= record.hangs > 0;
        } else if (outcome.thrown instanceof NoClassDefFoundError
                && outcome.thrown.getCause() instanceof ClassNotFoundException) {
            missing.add(outcome.thrown.getCause().getMessage());
        }
    }

    /** A method that hung gets only small values from then on, and none after a second time. */
    boolean bars(Node root) {
        Record record = records.get(root.operation.member);
        if (record != null && record.stops > MAX_STOPS + 2 * COSTLY_STOP * record.completed) {
            return true;
        }
        if (hasHung) {
            for (Node.Slot slot : root.slots()) {
                Record used = records.get(slot.node.operation.member);
                if (used != null && (used.hangs > 1 || used.hangs == 1 && !isSmall(slot.node))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean isSmall(Node call) {
        for (Node.Slot slot : call.slots()) {
            Object value = slot.node.value;
            if (value instanceof Number && !(Math.abs(((Number) value).doubleValue()) <= 100)
                    || value instanceof String && ((String) value).length() > 8) {
                return false;
            }
        }
        return true;
    }

    void report(Catalog catalog) {
        Set<String> unbuilt = new TreeSet<>();
        for (Record record : records.values()) {
            Operation operation = record.operation;
            Class<?> owner = operation.member.getDeclaringClass();
            for (Guard.Reason reason : record.reasons) {
                Pipe.tell("stopped", reason.ordinal(), owner.getName(), operation.signature());
            }
            // No bound on its numbers would keep Randoop out of such a loop.
            if (record.isEndless && !catalog.target.writesTests()) {
                Pipe.tell(
                        "stopped",
                        Guard.Reason.HANG.ordinal(),
                        owner.getName(),
                        operation.signature());
            }
            for (JavaType input : catalog.target.owns(owner) ? operation.inputs : new JavaType[0]) {
                boolean isObject =
                        !input.isLiteral()
                                && !input.raw.isArray()
                                && input.raw != Class.class
                                && !Catalog.isVague(input);
                if (isObject
                        && !Members.isInner(input.raw)
                        && catalog.makers(input).isEmpty()
                        && catalog.makers(input).mock == null) {
                    unbuilt.add(input.raw.getName());
                }
            }
        }
        for (String type : unbuilt) {
            Pipe.tell("unbuilt", type);
        }
        for (String type : missing) {
            Pipe.tell("missing", type);
        }
    }
}
