package escapes;

/** Something to store. */
final class Token {
    private final int number;

    Token(int number) {
        this.number = number;
    }

    static Object[] four(int first) {
        return new Object[] {
            new Token(first), new Token(first + 1), new Token(first + 2), new Token(first + 3)};
    }

    @Override
    public String toString() {
        return "#" + number;
    }
}
