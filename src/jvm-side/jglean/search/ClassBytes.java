package jglean.search;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes the class file of a {@link Subclass}. Its code has no jumps, so it needs no frames. */
final class ClassBytes {
    static final String HANDLER = "$handler";
    static final String METHODS = "$methods";

    private static final int MAGIC = 0xCAFEBABE;
    private static final int JAVA_8 = 52;
    private static final int SYNTHETIC = 0x1000;

    private static final int UTF8 = 1;
    private static final int CLASS = 7;
    private static final int FIELD = 9;
    private static final int METHOD = 10;
    private static final int INTERFACE_METHOD = 11;
    private static final int NAME_AND_TYPE = 12;

    private static final int SIPUSH = 17;
    private static final int ILOAD = 21;
    private static final int AALOAD = 50;
    private static final int AASTORE = 83;
    private static final int DUP = 89;
    private static final int IRETURN = 172;
    private static final int GETSTATIC = 178;
    private static final int GETFIELD = 180;
    private static final int PUTFIELD = 181;
    private static final int INVOKEVIRTUAL = 182;
    private static final int INVOKESPECIAL = 183;
    private static final int INVOKESTATIC = 184;
    private static final int INVOKEINTERFACE = 185;
    private static final int ANEWARRAY = 189;
    private static final int CHECKCAST = 192;

    private final Section pool = new Section();
    private final Map<String, Integer> constants = new HashMap<>();
    private final Section body = new Section();
    private final String name;
    private Section code;

    private static final class Section extends DataOutputStream {
        Section() {
            super(new ByteArrayOutputStream());
        }

        void shorts(int... values) throws IOException {
            for (int value : values) {
                writeShort(value);
            }
        }

        byte[] bytes() {
            return ((ByteArrayOutputStream) out).toByteArray();
        }
    }

    private ClassBytes(String name) {
        this.name = name;
    }

    /** Its one constructor takes a handler, and then what `parents` does. Null gives it none. */
    static byte[] of(String name, Class<?> type, Constructor<?> parents, List<Method> methods)
            throws IOException {
        ClassBytes file = new ClassBytes(name);
        file.addHead(type);
        file.body.shorts(methods.size() + (parents == null ? 0 : 1));
        if (parents != null) {
            file.addConstructor(parents);
        }
        for (int i = 0; i < methods.size(); i++) {
            file.addMethod(methods.get(i), i);
        }
        file.body.shorts(0);
        Section whole = new Section();
        whole.writeInt(MAGIC);
        whole.shorts(0, JAVA_8, file.constants.size() + 1);
        whole.write(file.pool.bytes());
        whole.write(file.body.bytes());
        return whole.bytes();
    }

    static String descriptor(Method method) {
        return descriptor(method.getReturnType(), method.getParameterTypes());
    }

    private static String descriptor(Class<?> result, Class<?>... parameters) {
        return MethodType.methodType(result, parameters).toMethodDescriptorString();
    }

    private static String fieldDescriptor(Class<?> type) {
        return descriptor(type).substring("()".length());
    }

    private void addHead(Class<?> type) throws IOException {
        body.shorts(Modifier.PUBLIC, type(name));
        if (type.isInterface()) {
            body.shorts(type(Object.class.getName()), 1, type(type.getName()));
        } else {
            body.shorts(type(type.getName()), 0);
        }
        int flags = Modifier.PUBLIC | Modifier.TRANSIENT | SYNTHETIC;
        body.shorts(2, flags, utf8(HANDLER), utf8(fieldDescriptor(InvocationHandler.class)), 0);
        body.shorts(
                flags | Modifier.STATIC, utf8(METHODS), utf8(fieldDescriptor(Method[].class)), 0);
    }

    /** The handler is set first, since the parent's constructor may call an abstract method. */
    private void addConstructor(Constructor<?> parents) throws IOException {
        code = new Section();
        load(Object.class, 0);
        load(Object.class, 1);
        emit(PUTFIELD, member(FIELD, name, HANDLER, fieldDescriptor(InvocationHandler.class)));
        load(Object.class, 0);
        int slot = 2;
        for (Class<?> parameter : parents.getParameterTypes()) {
            slot = load(parameter, slot);
        }
        MethodType own = MethodType.methodType(void.class, parents.getParameterTypes());
        String owner = parents.getDeclaringClass().getName();
        emit(INVOKESPECIAL, member(METHOD, owner, "<init>", own.toMethodDescriptorString()));
        code.write(IRETURN + sort(void.class));
        finish(
                "<init>",
                own.insertParameterTypes(0, InvocationHandler.class).toMethodDescriptorString(),
                slot);
    }

    /** `return handler.invoke(this, methods[number], new Object[] {...});` */
    private void addMethod(Method method, int number) throws IOException {
        code = new Section();
        load(Object.class, 0);
        emit(GETFIELD, member(FIELD, name, HANDLER, fieldDescriptor(InvocationHandler.class)));
        load(Object.class, 0);
        emit(GETSTATIC, member(FIELD, name, METHODS, fieldDescriptor(Method[].class)));
        emit(SIPUSH, number);
        code.write(AALOAD);
        Class<?>[] parameters = method.getParameterTypes();
        emit(SIPUSH, parameters.length);
        emit(ANEWARRAY, type(Object.class.getName()));
        int slot = 1;
        for (int i = 0; i < parameters.length; i++) {
            code.write(DUP);
            emit(SIPUSH, i);
            slot = load(parameters[i], slot);
            if (parameters[i].isPrimitive()) {
                Class<?> box = JavaType.box(parameters[i]);
                emit(
                        INVOKESTATIC,
                        member(METHOD, box.getName(), "valueOf", descriptor(box, parameters[i])));
            }
            code.write(AASTORE);
        }
        String invoke = descriptor(Object.class, Object.class, Method.class, Object[].class);
        emit(
                INVOKEINTERFACE,
                member(INTERFACE_METHOD, InvocationHandler.class.getName(), "invoke", invoke));
        // The number of its operands, and a zero.
        code.write(new byte[] {4, 0});
        Class<?> result = method.getReturnType();
        if (result != void.class) {
            String box = JavaType.box(result).getName();
            emit(CHECKCAST, type(box));
            if (result.isPrimitive()) {
                emit(
                        INVOKEVIRTUAL,
                        member(METHOD, box, result.getName() + "Value", descriptor(result)));
            }
        }
        code.write(IRETURN + sort(result));
        finish(method.getName(), descriptor(method), slot);
    }

    private void finish(String method, String descriptor, int slots) throws IOException {
        body.shorts(Modifier.PUBLIC, utf8(method), utf8(descriptor), 1, utf8("Code"));
        // Beside the code there are two sizes, its length, and two empty tables.
        body.writeInt(code.size() + 12);
        body.shorts(slots + 8, slots);
        body.writeInt(code.size());
        body.write(code.bytes());
        body.shorts(0, 0);
    }

    /** How far the opcode for a type lies from that for `int`. */
    private static int sort(Class<?> type) {
        return Math.max(
                0, "IJFDLV".indexOf(type.isArray() ? 'L' : fieldDescriptor(type).charAt(0)));
    }

    /** Gives the next slot. */
    private int load(Class<?> type, int slot) throws IOException {
        code.write(ILOAD + sort(type));
        code.write(slot);
        return slot + (type == long.class || type == double.class ? 2 : 1);
    }

    private void emit(int opcode, int operand) throws IOException {
        code.write(opcode);
        code.shorts(operand);
    }

    private int utf8(String text) throws IOException {
        if (constants.putIfAbsent("\"" + text, constants.size() + 1) == null) {
            pool.write(UTF8);
            pool.writeUTF(text);
        }
        return constants.get("\"" + text);
    }

    private int type(String dotted) throws IOException {
        return constant(CLASS, utf8(dotted.replace('.', '/')));
    }

    private int member(int tag, String owner, String member, String descriptor) throws IOException {
        return constant(tag, type(owner), constant(NAME_AND_TYPE, utf8(member), utf8(descriptor)));
    }

    private int constant(int tag, int... parts) throws IOException {
        String key = tag + Arrays.toString(parts);
        if (constants.putIfAbsent(key, constants.size() + 1) == null) {
            pool.write(tag);
            pool.shorts(parts);
        }
        return constants.get(key);
    }
}
