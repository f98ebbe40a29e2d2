import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Iterator;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;

/** Prints the id, size and retained size that VisualVM gives the N largest objects, or all. */
public final class RetainedSizes {
    private RetainedSizes() {}

    public static void main(String[] arguments) throws IOException {
        Heap heap = HeapFactory.createHeap(new File(arguments[0]));
        Iterator<Instance> objects = arguments.length > 1
            ? heap.getBiggestObjectsByRetainedSize(Integer.parseInt(arguments[1])).iterator()
            : heap.getAllInstancesIterator();
        PrintWriter out = new PrintWriter(System.out);
        while (objects.hasNext()) {
            Instance each = objects.next();
            out.println(each.getInstanceId() + " " + each.getSize() + " " + each.getRetainedSize());
        }
        out.flush();
    }
}
