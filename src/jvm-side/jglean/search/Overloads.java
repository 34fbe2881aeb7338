package jglean.search;

import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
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

    static boolean needsCasts(Node call) {
        return isAmbiguous(
                call, Arrays.asList(call.inputs).subList(0, call.operation.arity), false);
    }

    /** Whether an input is an array whose elements could stand in its place. */
    static boolean canSpread(Node.Slot array) {
        Node.Slot call = array.parent;
        if (call == null
                || !array.node.is(Operation.Kind.ARRAY)
                || array.index != call.node.operation.arity - 1
                || call.node.is(Operation.Kind.SUBCLASS)) {
            return false;
        }
        Member member = call.node.operation.member;
        Node[] elements = array.node.inputs;
        if (!(member instanceof Executable)
                || !((Executable) member).isVarArgs()
                || array.wanted().raw != array.node.type().raw
                || elements.length == 1
                        && (elements[0].isNull() || elements[0].type().raw.isArray())) {
            return false;
        }
        List<Node> inputs =
                new ArrayList<>(Arrays.asList(call.node.inputs).subList(0, array.index));
        inputs.addAll(Arrays.asList(elements));
        return !isAmbiguous(call.node, inputs, true);
    }

    private static boolean isAmbiguous(Node call, List<Node> inputs, boolean isSpread) {
        List<Class<?>> types = new ArrayList<>();
        for (Node input : inputs) {
            types.add(input.isNull() || input.operation.isFunction() ? null : input.type().raw);
        }
        Executable chosen = (Executable) call.operation.member;
        if (!call.operation.hasReceiver()) {
            return isAmbiguous(chosen, chosen.getDeclaringClass(), types, isSpread);
        }
        return isAmbiguous(
                chosen, inputs.get(0).type().raw, types.subList(1, types.size()), isSpread);
    }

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
