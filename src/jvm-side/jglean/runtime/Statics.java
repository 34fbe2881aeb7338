package jglean.runtime;

import jglean.runtime.Guard.Reason;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Watches the static state that a case comes near. What a call changes there is put back, so that
 * every case starts from what the static initializers left.
 */
public final class Statics {
    /** A static field. */
    private static final class Variable {
        final Field field;
        final Owner owner;

        Variable(Field field) {
            this.field = field;
            owner = owner(field.getDeclaringClass());
        }
    }

    /** A class with static fields. */
    private static final class Owner {
        final Class<?> type;
        final Asker asker;

        /** May be null. */
        final ThreadContext context;

        /** The fields that only save work. statics.rs tells them by their code. */
        List<String> memos;

        /** Whether all that its fields reach is watched. A library's is mostly caches. */
        boolean isDeep;

        boolean isWatched;

        Owner(Class<?> type) {
            this.type = type;
            asker = Asker.of(type.getName());
            context = ThreadContext.of(type);
            isDeep = asker == Asker.PROJECT;
        }
    }

    /** The work of comparing, in objects. */
    public static long compared;

    /** What is known by name of the classes of one loader. */
    private static final class Names {
        /** Why the initializer of each broken class was stopped. */
        final Map<String, Reason> broken = new HashMap<>();

        final Map<String, Variable> variables = new HashMap<>();
    }

    /** The fields that an initializer has filled from the world outside. */
    private static final Map<Field, Reason> BARRED = new HashMap<>();

    private static final Map<ClassLoader, Names> NAMES = new HashMap<>();
    private static final Map<Class<?>, Owner> OWNERS = new HashMap<>();
    private static final List<Owner> WATCHED = new ArrayList<>();

    /** Their constants can be had without reading a field. */
    private static final List<Owner> ENUMS = new ArrayList<>();

    /** The objects that this case got from a memo. */
    private static final Set<Object> SHARED = Collections.newSetFromMap(new IdentityHashMap<>());

    private static ClassLoader loader;
    private static Names names = new Names();
    private static Snapshot snapshot = new Snapshot();

    private Statics() {}

    /** From now on, names mean the classes of this loader. */
    public static void use(ClassLoader active) {
        loader = active;
        names = NAMES.computeIfAbsent(active, key -> new Names());
    }

    public static void forgetAll() {
        for (Map<?, ?> known : Arrays.asList(NAMES, BARRED, OWNERS)) {
            known.clear();
        }
        WATCHED.clear();
        ENUMS.clear();
        SHARED.clear();
        snapshot = new Snapshot();
    }

    /** Starts a case, which holds no object of an earlier one. */
    public static void beginCase() {
        for (Owner owner : WATCHED) {
            owner.isWatched = false;
        }
        WATCHED.clear();
        if (!SHARED.isEmpty()) {
            SHARED.clear();
        }
        snapshot.watchNothing();
        for (int i = 0; i < ENUMS.size(); i++) {
            watch(ENUMS.get(i));
        }
    }

    /** Returns whether there was anything to put back. */
    public static boolean restore() {
        boolean hadChanged = restoreFields();
        for (int i = 0; i < WATCHED.size(); i++) {
            ThreadContext context = WATCHED.get(i).context;
            hadChanged |= context != null && context.clear();
        }
        return hadChanged;
    }

    private static boolean restoreFields() {
        compared += snapshot.watched();
        return snapshot.restore();
    }

    /** Why the class that a {@code NoClassDefFoundError} names cannot be used. May be null. */
    public static Reason whyBroken(Throwable thrown) {
        String message = thrown instanceof NoClassDefFoundError ? thrown.getMessage() : null;
        return message == null
                ? null
                : names.broken.get(message.substring(message.lastIndexOf(' ') + 1));
    }

    static void initialized(String className, Reason stopped) {
        if (stopped != null) {
            names.broken.put(className, stopped);
        } else if (Asker.of(className) == Asker.PROJECT && isEnum(className)) {
            ENUMS.add(owner(find(className, false)));
        }
    }

    private static boolean isEnum(String className) {
        Class<?> type = find(className, false);
        return type != null && type.isEnum();
    }

    /** A field that was only read is barred if something could have been put into its object. */
    static void bar(String qualified, boolean wasWritten, Reason why) {
        Field field = field(qualified);
        // An enum's constants can be had without reading a field.
        boolean isConstant = field != null && wasWritten && field.isEnumConstant();
        if (isConstant && owner(field.getDeclaringClass()).asker == Asker.PROJECT) {
            Guard.stop(why);
        }
        if (field != null && (wasWritten || Shape.mayHoldState(field.getType()))) {
            BARRED.put(field, why);
        }
    }

    public static boolean isBarred(Field field) {
        return BARRED.containsKey(field);
    }

    /** What the call has changed so far must not be taken as given. */
    static void rejectChanges() {
        if (restoreFields()) {
            Guard.reject(Reason.GLOBAL);
        }
    }

    /** An initializer may change any static state, as when a class registers itself. */
    static void takeAsGiven() {
        List<Owner> owners = new ArrayList<>(WATCHED);
        List<Object> shared = new ArrayList<>(SHARED);
        snapshot = new Snapshot();
        beginCase();
        owners.forEach(Statics::watch);
        shared.forEach(Statics::share);
    }

    private static void watch(Owner owner) {
        if (owner.isWatched || owner.asker == Asker.JDK || owner.asker == Asker.TOOL) {
            return;
        }
        owner.isWatched = true;
        WATCHED.add(owner);
        // A logging framework fills caches with each message. Its settings have guards instead.
        if (owner.asker == Asker.LOGGING || ThreadContext.isKeptBy(owner.type)) {
            return;
        }
        if (owner.memos == null) {
            owner.memos = Arrays.asList(Pipe.askText("memos", owner.type.getName()).split("\n"));
        }
        snapshot.watchStatics(owner.type, owner.memos, owner.isDeep);
    }

    private static Owner owner(Class<?> type) {
        return OWNERS.computeIfAbsent(type, Owner::new);
    }

    /** Null for a class that is missing. */
    private static Class<?> find(String name, boolean initializes) {
        try {
            return Class.forName(name, initializes, loader);
        } catch (ClassNotFoundException missing) {
            return null;
        }
    }

    /** Null if the field is the JDK's, or reflection cannot show it. */
    private static Field field(String qualified) {
        int dot = qualified.lastIndexOf('.');
        Field field =
                Shape.field(find(qualified.substring(0, dot), false), qualified.substring(dot + 1));
        return field == null || Shape.isOfJdk(field.getDeclaringClass()) ? null : field;
    }

    /** Initializes the field's class, as using the field would. May give null. */
    private static Variable variable(String qualified) {
        Variable known = names.variables.get(qualified);
        if (known == null && !names.variables.containsKey(qualified)) {
            Field field = field(qualified);
            if (field != null) {
                find(field.getDeclaringClass().getName(), true);
                known = new Variable(field);
            }
            names.variables.put(qualified, known);
        }
        return known;
    }

    /** Precedes a test's own use of a constant. */
    public static void read(Field field) {
        read(field.getDeclaringClass().getName() + "." + field.getName(), false);
    }

    // The rest are probes. A field is named with its class.

    public static void read(String field, boolean isByLibrary) {
        Variable variable = Guard.isWatching() ? variable(field) : null;
        if (variable == null) {
            return;
        }
        Reason barred = BARRED.isEmpty() ? null : BARRED.get(variable.field);
        // A library mostly asks about the machine to choose between ways that give the same result.
        boolean isChoice = isByLibrary && barred == Reason.MACHINE;
        if (barred != null && (!isChoice || Initializer.isOf(variable.owner.type))) {
            Guard.avoid(barred, variable.owner.asker);
        }
        if (Guard.initializers == 0) {
            watch(variable.owner);
        }
    }

    public static void write(String field) {
        if (!Guard.isWatching() || Guard.initializers > 0) {
            return;
        }
        Variable variable = variable(field);
        if (variable == null) {
            Guard.stop(Reason.GLOBAL);
        }
        watch(variable.owner);
    }

    /** Precedes the project's call of a static method that takes something and returns nothing. */
    public static void hand(String className) {
        if (!Guard.isWatching() || Guard.initializers > 0) {
            return;
        }
        Class<?> type = find(className, true);
        if (type == null || owner(type).asker != Asker.LIBRARY) {
            return;
        }
        if (!owner(type).isDeep) {
            rejectChanges();
            owner(type).isDeep = true;
            takeAsGiven();
        }
        watch(owner(type));
    }

    /** A memo may grow, but the objects that it hands out must stay as they are. */
    public static void share(Object value) {
        if (value != null && Guard.isWatching() && Guard.initializers == 0 && SHARED.add(value)) {
            snapshot.watch(value);
        }
    }

    /** A memo that overwrites an entry is none. */
    public static void replace(Object earlier) {
        if (earlier != null && Guard.isWatching() && Guard.initializers == 0) {
            Guard.reject(Reason.GLOBAL);
        }
    }
}
