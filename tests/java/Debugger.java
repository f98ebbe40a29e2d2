import com.sun.jdi.ArrayReference;
import com.sun.jdi.ArrayType;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.ClassType;
import com.sun.jdi.ModuleReference;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.ClassPrepareRequest;
import java.util.List;

/** Debugger PORT [edit | ask]: does to Patient, or to Waiter, what people do in an IDE. */
public final class Debugger {
    private static final int SUSPENSIONS = 40;
    private static final int MILLIS_BETWEEN_SUSPENSIONS = 7;

    static final class Patient {
        static Object planted;

        static void visit(String reason) {
            Object[] notes = {reason};
            System.out.println(notes[0] + " " + ((Object[]) planted)[0]);
        }

        public static void main(String[] args) {
            visit("cough");
        }
    }

    static final class Waiter {
        static volatile boolean isDismissed;
        static Object planted;

        public static void main(String[] args) throws InterruptedException {
            while (!isDismissed) {
                Thread.sleep(1);
            }
            System.out.println("dismissed " + planted);
        }
    }

    private static VirtualMachine attach(String port) throws Exception {
        for (AttachingConnector each : Bootstrap.virtualMachineManager().attachingConnectors()) {
            if (each.name().endsWith("SocketAttach")) {
                var arguments = each.defaultArguments();
                arguments.get("hostname").setValue("127.0.0.1");
                arguments.get("port").setValue(port);
                return each.attach(arguments);
            }
        }
        throw new AssertionError();
    }

    private static <T extends Event> T await(VirtualMachine vm, Class<T> kind) throws Exception {
        while (true) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (kind.isInstance(event)) {
                    return kind.cast(event);
                }
            }
            events.resume();
        }
    }

    private static ClassType awaitClass(VirtualMachine vm, String name) throws Exception {
        ClassPrepareRequest loading = vm.eventRequestManager().createClassPrepareRequest();
        loading.addClassFilter(name);
        loading.enable();
        return (ClassType) await(vm, ClassPrepareEvent.class).referenceType();
    }

    /** To learn a module's name, the debugger's thread in the VM calls a Java method. */
    private static void pester(VirtualMachine vm, boolean asksNames) throws Exception {
        ClassType waiter = awaitClass(vm, "Debugger$Waiter");
        List<ModuleReference> modules = vm.allModules();
        for (int i = 0; i < SUSPENSIONS; i++) {
            vm.resume();
            Thread.sleep(MILLIS_BETWEEN_SUSPENSIONS);
            vm.suspend();
            waiter.setValue(waiter.fieldByName("planted"), vm.mirrorOf("pill " + i));
            if (asksNames) {
                modules.get(i).name();
            }
        }
        waiter.setValue(waiter.fieldByName("isDismissed"), vm.mirrorOf(true));
        System.out.println("pestered");
    }

    private static void examine(VirtualMachine vm) throws Exception {
        ClassType patient = awaitClass(vm, "Debugger$Patient");
        vm.eventRequestManager()
            .createBreakpointRequest(
                patient.methodsByName("visit").get(0).allLineLocations().get(1))
            .enable();
        vm.resume();

        ThreadReference thread = await(vm, BreakpointEvent.class).thread();
        System.out.println(
            thread.frames().stream().map(frame -> frame.location().toString()).toList());
        System.out.println(
            thread.frame(0).visibleVariables().stream().map(each -> each.name()).sorted().toList());
        var notes = (ArrayReference) thread.frame(0).getValue(
            thread.frame(0).visibleVariableByName("notes"));
        System.out.println(notes.getValues());
        notes.setValue(0, vm.mirrorOf("fever"));
        ObjectReference planted = ((ArrayType) notes.type()).newInstance(1);
        patient.setValue(patient.fieldByName("planted"), planted);
        ((ArrayReference) planted).setValues(List.of(vm.mirrorOf("pill")));
    }

    public static void main(String[] args) throws Exception {
        VirtualMachine vm = attach(args[0]);
        if (args.length > 1) {
            pester(vm, args[1].equals("ask"));
        } else {
            examine(vm);
        }
        vm.dispose();
    }
}
