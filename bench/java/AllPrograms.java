/** The real programs in turn, to give one JVM as much to compile as a large application has. */
public final class AllPrograms {
    private AllPrograms() {}

    public static void main(String[] args) throws Exception {
        H2.main(args);
        Xalan.main(args);
        Rhino.main(args);
        Javac.main(args);
    }
}
