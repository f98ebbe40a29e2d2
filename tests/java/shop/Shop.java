package shop;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import vendor.Shelf;

/** An application that allocates inside other people's code, from marked lines. */
public final class Shop {
    private static final class Item {}

    private static final int ROUNDS = 10_000;
    private static final RuntimeException REFUSAL = new IllegalStateException();

    private static final Map<Integer, Item> STOCK = new HashMap<>();
    private static final Map<Integer, Item> RETURNS = new HashMap<>();
    private static final Map<Integer, Item> CATALOGUE = new LinkedHashMap<>();
    private static final Map<Integer, Item> ORDERS = new TreeMap<>();
    private static final Shelf SHELF = new Shelf();

    private static Item refuse() {
        throw REFUSAL;
    }

    private static void stock(int number) {
        STOCK.put(number, new Item()); // @put
        SHELF.add(number); // @library
    }

    /** The JDK allocates after the application's callback has returned. */
    private static void catalogue(int number) {
        CATALOGUE.computeIfAbsent(number, key -> new Item()); // @callback
    }

    private static List<Item> stream() {
        Stream<Integer> numbers = IntStream.range(0, ROUNDS).boxed();
        Stream<Item> items = numbers.map(number -> new Item()); // @lambda
        return items.collect(Collectors.toCollection(LinkedList::new)); // @collect
    }

    private static void catchHere(int number) {
        try {
            RETURNS.computeIfAbsent(number, key -> refuse());
        } catch (IllegalStateException expected) {
            RETURNS.put(number, null); // @handler
        }
    }

    /** FutureTask catches the exception and stores it. */
    private static void catchInTheJdk() {
        FutureTask<Item> task = new FutureTask<>(Shop::refuse);
        task.run(); // @swallowed
    }

    private static void order(int number) {
        ORDERS.put(number, null); // @pooled
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor(task -> new Thread(task, "pool"));
        for (int round = 0; round < ROUNDS; round++) {
            int number = round;
            stock(number);
            catalogue(number);
            catchHere(number);
            catchInTheJdk();
            pool.submit(() -> order(number), "ordered");
        }
        System.out.println(stream().size() + " " + pool.submit(ORDERS::size).get());
        pool.shutdown();
    }
}
