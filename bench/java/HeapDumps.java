import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Dumps a heap of about two million objects. The arguments are its size in percent, kind, path. */
public final class HeapDumps {
    private static final int CUSTOMERS = 167_000;
    private static final int ROWS = 200_000;
    private static final int JAVAC_BYTES = 120 << 20;

    private static Object held;

    private HeapDumps() {}

    private record Customer(String name, List<Order> orders) {}

    private record Order(Customer buyer, Customer referrer, long[] lines) {}

    /** Each order also points to a random customer, which defeats the caches. */
    private static Object fillMaps(int count) {
        Random random = new Random(1);
        Map<Integer, Customer> customers = new HashMap<>();
        for (int i = 0; i < count; i++) {
            customers.put(i, new Customer("customer " + i, new ArrayList<>()));
        }
        for (int i = 0; i < count * 5 / 2; i++) {
            Customer buyer = customers.get(random.nextInt(count));
            buyer.orders.add(new Order(buyer, customers.get(random.nextInt(count)), new long[2]));
        }
        return customers;
    }

    private static Object fillDatabase(long rows) throws SQLException {
        Statement sql = DriverManager.getConnection("jdbc:h2:mem:shop").createStatement();
        sql.execute("create table purchase(id int primary key, item varchar, price int) as "
            + "select x, 'item ' || rand(x), mod(x * 7919, 100003) from system_range(1, " + rows
            + ")");
        sql.execute("create index on purchase(item)");
        return sql;
    }

    /** Returns with javac under way. */
    private static void startJavac(long bytes) throws InterruptedException {
        Thread javac = new Thread(() -> {
            try {
                Javac.main(new String[] {"100"});
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        javac.start();
        do {
            javac.join(500);
            System.gc();
        } while (javac.isAlive()
            && ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() < bytes);
    }

    public static void main(String[] args) throws Exception {
        switch (args[1]) {
            case "maps" -> held = fillMaps((int) Workload.scaled(args, CUSTOMERS));
            case "h2" -> held = fillDatabase(Workload.scaled(args, ROWS));
            default -> startJavac(Workload.scaled(args, JAVAC_BYTES));
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[2], true);
        System.exit(0);
    }
}
