/**
 * Allocates about 30 million objects a second on one core of today: it prices orders, at three
 * objects and a little arithmetic each, and keeps the latest ones.
 */
public final class Allocate {
    private static final class Money {
        final long cents;

        Money(long cents) {
            this.cents = cents;
        }
    }

    private static final class Order {
        final Money price;
        final Money interest;

        Order(Money price, Money interest) {
            this.price = price;
            this.interest = interest;
        }
    }

    private static final long ORDERS = 60_000_000;
    private static final int INSTALMENTS = 36;
    private static final Order[] RECENT = new Order[1 << 12];

    private static Money interestOn(Money price) {
        long owed = price.cents;
        long interest = 0;
        for (int instalment = 0; instalment < INSTALMENTS; instalment++) {
            long charge = owed * 7 / 1000;
            interest += charge;
            owed += charge - price.cents / INSTALMENTS;
        }
        return new Money(interest);
    }

    /** Returns what the order that this one replaces was worth. */
    private static long place(long number) {
        Money price = new Money(1000 + number * 7919 % 100_000);
        int slot = (int) (number % RECENT.length);
        Order replaced = RECENT[slot];
        RECENT[slot] = new Order(price, interestOn(price));
        return replaced == null ? 0 : replaced.price.cents + replaced.interest.cents;
    }

    public static void main(String[] args) {
        long orders = Workload.scaled(args, ORDERS);
        long total = 0;
        for (long number = 0; number < orders; number++) {
            total += place(number);
        }
        System.out.println(3 * orders + " objects, total " + total);
    }
}
