import java.lang.ref.WeakReference;
import java.util.Random;

/** Moves objects about in each of the ways that a concurrent marker must be told of. */
public final class Juggler {
    private static final class Ball { Object note; }

    private static final class Hand {
        Ball ball = new Ball();
        WeakReference<Ball> dropped = new WeakReference<>(null);
        Ball prize;
    }

    private record Spare(Ball ball, Spare next) {}

    private static final int ROUNDS = 250;
    private static final int SWAPS = 48;
    private static final Hand[] HANDS = new Hand[4000];
    private static final Random RANDOM = new Random(1);

    private Juggler() {}

    private static Hand anyHand() {
        return HANDS[RANDOM.nextInt(HANDS.length)];
    }

    private static void swap(Hand left, Hand right) {
        Ball ball = left.ball;
        left.ball = right.ball;
        right.ball = ball;
    }

    /** The last ball that this hand dropped comes back, if no collector has taken it. */
    private static void pickUp(Hand hand) {
        Ball found = hand.dropped.get();
        hand.dropped = new WeakReference<>(hand.ball);
        hand.ball = found == null ? new Ball() : found;
    }

    /** Throws a ball, which stays in the air, and so on this stack, until the end. */
    private static void throwOne(int round) {
        Hand hand = anyHand();
        Ball inTheAir = hand.ball;
        hand.ball = new Ball();
        if (round > 0) {
            play();
            throwOne(round - 1);
        }
        inTheAir.note = null;
    }

    private static void play() {
        for (int i = 0; i < SWAPS; i++) {
            Hand hand = anyHand();
            swap(hand, anyHand());
            pickUp(hand);
            hand.ball.note = new byte[200];
        }
    }

    /** The spare balls go from this stack to the heap, and no reference is overwritten. */
    private static void givePrizes() {
        Spare spares = null;
        for (int round = 0; round < ROUNDS; round++) {
            spares = new Spare(new Ball(), spares);
        }
        for (; spares != null; spares = spares.next()) {
            anyHand().prize = spares.ball();
            play();
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < HANDS.length; i++) {
            HANDS[i] = new Hand();
        }
        throwOne(ROUNDS);
        givePrizes();
        System.out.println("done");
    }
}
