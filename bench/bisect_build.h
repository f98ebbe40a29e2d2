/* How the input `project` is built and searched. */
#ifndef BENCH_BISECT_BUILD_H
#define BENCH_BISECT_BUILD_H

#define CAS_COMPILER "riscv64-linux-gnu-gcc"
#define CAS_MAKE "make -s -j$(nproc)"
#define CAS_SEARCH "--cc " CAS_COMPILER " --good=-O0 --bad=-O2 --test 'qemu-riscv64 ./app'"

#endif
