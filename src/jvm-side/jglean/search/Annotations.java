package jglean.search;

import jglean.runtime.Pipe;

import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Asks the class files for annotations. It goes by simple names, as each container has its own. */
final class Annotations {
    /** The rows of `annotation_rows` in subject.rs. */
    private static final Map<Class<?>, String[]> ROWS = new HashMap<>();

    private Annotations() {}

    static boolean has(Class<?> type, Pattern names) {
        return has(type, "", names);
    }

    static boolean has(Member member, Pattern names) {
        String key = member.getName();
        if (member instanceof Method) {
            key += ClassBytes.descriptor((Method) member);
        } else if (member instanceof Constructor) {
            key =
                    "<init>"
                            + MethodType.methodType(
                                            void.class,
                                            ((Constructor<?>) member).getParameterTypes())
                                    .toMethodDescriptorString();
        }
        return has(member.getDeclaringClass(), key, names);
    }

    private static boolean has(Class<?> owner, String member, Pattern names) {
        if (!Loader.isProject(owner)) {
            return false;
        }
        for (String row :
                ROWS.computeIfAbsent(
                        owner, it -> Pipe.askText("annotations", it.getName()).split("\n"))) {
            if (row.startsWith(member + "\t")
                    && names.matcher(row.substring(member.length() + 1)).matches()) {
                return true;
            }
        }
        return false;
    }
}
