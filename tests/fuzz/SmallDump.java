import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * A seed for the fuzzer: dumps this JVM's heap to the first path, and copies a few of each kind of
 * record to the second, as HotSpot wrote them. A whole dump is too large to mutate.
 */
public final class SmallDump {
    private static final String CLASSES = "java/lang/(Object|Class|String|Thread|ref/(Weak|Soft)?"
        + "Reference)|java/util/(AbstractMap|HashMap(.Node)?)|jdk/internal/(misc/Unsafe|vm/StackChunk)"
        + "|\\[B|\\[Ljava/lang/Object;|SmallDump.*";
    private static final int HEADER = 31;
    private static final int EACH = 12;
    private static final int LONGEST_OBJECT = 200;
    private static final int[] WIDTHS = {0, 0, 8, 0, 1, 2, 4, 8, 1, 2, 4, 8};
    private static final int[] ROOT_SIZES = {0, 16, 16, 16, 12, 8, 12, 8, 16};

    private final ByteBuffer in;
    private final Map<Long, byte[]> symbols = new HashMap<>();
    private final Map<Long, byte[]> usedSymbols = new LinkedHashMap<>();
    private final Set<Long> classes = new HashSet<>();
    private final Map<Object, Integer> counts = new HashMap<>();
    private final ByteArrayOutputStream records = new ByteArrayOutputStream();

    private SmallDump(byte[] dump) {
        in = ByteBuffer.wrap(dump).position(HEADER);
    }

    private void skip(int bytes) {
        in.position(in.position() + bytes);
    }

    private byte[] since(int start) {
        return Arrays.copyOfRange(in.array(), start, in.position());
    }

    private boolean isAmongFirst(Object kind) {
        return counts.merge(kind, 1, Integer::sum) <= EACH;
    }

    private boolean use(long symbol) {
        usedSymbols.put(symbol, symbols.getOrDefault(symbol, new byte[0]));
        return true;
    }

    private boolean readClass() {
        boolean isKept = classes.contains(in.getLong());
        skip(58);
        for (boolean hasValues : new boolean[] {true, false}) {
            for (int left = in.getChar(); left > 0; left--) {
                long name = in.getLong();
                int width = WIDTHS[in.get()];
                skip(hasValues ? width : 0);
                isKept = isKept && use(name);
            }
        }
        return isKept;
    }

    /** Returns whether to keep it. */
    private boolean readItem() {
        int tag = in.get();
        int at = in.position();
        switch (tag) {
            case 0x20 -> {
                return readClass();
            }
            case 0x21 -> skip(24 + in.getInt(at + 20));
            case 0x22 -> skip(24 + 8 * in.getInt(at + 12));
            case 0x23 -> skip(17 + WIDTHS[in.get(at + 16)] * in.getInt(at + 12));
            default -> skip(ROOT_SIZES[tag]);
        }
        if (in.position() - at > LONGEST_OBJECT) {
            return false;
        }
        if (tag != 0x21 && tag != 0x22) {
            return isAmongFirst("item " + tag);
        }
        long type = in.getLong(at + (tag == 0x21 ? 12 : 16));
                return classes.contains(type) && isAmongFirst(type);
        }

        private void copySegment(int end) {
            ByteArrayOutputStream items = new ByteArrayOutputStream();
            for (int start = in.position(); start < end; start = in.position()) {
                if (readItem()) {
                    items.writeBytes(since(start));
                }
            }
            records.writeBytes(
                ByteBuffer.allocate(9).put((byte) 0x1C).putInt(5, items.size()).array());
            records.writeBytes(items.toByteArray());
        }

        private boolean isChosenClass(int body) {
            long name = in.getLong(body + 16);
            byte[] symbol = symbols.get(name);
            return new String(symbol, 17, symbol.length - 17, StandardCharsets.UTF_8)
                       .matches(CLASSES)
                && classes.add(in.getLong(body + 4)) && use(name);
        }

        private void copyRecord() {
            int start = in.position();
            int tag = in.get();
            int body = start + 9;
            int end = body + in.getInt(start + 5);
            if (tag == 0x1C) {
                in.position(body);
                copySegment(end);
                return;
            }
            in.position(end);
            if (tag == 0x01) {
                symbols.put(in.getLong(body), since(start));
            } else if (tag == 0x02
                    ? isChosenClass(body)
                    : isAmongFirst(tag) && (tag != 0x04 || use(in.getLong(body + 8)))) {
                records.writeBytes(since(start));
            }
        }

        public static void main(String[] args) throws IOException {
            Runnable hidden = () -> System.out.println(args.length);
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpHeap(args[0], true);
            hidden.run();
            SmallDump self = new SmallDump(Files.readAllBytes(Path.of(args[0])));
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            out.writeBytes(self.since(0));
            while (self.in.hasRemaining()) {
                self.copyRecord();
            }
            self.usedSymbols.values().forEach(out::writeBytes);
            out.writeBytes(self.records.toByteArray());
            Files.write(Path.of(args[1]), out.toByteArray());
            Files.delete(Path.of(args[0]));
        }
    }
