package worldly;

import java.text.SimpleDateFormat;
import java.util.ArrayDeque;
import java.util.Date;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

public final class Shared {
    private static final Map<String, Integer> RATES = new HashMap<>();
    private static final Map<Integer, Long> SQUARES = new ConcurrentHashMap<>();
    private static final Map<String, Integer> IDS = new HashMap<>();
    private static final Map<String, Integer> HITS = new HashMap<>();
    private static final int[][] GRID = new int[2][2];
    private static final AtomicInteger TICKETS = new AtomicInteger();
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static final Deque<String> STACK = new ArrayDeque<>();
    private static final SimpleDateFormat YEAR = new SimpleDateFormat("yyyy", Locale.ROOT);
    private static final Map<String, AtomicInteger> TRIES = new HashMap<>();
    private static final Map<String, String> GREETED = new HashMap<>();
    private static final ExecutorService POOL = Executors.newFixedThreadPool(1);
    private static final Semaphore SEATS = new Semaphore(1_000_000);
    private static Counter counter;
    private static boolean isOpen;

    static {
        RATES.put("a", 7);
        YEAR.setTimeZone(TimeZone.getTimeZone("UTC"));
    }

    private Shared() {}

    private static final class Counter {
        int count;
    }

    private enum Level {
        LOW;

        int uses;
    }

    private static Counter counter() {
        if (counter == null) {
            counter = new Counter();
        }
        return counter;
    }

    public static int unsafeTune(int rate) {
        RATES.put("a", rate | 8);
        return rate;
    }

    public static int unsafeMark() {
        GRID[1][1] = 1;
        return 1;
    }

    public static boolean unsafeTicket() {
        return TICKETS.incrementAndGet() > 0;
    }

    public static boolean unsafeEnter() {
        TENANT.set("a");
        return true;
    }

    public static boolean unsafeCount() {
        return ++counter().count > 0;
    }

    public static boolean unsafeUse() {
        return ++Level.valueOf("LOW").uses > 0;
    }

    public static boolean unsafeOpen() {
        isOpen = true;
        return isOpen;
    }

    public static boolean unsafeId(String name) {
        return IDS.computeIfAbsent(name, key -> IDS.size()) >= 0;
    }

    public static boolean unsafeHit(String name) {
        HITS.put(name, HITS.getOrDefault(name, 0) + 1);
        return true;
    }

    public static boolean unsafeZone() {
        YEAR.setTimeZone(TimeZone.getTimeZone("Asia/Tokyo"));
        return true;
    }

    public static boolean unsafeProperty() {
        System.setProperty("worldly.mode", "on");
        return true;
    }

    public static boolean unsafePush() {
        return STACK.add("a");
    }

    public static boolean unsafeTry(String user) {
        return TRIES.computeIfAbsent(user, key -> new AtomicInteger()).incrementAndGet() > 0;
    }

    public static String unsafeGreet(String user) {
        return GREETED.putIfAbsent(user, user) == null ? "hello" : "again";
    }

    public static boolean unsafeShutDown() {
        POOL.shutdown();
        return true;
    }

    public static boolean unsafeSeat() {
        return SEATS.tryAcquire();
    }

    public static int safeRate() {
        return RATES.get("a") + RATES.keySet().size() + counter().count;
    }

    public static long safeSquare(int side) {
        return SQUARES.computeIfAbsent(side, it -> (long) it * it);
    }

    public static String safeYear() {
        return YEAR.format(new Date(0));
    }
}
