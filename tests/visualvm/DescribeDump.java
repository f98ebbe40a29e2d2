import java.io.File;
import java.io.IOException;
import java.util.Iterator;
import org.graalvm.visualvm.lib.jfluid.heap.GCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.JavaFrameGCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectArrayInstance;

/** Prints what VisualVM finds in a dump of the Attic program. */
public final class DescribeDump {
    private DescribeDump() {}

    private static Instance field(Object holder, String name) {
        return (Instance) ((Instance) holder).getValueOfField(name);
    }

    private static String type(Instance object) {
        return object.getJavaClass().getName();
    }

    public static void main(String[] arguments) throws IOException {
        Heap heap = HeapFactory.createHeap(new File(arguments[0]));
        heap.getSystemProperties();
        long objects = heap.getAllClasses().size();
        for (Iterator<Instance> each = heap.getAllInstancesIterator(); each.hasNext();) {
            objects += each.next() == null ? 0 : 1;
        }
        System.out.println("objects " + objects);

        JavaClass attic = heap.getJavaClassByName("Attic");
        JavaClass boxes = heap.getJavaClassByName("Attic$Box");
        System.out.println("loader " + type(attic.getClassLoader()));
        System.out.println(
            "boxes " + boxes.getInstancesCount() + " of " + boxes.getSuperClass().getName());
        Instance list = (Instance) attic.getValueOfStaticField("KEPT");
        Instance box = ((ObjectArrayInstance) field(list, "elementData")).getValues().get(1);
        System.out.println("box " + type(field(box, "label")) + " " + type(field(box, "contents"))
            + " " + box.getValueOfField("weight"));
        System.out.println("retains its boxes " + (list.getRetainedSize() > 100 * 8000));
        System.out.println("sizes " + box.getSize() + " " + field(list, "elementData").getSize());

        for (GCRoot root : heap.getGCRoots()) {
            if (root.getInstance() == null) {
                System.out.println("dangling root");
            } else if (root instanceof JavaFrameGCRoot frame) {
                frame.getThreadGCRoot().getStackTrace();
            }
            System.out.println("root " + root.getKind());
        }
        long stranded =
            boxes.getInstances()
                .stream()
                .filter(each -> each.getNearestGCRootPointer() == null && !each.isGCRoot())
                .count();
        System.out.println("stranded " + stranded);
    }
}
