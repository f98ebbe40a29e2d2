import java.util.concurrent.locks.LockSupport;

/** Two threads withdraw the last coin. Unless it is "locked", a slow print lets both have it. */
public class Overdraft {
    static volatile int balance = 1;

    static void withdraw(Object lock) {
        synchronized (lock) {
            if (balance > 0) {
                System.out.println("paying");
                synchronized (Overdraft.class) {
                    balance--;
                }
            }
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Object lock = new Object();
        Object otherLock = arguments[0].equals("locked") ? lock : new Object();
        System.out.println("opening");
        Thread other = new Thread(() -> {
            LockSupport.parkNanos(10_000_000);
            withdraw(otherLock);
        });
        other.start();
        withdraw(lock);
        other.join();
        if (balance < 0) {
            throw new IllegalStateException("overdrawn");
        }
    }
}
