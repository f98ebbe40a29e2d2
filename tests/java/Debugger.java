import com.sun.jdi.ArrayReference;
import com.sun.jdi.ArrayType;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.ClassType;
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

/** Debugger PORT [pester]: does to Patient, or to Pacer, what people do in an IDE. */
public final class Debugger {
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

    /** It runs no hook, so it also reaches its breakpoint while the agent is in a pause. */
    static final class Pacer {
        static final int STEPS = 150;
        static final long STEP_NANOS = 2_000_000;
        static Object planted;

        static void step() {
            long start = System.nanoTime();
            while (System.nanoTime() - start < STEP_NANOS) {
                Thread.onSpinWait();
            }
        }

        public static void main(String[] args) {
            for (int i = 0; i < STEPS; i++) {
                step();
            }
            System.out.println(planted);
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

    private static ClassType breakAt(VirtualMachine vm, String name, String method, int line)
        throws Exception {
        ClassPrepareRequest loading = vm.eventRequestManager().createClassPrepareRequest();
        loading.addClassFilter(name);
        loading.enable();
        ClassType type = (ClassType) await(vm, ClassPrepareEvent.class).referenceType();
        vm.eventRequestManager()
            .createBreakpointRequest(type.methodsByName(method).get(0).allLineLocations().get(line))
            .enable();
        return type;
    }

    private static void pester(VirtualMachine vm) throws Exception {
        ClassType pacer = breakAt(vm, "Debugger$Pacer", "step", 0);
        for (int i = 0; i < Pacer.STEPS; i++) {
            vm.resume();
            await(vm, BreakpointEvent.class);
            pacer.setValue(pacer.fieldByName("planted"), vm.mirrorOf("pill " + i));
        }
        System.out.println("pestered");
    }

    private static void examine(VirtualMachine vm) throws Exception {
        ClassType patient = breakAt(vm, "Debugger$Patient", "visit", 1);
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
            pester(vm);
        } else {
            examine(vm);
        }
        vm.dispose();
    }
}
