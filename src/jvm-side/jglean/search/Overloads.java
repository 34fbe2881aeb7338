package jglean.search;

import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Says when the compiler would not find the intended overload without casts. It errs towards casts.
 */
final class Overloads {
    private static final List<Class<?>> WIDENING =
            Arrays.asList(
                    byte.class, short.class, int.class, long.class, float.class, double.class);

    private Overloads() {}

    /** `arguments` are the erased static types, and null for `null`. */
    static boolean isAmbiguous(
            Executable chosen, Class<?> owner, List<Class<?>> arguments, boolean isSpread) {
        Class<?>[] own = chosen.getParameterTypes();
        boolean needsBoxing = isSpread || !takes(own, arguments, false);
        for (Class<?> type :
                chosen instanceof Method
                        ? Members.hierarchy(owner)
                        : Collections.<Class<?>>singletonList(owner)) {
            for (Member member : Members.declared(type)) {
                if (!(member instanceof Executable)
                        || !member.getName().equals(chosen.getName())
                        || Modifier.isPrivate(member.getModifiers())) {
                    continue;
                }
                Class<?>[] other = ((Executable) member).getParameterTypes();
                if (Arrays.equals(own, other)) {
                    continue;
                }
                if (isSpread) {
                    if (takes(other, arguments, true) || ((Executable) member).isVarArgs()) {
                        return true;
                    }
                } else if (takes(other, arguments, needsBoxing)
                        && (!takes(other, Arrays.asList(own), false)
                                || needsBoxing && takes(other, arguments, false))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean takes(Class<?>[] parameters, List<Class<?>> arguments, boolean boxes) {
        if (parameters.length != arguments.size()) {
            return false;
        }
        for (int i = 0; i < parameters.length; i++) {
            Class<?> argument = arguments.get(i);
            boolean fits =
                    argument == null
                            ? !parameters[i].isPrimitive()
                            : widens(argument, parameters[i])
                                    || boxes
                                            && (widens(JavaType.box(argument), parameters[i])
                                                    || widens(
                                                            JavaType.unbox(argument),
                                                            parameters[i]));
            if (!fits) {
                return false;
            }
        }
        return true;
    }

    private static boolean widens(Class<?> from, Class<?> to) {
        int rank = WIDENING.indexOf(from == char.class ? short.class : from);
        return to.isAssignableFrom(from) || rank >= 0 && rank < WIDENING.indexOf(to);
    }
}
