/* Pieces of hs_err logs, for the platforms and the faults that cannot be had here. They follow the
 * format strings in HotSpot's source. */
#ifndef TESTS_SUPPORT_HS_ERR_H
#define TESTS_SUPPORT_HS_ERR_H

#define FATAL "#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n"
#define SIGNAL(name, pc) FATAL "#  " name " (0xb) at pc=" pc ", pid=4100, tid=4101\n#\n"
#define PC "0x00007f0000001010"
#define SEGV SIGNAL("SIGSEGV", PC)
#define CHECK_FAILED(source, message)                                                              \
    FATAL "#  Internal Error (" source "), pid=4100, tid=4101\n#  " message "\n#\n"
#define NO_MEMORY(message)                                                                         \
    "#\n# There is insufficient memory for the Java Runtime Environment to continue.\n# " message  \
    "\n# Possible reasons:\n#\n#  Out of Memory Error (os_linux.cpp:2731), pid=4100, "             \
    "tid=4101\n#\n"
#define NO_MALLOC(bytes)                                                                           \
    NO_MEMORY("Native memory allocation (malloc) failed to allocate " bytes " bytes for "          \
              "Chunk::new")

#define JVM_ON(gc, platform)                                                                       \
    "# JRE version: OpenJDK Runtime Environment Vendor-9.1 (21.0.2+13) (build 21.0.2+13-LTS)\n"    \
    "# Java VM: OpenJDK 64-Bit Server VM Vendor-9.1 (21.0.2+13-LTS, mixed mode, tiered, "          \
    "compressed oops, " gc " gc, " platform ")\n"
#define JVM JVM_ON("g1", "linux-amd64")
#define JVM8_ON(platform)                                                                          \
    "# JRE version: OpenJDK Runtime Environment (8.0_202-b03) (build 1.8.0_202-b03)\n"             \
    "# Java VM: OpenJDK 64-Bit Server VM (25.202-b03 mixed mode " platform " compressed oops)\n"
#define FRAME(frame) "# Problematic frame:\n# " frame "\n#\n"
#define IN_VM(symbol) "V  [libjvm.so+0x1010]  " symbol "+0x10"

#define THREAD(type_and_name, state)                                                               \
    "\n---------------  T H R E A D  ---------------\n\n"                                          \
    "Current thread (0x00007f0000200000):  " type_and_name " [" state                              \
    "id=4101, stack(0x00007f0000300000,0x00007f0000400000) (1024K)]\n\n"
#define JAVA_THREAD(state) THREAD("JavaThread \"main\"", "_thread_in_" state ", ")
#define WORKER(name) THREAD("WorkerThread \"" name "\"", "")
#define FRAMES(lines)                                                                              \
    "Native frames: (J=compiled Java code, j=interpreted, C=native code)\n" lines "\n"
#define SIGINFO(code, address)                                                                     \
    "siginfo: si_signo: 11 (SIGSEGV), si_code: " code ", si_addr: " address "\n\n"
#define FAULT_AT(address) SIGINFO("1 (SEGV_MAPERR)", address)
#define PROTECTION_FAULT SIGINFO("128 (SI_KERNEL)", "0x0000000000000000")
#define CODE(registers, bytes)                                                                     \
    "Registers:\n" registers "\n\nInstructions: (pc=" PC ")\n" PC ":   " bytes "\n\n"

#define PROCESS "---------------  P R O C E S S  ---------------\n\n"
#define HEAP "Heap address: 0x0000000700000000, size: 4096 MB, Compressed Oops mode: Zero based\n\n"
#define SYSTEM "---------------  S Y S T E M  ---------------\n\n"
#define END "\nEND.\n"

#endif
