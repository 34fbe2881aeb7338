package jglean.search;

import jglean.runtime.Fixtures;

import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.helpers.AttributesImpl;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.geom.Arc2D;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Line2D;
import java.awt.geom.Point2D;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.annotation.Annotation;
import java.lang.annotation.Retention;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.sql.Time;
import java.sql.Timestamp;
import java.text.DecimalFormat;
import java.text.FieldPosition;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.Clock;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.chrono.IsoChronology;
import java.time.chrono.IsoEra;
import java.time.chrono.ThaiBuddhistDate;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.Enumeration;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.ListIterator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import java.util.Scanner;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.stream.XMLEventReader;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;
import javax.xml.stream.events.XMLEvent;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

/**
 * How a person makes the JDK's objects. Its signatures do not say which members are harmless, which
 * values they take, or in which release they came.
 */
final class JdkSamples {
    /** Stands for an empty array among the values of a sample. */
    static final Object NO_ELEMENTS = new Object();

    private static final Object[] NONE = {NO_ELEMENTS};
    private static final Object[] ANY = null;
    private static final Object[] YEARS = {2020, 2021, 2015, 2012, 2000, 1999, 1970};
    private static final Object[] MONTHS = {1, 2, 3, 6, 12};
    private static final Object[] DAYS = {1, 2, 15, 28};
    private static final Object[] HOURS = {0, 1, 12, 23};
    private static final Object[] MINUTES = {0, 30, 59};
    private static final Object[] AMOUNTS = {0L, 1L, 2L, -1L, 60L, 3600L};
    private static final Object[] COUNTS = {0, 1, 2, -1, 12};
    private static final Object[] SIDES = {1, 4, 16};
    private static final Object[] MILLIS = {0L, 1000L, 86_400_000L, 1_600_000_000_000L};
    private static final Object[] ZONES = {"UTC", "Europe/Paris", "America/New_York"};
    private static final Object[] FILES = {"missing.txt", "missing/file.txt"};
    private static final Object[] URLS = {
        "http://example.invalid/a/b?c=d#e",
        "https://user@example.invalid:8443/",
        "file:/missing.txt"
    };

    private static final Object[] XML = {
        "<a/>",
        "<a b=\"c\">d<e/></a>",
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?><!--c--><n:a xmlns:n=\"urn:n\"><?p d?><![CDATA[e]]></n:a>"
    };
    private static final int XML_WORK = 3;

    /** A member of the JDK, found only when its type is wanted. */
    static final class Sample {
        final Class<?> type;

        /** For each input, the literals or samples to choose from. */
        private final Object[][] values;

        private final String owner;
        private final String signature;

        Sample(Class<?> type, String owner, String signature, Object[][] values) {
            this.type = type;
            this.owner = owner;
            this.signature = signature;
            this.values = values;
        }

        Operation fill(Operation bound) {
            bound.samples = values;
            bound.work = owner.startsWith("javax.xml.") ? XML_WORK : 0;
            return bound;
        }

        Member member() {
            try {
                for (Member member : Members.declared(Class.forName(owner))) {
                    if (member instanceof Executable
                            && signature.equals(signatureOf((Executable) member))) {
                        return member;
                    }
                }
            } catch (ClassNotFoundException missing) {
                throw new IllegalStateException(missing);
            }
            throw new IllegalStateException(owner + " has no " + signature);
        }
    }

    static final List<Sample> ALL = new ArrayList<>();

    static {
        add(Object.class, "new()");
        addFrom(List.class, Arrays.class, "asList(Object[])");
        addFrom(List.class, Collections.class, "emptyList()");
        addFrom(Set.class, Collections.class, "singleton(Object)");
        addFrom(Map.class, Collections.class, "singletonMap(Object,Object)");
        addFrom(Enumeration.class, Collections.class, "enumeration(Collection)");
        addFrom(Comparator.class, Collections.class, "reverseOrder()");
        addFrom(Iterator.class, List.class, "iterator()");
        addFrom(ListIterator.class, List.class, "listIterator()");
        addFrom(Stream.class, Collection.class, "stream()");
        for (Class<?> type :
                new Class<?>[] {
                    ArrayList.class,
                    LinkedList.class,
                    HashSet.class,
                    TreeSet.class,
                    ArrayDeque.class
                }) {
            add(type, "new()");
            add(type, "new(Collection)");
        }
        for (Class<?> type :
                new Class<?>[] {
                    HashMap.class,
                    TreeMap.class,
                    LinkedHashMap.class,
                    ConcurrentHashMap.class,
                    Properties.class,
                    BitSet.class,
                    StringBuilder.class,
                    StringBuffer.class,
                    StringWriter.class,
                    ByteArrayOutputStream.class,
                    AtomicInteger.class,
                    AtomicLong.class
                }) {
            add(type, "new()");
        }
        add(AbstractMap.SimpleEntry.class, "new(Object,Object)");
        add(Comparator.class, "naturalOrder()");
        add(Optional.class, "of(Object)");
        add(Optional.class, "empty()");
        add(IntStream.class, "of(int[])");
        add(BitSet.class, "valueOf(long[])");
        add(Random.class, "new(long)", of(0L, 1L, 42L));
        add(UUID.class, "new(long,long)");
        add(
                Locale.class,
                "forLanguageTag(String)",
                of("en", "en-US", "fr-FR", "de-DE-1996", "pl", "tr", "ja"));
        add(Currency.class, "getInstance(String)", of("USD", "EUR", "JPY"));
        add(Pattern.class, "compile(String)", of("a", "[a-z]+", ",", "(\\d+)", ".*"));
        add(StringBuilder.class, "new(String)");
        add(StringBuffer.class, "new(String)");
        add(BigInteger.class, "valueOf(long)");
        add(BigInteger.class, "new(String)", of("12345678901234567890", "-9223372036854775809"));
        add(BigDecimal.class, "valueOf(long)");
        add(BigDecimal.class, "new(String)", of("1.5", "0.10", "-2.25", "123.456", "1E+3"));
        add(MathContext.class, "new(int)", of(1, 2, 5, 10));
        addFrom(byte[].class, String.class, "getBytes(Charset)");
        addFrom(char[].class, String.class, "toCharArray()");
        add(Charset.class, "forName(String)", of("UTF-8", "ISO-8859-1", "UTF-16"));
        add(ByteBuffer.class, "wrap(byte[])");
        add(ByteBuffer.class, "allocate(int)", of(0, 8, 64));
        add(CharBuffer.class, "wrap(CharSequence)");
        add(CharBuffer.class, "allocate(int)", of(0, 8, 64));
        add(StringReader.class, "new(String)");
        add(BufferedReader.class, "new(Reader)");
        add(ByteArrayInputStream.class, "new(byte[])");
        add(DataInputStream.class, "new(InputStream)");
        add(DataOutputStream.class, "new(OutputStream)");
        add(PrintWriter.class, "new(Writer)");
        add(PrintStream.class, "new(OutputStream)");
        add(File.class, "new(String)", FILES);
        addFrom(File.class, Fixtures.class, Fixtures.METHOD + "(String)");
        // No machine has a file inside a file.
        Sample empty = sample(File.class, Fixtures.class, Fixtures.METHOD + "(String)", of(""));
        add(File.class, "new(File,String)", of(empty), of("missing.txt"));
        addFrom(Path.class, File.class, "toPath()");
        add(URI.class, "create(String)", URLS);
        addFrom(URL.class, URI.class, "toURL()");
        add(ParsePosition.class, "new(int)", of(0, 0, 1));
        add(FieldPosition.class, "new(int)", of(0));
        add(SimpleDateFormat.class, "new(String,Locale)", of("yyyy-MM-dd"), ANY);
        add(DecimalFormat.class, "new(String)", of("0", "0.00"));
        add(Date.class, "new(long)", MILLIS);
        add(GregorianCalendar.class, "new(int,int,int)", YEARS, of(0, 1, 11), DAYS);
        add(TimeZone.class, "getTimeZone(String)", ZONES);
        add(LocalDate.class, "of(int,int,int)", YEARS, MONTHS, DAYS);
        add(LocalTime.class, "of(int,int)", HOURS, MINUTES);
        add(LocalDateTime.class, "of(int,int,int,int,int)", YEARS, MONTHS, DAYS, HOURS, MINUTES);
        add(ZonedDateTime.class, "of(LocalDateTime,ZoneId)");
        add(OffsetDateTime.class, "of(LocalDateTime,ZoneOffset)");
        add(OffsetTime.class, "of(LocalTime,ZoneOffset)");
        add(Instant.class, "ofEpochSecond(long)", AMOUNTS);
        add(Year.class, "of(int)", YEARS);
        add(YearMonth.class, "of(int,int)", YEARS, MONTHS);
        add(MonthDay.class, "of(int,int)", MONTHS, DAYS);
        add(ThaiBuddhistDate.class, "of(int,int,int)", YEARS, MONTHS, DAYS);
        add(Duration.class, "ofSeconds(long)", AMOUNTS);
        add(Duration.class, "ofMillis(long)", AMOUNTS);
        add(Period.class, "of(int,int,int)", COUNTS, COUNTS, COUNTS);
        add(Period.class, "ofDays(int)", COUNTS);
        add(ZoneId.class, "of(String)", ZONES);
        add(ZoneOffset.class, "ofHours(int)", COUNTS);
        add(Clock.class, "fixed(Instant,ZoneId)");
        add(DateTimeFormatter.class, "ofPattern(String)", of("yyyy-MM-dd", "yyyy", "HH:mm"));
        for (Class<?> type :
                new Class<?>[] {
                    RuntimeException.class, IllegalArgumentException.class, IOException.class
                }) {
            add(type, "new(String)");
        }
        add(RuntimeException.class, "new(String,Throwable)");
        add(Point2D.Double.class, "new(double,double)");
        add(Line2D.Double.class, "new(double,double,double,double)");
        add(Rectangle2D.Double.class, "new(double,double,double,double)");
        add(Ellipse2D.Double.class, "new(double,double,double,double)");
        add(
                Arc2D.Double.class,
                "new(Rectangle2D,double,double,int)",
                ANY,
                ANY,
                ANY,
                of(Arc2D.OPEN, Arc2D.PIE));
        add(Color.class, "new(int)");
        add(BasicStroke.class, "new(float)", of(1f, 2f));
        add(BufferedImage.class, "new(int,int,int)", SIDES, SIDES, of(BufferedImage.TYPE_INT_RGB));
        addFrom(Graphics2D.class, BufferedImage.class, "createGraphics()");
        add(Font.class, "new(String,int,int)", of(Font.DIALOG), of(Font.PLAIN, Font.BOLD), SIDES);
        add(Rectangle.class, "new(int,int,int,int)");
        add(Timestamp.class, "new(long)", MILLIS);
        add(java.sql.Date.class, "new(long)", MILLIS);
        add(Time.class, "new(long)", MILLIS);
        add(CompletableFuture.class, "completedFuture(Object)");
        addFrom(Matcher.class, Pattern.class, "matcher(CharSequence)");
        add(Scanner.class, "new(String)");
        add(MessageDigest.class, "getInstance(String)", of("MD5", "SHA-256"));
        add(InetAddress.class, "getLoopbackAddress()");
        add(InetSocketAddress.class, "createUnresolved(String,int)", of("example.invalid"), of(80));
        addFrom(CharsetDecoder.class, Charset.class, "newDecoder()");
        addFrom(CharsetEncoder.class, Charset.class, "newEncoder()");
        addFrom(ReadableByteChannel.class, Channels.class, "newChannel(InputStream)");
        addFrom(WritableByteChannel.class, Channels.class, "newChannel(OutputStream)");
        add(IntBuffer.class, "wrap(int[])");
        add(LongBuffer.class, "wrap(long[])");
        add(DoubleBuffer.class, "wrap(double[])");
        addReflection();
        addXml();
    }

    private static void addReflection() {
        Object[] classes = {String.class, Date.class, ArrayList.class};
        Object[] list = {ArrayList.class};
        Object[] boxes = {Integer.class, Double.class};
        Object[] plain = {String.class, Object.class};
        Object[] generic = {ArrayList.class, Properties.class, TimeUnit.class};
        Object[] annotated = {Deprecated.class, Override.class, SuppressWarnings.class};
        Object[] annotations = {Retention.class, java.lang.annotation.Target.class};
        String method = "getMethod(String,Class[])";
        addFrom(
                Method.class,
                Class.class,
                method,
                classes,
                of("toString", "hashCode", "notify"),
                NONE);
        addFrom(Method.class, Class.class, method, list, of("isEmpty", "iterator", "clear"), NONE);
        addFrom(Field.class, Class.class, "getField(String)", of(Point.class), of("x", "y"));
        addFrom(Field.class, Class.class, "getField(String)", boxes, of("MAX_VALUE", "TYPE"));
        addFrom(Constructor.class, Class.class, "getConstructor(Class[])", plain, NONE);
        addFrom(Type.class, Class.class, "getGenericSuperclass()", generic);
        addFrom(Annotation.class, Class.class, "getAnnotation(Class)", annotated, annotations);
    }

    private static void addXml() {
        Object[] text = {sample(StringReader.class, StringReader.class, "new(String)", XML)};
        add(InputSource.class, "new(Reader)", text);
        add(StreamSource.class, "new(Reader)", text);
        add(StreamResult.class, "new(Writer)");
        add(XMLInputFactory.class, "newFactory()");
        add(XMLOutputFactory.class, "newFactory()");
        addFrom(
                XMLStreamReader.class,
                XMLInputFactory.class,
                "createXMLStreamReader(Reader)",
                ANY,
                text);
        addFrom(
                XMLEventReader.class,
                XMLInputFactory.class,
                "createXMLEventReader(Reader)",
                ANY,
                text);
        addFrom(XMLEvent.class, XMLEventReader.class, "nextEvent()");
        addFrom(XMLStreamWriter.class, XMLOutputFactory.class, "createXMLStreamWriter(Writer)");
        add(DocumentBuilderFactory.class, "newInstance()");
        addFrom(DocumentBuilder.class, DocumentBuilderFactory.class, "newDocumentBuilder()");
        addFrom(Document.class, DocumentBuilder.class, "parse(InputSource)");
        addFrom(Element.class, Document.class, "getDocumentElement()");
        addFrom(NodeList.class, org.w3c.dom.Node.class, "getChildNodes()");
        add(AttributesImpl.class, "new()");
    }

    /** Classes whose constants stand for interfaces or for other classes. */
    static final Class<?>[] CONSTANTS = {
        ChronoField.class,
        ChronoUnit.class,
        IsoFields.class,
        DayOfWeek.class,
        Month.class,
        IsoChronology.class,
        IsoEra.class,
        ZoneOffset.class,
        StandardCharsets.class
    };

    private JdkSamples() {}

    /** The values to choose from for one input. */
    private static Object[] of(Object... values) {
        return values;
    }

    private static void add(Class<?> type, String signature, Object[]... values) {
        addFrom(type, type, signature, values);
    }

    private static void addFrom(
            Class<?> type, Class<?> owner, String signature, Object[]... values) {
        ALL.add(sample(type, owner, signature, values));
    }

    private static Sample sample(
            Class<?> type, Class<?> owner, String signature, Object[]... values) {
        return new Sample(type, owner.getName(), signature, values.length == 0 ? null : values);
    }

    private static String signatureOf(Executable executable) {
        StringJoiner text =
                new StringJoiner(
                        ",",
                        (executable instanceof Method ? executable.getName() : "new") + "(",
                        ")");
        for (Class<?> parameter : executable.getParameterTypes()) {
            text.add(parameter.getSimpleName());
        }
        return text.toString();
    }
}
