import java.io.File;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import sun.misc.Unsafe;

/** Puts a secret wherever a crash log will pick it up, and crashes. */
public final class Spill {
    private static Object kept;

    /** Its arguments are how to crash, the secret, and a directory. */
    public static void main(String[] args) throws Exception {
        String secret = args[1];
        Thread.currentThread().setName("serving " + secret);
        try (RandomAccessFile file = new RandomAccessFile(new File(args[2], secret), "rw")) {
            kept = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 4096);
        }
        String request =
            "GET /\nHost: " + secret + ", 2 cores, x\nTime: " + secret + "\nCPU: " + secret + "\n";
        try {
            Class.forName(secret);
        } catch (ClassNotFoundException e) {
            try {
                throw new IllegalStateException(request + secret);
            } catch (IllegalStateException thrown) {
                kept = new Object[] {kept, thrown};
            }
        }
        ByteBuffer bytes = ByteBuffer.wrap(secret.getBytes(StandardCharsets.UTF_8));
        long first = bytes.order(ByteOrder.nativeOrder()).getLong();
        long second = bytes.getLong();
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        if (args[0].equals("wild")) {
            unsafe.putLong(first, second);
        } else if (args[0].equals("short")) {
            unsafe.putLong(first & 0xffff_ffff_ffL, second);
        } else {
            unsafe.putLong(16, first);
        }
    }
}
