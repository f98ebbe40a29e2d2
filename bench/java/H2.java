import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Order-entry transactions on an in-memory H2 database, from one client. */
public final class H2 {
    private static final String URL = "jdbc:h2:mem:shop;LOCK_TIMEOUT=60000";
    private static final int TRANSACTIONS = 90_000;
    private static final int CUSTOMERS = 2000;
    private static final int PRODUCTS = 500;

    private final Connection connection;
    private final Random random;

    private H2(Connection connection, int client) {
        this.connection = connection;
        random = new Random(client);
    }

    private static void createTables(Statement sql) throws SQLException {
        sql.execute("create table customer(id int primary key, name varchar, balance bigint) as "
            + "select x - 1, 'customer ' || x, 0 from system_range(1, " + CUSTOMERS + ")");
        sql.execute("create table product(id int primary key, name varchar, price int) as "
            + "select x - 1, 'product ' || x, mod(x * 37, 90) + 10 "
            + "from system_range(1, " + PRODUCTS + ")");
        sql.execute("create table purchase(id bigint primary key, customer int references customer,"
            + " product int references product, quantity int)");
    }

    /** Returns a checksum of the rows, if the statement gives any. */
    private long execute(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            long checksum = 0;
            if (statement.execute()) {
                for (ResultSet rows = statement.getResultSet(); rows.next();) {
                    checksum = checksum * 31 + rows.getString(1).hashCode() + rows.getLong(2);
                }
            }
            return checksum;
        }
    }

    private long purchase(long id, int customer) throws SQLException {
        int product = random.nextInt(PRODUCTS);
        int quantity = 1 + random.nextInt(5);
        execute("insert into purchase values(?, ?, ?, ?)", id, customer, product, quantity);
        execute("update customer set balance = balance + ? * "
                + "(select price from product where id = ?) where id = ?",
            quantity, product, customer);
        long checksum = execute("select p.name, sum(quantity * price) as spent from purchase "
                + "join product p on p.id = product where customer = ? "
                + "group by p.name order by spent desc, p.name limit 3",
            customer);
        connection.commit();
        return checksum;
    }

    /** Each client has customers of its own, so its answers do not depend on the others' pace. */
    private static long serve(int client, int clients, long transactions) throws SQLException {
        try (Connection connection = DriverManager.getConnection(URL)) {
            connection.setAutoCommit(false);
            H2 session = new H2(connection, client);
            long checksum = 0;
            for (long id = client; id < transactions; id += clients) {
                int customer = session.random.nextInt(CUSTOMERS / clients) * clients + client;
                checksum = checksum * 31 + session.purchase(id, customer);
            }
            return checksum;
        }
    }

    static void run(int clients, String[] args)
        throws SQLException, InterruptedException, ExecutionException {
        long transactions = Workload.scaled(args, TRANSACTIONS);
        try (Connection owner = DriverManager.getConnection(URL)) {
            createTables(owner.createStatement());
            List<FutureTask<Long>> tasks = new ArrayList<>();
            for (int i = 0; i < clients; i++) {
                int client = i;
                tasks.add(new FutureTask<>(() -> serve(client, clients, transactions)));
                new Thread(tasks.get(i), "client-" + i).start();
            }
            for (FutureTask<Long> task : tasks) {
                System.out.printf("checksum %x%n", task.get());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        run(1, args);
    }
}
