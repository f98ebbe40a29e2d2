import java.util.HashMap;
import java.util.Map;

/** One order is shipped and dies; the other stays. */
public final class Orders {
    static final Map<String, Order> OPEN = new HashMap<>();

    private Orders() {}

    static final class Order { final Parcel parcel = new Parcel(); }

    static final class Parcel {}

    static void place(String name) {
        OPEN.put(name, new Order());
    }

    static void ship(String name) {
        OPEN.remove(name);
    }

    public static void main(String[] args) throws InterruptedException {
        place("early");
        Thread clerk = new Thread(() -> place("late"), "clerk");
        clerk.start();
        clerk.join();
        ship("early");
    }
}
