import java.lang.classfile.ClassFile;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/**
 * HotSpot never verifies Object, Class, String or Throwable. This Java agent asks the JVM for their
 * code as it runs it, and gives that to the class file API's verifier.
 */
public final class VerifyCore implements ClassFileTransformer {
    @Override
    public byte[] transform(
        ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
        if (loaded != null) {
            boolean hasHooks =
                new String(bytes, StandardCharsets.ISO_8859_1).contains("java/lang/Inquest");
            System.out.println(
                name + (hasHooks ? " rewritten " : " untouched ") + ClassFile.of().verify(bytes));
        }
        return null;
    }

    public static void premain(String options, Instrumentation jvm)
        throws UnmodifiableClassException {
        jvm.addTransformer(new VerifyCore(), true);
        jvm.retransformClasses(Object.class, Class.class, String.class, Throwable.class);
    }
}
