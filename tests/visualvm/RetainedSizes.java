import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;

/** Prints the id, size and retained size that VisualVM gives the N largest objects, or all. */
public final class RetainedSizes {
    private RetainedSizes() {}

    static void print(PrintWriter out, Instance each) {
        out.println(each.getInstanceId() + " " + each.getSize() + " " + each.getRetainedSize());
    }

    public static void main(String[] arguments) throws IOException {
        Heap heap = HeapFactory.createHeap(new File(arguments[0]));
        PrintWriter out = new PrintWriter(System.out);
        if (arguments.length > 1) {
            int count = Integer.parseInt(arguments[1]);
            heap.getBiggestObjectsByRetainedSize(count).forEach(each -> print(out, each));
        } else {
            heap.getAllInstancesIterator().forEachRemaining(each -> print(out, each));
            heap.getAllClasses().forEach(c -> print(out, heap.getInstanceByID(c.getJavaClassId())));
        }
        out.flush();
    }
}
