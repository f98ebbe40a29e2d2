import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Arrays;

/** A Java agent, and a program for it. It gives the class Plain the code of the class Woven. */
public final class Weaver implements ClassFileTransformer {
    static final class Plain {
        static void run() {}
    }

    static final class Woven {
        static void run() {
            note = new Note();
        }
    }

    static final class Note {}

    static Note note;
    private static boolean sawOriginal;

    private static byte[] bytesOf(String name) {
        try (var in = Weaver.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public byte[] transform(
        ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (!"Weaver$Plain".equals(name)) {
            return null;
        }
        sawOriginal = Arrays.equals(bytes, bytesOf(name));
        return new String(bytesOf("Weaver$Woven"), StandardCharsets.ISO_8859_1)
            .replace("Woven", "Plain")
            .getBytes(StandardCharsets.ISO_8859_1);
    }

    public static void premain(String retransforms, Instrumentation vm) {
        vm.addTransformer(new Weaver(), Boolean.parseBoolean(retransforms));
    }

    public static void main(String[] args) {
        Plain.run();
        System.out.println(sawOriginal + " " + (note != null));
    }
}
