package escapes;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Allocations and stores made through reflection and method handles. */
final class Indirect {
    static final class Reflected extends Cell { static Object shared; }

    static final class Handled extends Cell { static Object shared; }

    private static final Constructor<?> CONSTRUCTOR;
    private static final Field FIELD;
    private static final Field STATIC_FIELD;
    private static final Method ARRAYCOPY_METHOD;
    private static final Method ARRAY_SET_METHOD;
    private static final MethodHandle NEW;
    private static final MethodHandle SETTER;
    private static final MethodHandle STATIC_SETTER;
    private static final MethodHandle ELEMENT_SETTER;
    private static final MethodHandle ARRAYCOPY;
    private static final MethodHandle ARRAY_SET;

    static {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType copy =
            methodType(void.class, Object.class, int.class, Object.class, int.class, int.class);
        try {
            CONSTRUCTOR = Reflected.class.getDeclaredConstructor();
            FIELD = Cell.class.getDeclaredField("value");
            STATIC_FIELD = Reflected.class.getDeclaredField("shared");
            ARRAYCOPY_METHOD = System.class.getMethod("arraycopy", copy.parameterArray());
            ARRAY_SET_METHOD = Array.class.getMethod("set", Object.class, int.class, Object.class);
            NEW = lookup.findConstructor(Handled.class, methodType(void.class));
            SETTER = lookup.findSetter(Cell.class, "value", Object.class);
            STATIC_SETTER = lookup.findStaticSetter(Handled.class, "shared", Object.class);
            ELEMENT_SETTER = MethodHandles.arrayElementSetter(Object[].class);
            ARRAYCOPY = lookup.findStatic(System.class, "arraycopy", copy);
            ARRAY_SET = lookup.unreflect(ARRAY_SET_METHOD);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Object reflection(int round) throws ReflectiveOperationException {
        Object cell = CONSTRUCTOR.newInstance();
        FIELD.set(cell, new Token(round));
        STATIC_FIELD.set(null, cell);
        return Reflected.shared;
    }

    static Object methodHandles(int round) throws Throwable {
        Handled cell = (Handled) NEW.invokeExact();
        SETTER.invoke(cell, new Token(round));
        STATIC_SETTER.invoke(cell);
        Object[] array = new Object[1];
        ELEMENT_SETTER.invokeExact(array, 0, Handled.shared);
        return array;
    }

    static Object arraySet(int round) {
        Object[] array = new Object[2];
        Array.set(array, 1, new Token(round));
        return array;
    }

    static Object arraysByHandle(int round) throws Throwable {
        Object[] array = new Object[4];
        ARRAYCOPY.invoke(Token.four(round), 1, array, 0, 2);
        ARRAY_SET.invoke(array, 3, new Token(round));
        return array;
    }

    static Object arraysByInvoke(int round) throws ReflectiveOperationException {
        Object[] array = new Object[4];
        ARRAYCOPY_METHOD.invoke(null, Token.four(round), 1, array, 0, 2);
        ARRAY_SET_METHOD.invoke(null, array, 3, new Token(round));
        return array;
    }
}
