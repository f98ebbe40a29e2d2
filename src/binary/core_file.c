#include "binary/core_file.h"

#include <errno.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Places in the kernel's elf_prstatus and elf_prpsinfo, which are alike on 64-bit CPUs. */
enum {
    STATUS_THREAD_ID = 32,
    STATUS_REGISTERS = 112,
    PROCESS_ID = 24,
};

static bool fail(GError **error, const char *path, const char *cause) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: %s", path, cause);
    return false;
}

static uint64_t word_at(const uint8_t *bytes, size_t index) {
    uint64_t word;
    memcpy(&word, bytes + index * sizeof word, sizeof word);
    return word;
}

static void read_thread(core_file *self, const uint8_t *note, size_t size) {
    uint64_t array[CPU_MAX_REGISTERS + 1] = {0};
    if (size <= STATUS_REGISTERS)
        return;
    memcpy(array, note + STATUS_REGISTERS, MIN(sizeof array, size - STATUS_REGISTERS));
    core_thread thread = {.state = cpu_registers(self->cpu, &self->cpu->in_core, array)};
    memcpy(&thread.id, note + STATUS_THREAD_ID, sizeof thread.id);
    g_array_append_val(self->threads, thread);
}

/* A count, the page size, {start, end, page} for each, and then their paths. */
static void read_mappings(core_file *self, const uint8_t *note, size_t size) {
    if (size < 16 || word_at(note, 0) > (size - 16) / 24)
        return;
    size_t count = word_at(note, 0), place = 16 + 24 * count;
    for (size_t i = 0; i < count && memchr(note + place, '\0', size - place); i++) {
        core_mapping mapping = {word_at(note, 2 + 3 * i), word_at(note, 3 + 3 * i),
                                word_at(note, 4 + 3 * i) * word_at(note, 1),
                                (const char *)note + place};
        g_array_append_val(self->mappings, mapping);
        place += strlen(mapping.path) + 1;
    }
}

static void read_note(core_file *self, unsigned type, const uint8_t *note, size_t size) {
    if (type == NT_PRSTATUS) {
        read_thread(self, note, size);
    } else if (type == NT_FILE) {
        read_mappings(self, note, size);
    } else if (type == NT_PRPSINFO && size >= PROCESS_ID + sizeof self->pid) {
        memcpy(&self->pid, note + PROCESS_ID, sizeof self->pid);
    } else if (type == NT_SIGINFO && size >= sizeof self->signal && self->threads->len <= 1) {
        memcpy(&self->signal, note, sizeof self->signal);
    } else if (type == NT_AUXV) {
        for (size_t i = 0; i < size / 16; i++) {
            if (word_at(note, 2 * i) == AT_SYSINFO_EHDR)
                self->vdso = word_at(note, 2 * i + 1);
            else if (word_at(note, 2 * i) == AT_ENTRY)
                self->entry = word_at(note, 2 * i + 1);
        }
    }
}

static void read_notes(core_file *self, Elf *elf, const uint8_t *bytes, uint64_t start,
                       uint64_t size) {
    Elf_Data *notes = elf_getdata_rawchunk(elf, (int64_t)start, size, ELF_T_NHDR);
    GElf_Nhdr header;
    size_t next = 0, name, body;
    while (notes && (next = gelf_getnote(notes, next, &header, &name, &body))) {
        if (header.n_namesz == sizeof "CORE" && memcmp(bytes + name, "CORE", sizeof "CORE") == 0)
            read_note(self, header.n_type, bytes + body, header.n_descsz);
    }
}

static void read_segments(core_file *self, Elf *elf, const uint8_t *contents) {
    size_t count = 0;
    elf_getphdrnum(elf, &count);
    GElf_Phdr header;
    for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &header); i++) {
        uint64_t start = MIN(header.p_offset, self->size);
        uint64_t stored = MIN(header.p_filesz, self->size - start);
        if (header.p_filesz)
            self->whole_size = MAX(self->whole_size, header.p_offset + header.p_filesz);
        if (header.p_type == PT_NOTE) {
            read_notes(self, elf, contents + start, start, stored);
        } else if (header.p_type == PT_LOAD) {
            core_segment segment = {header.p_vaddr,        header.p_vaddr + header.p_memsz,
                                    contents + start,      stored,
                                    header.p_flags & PF_X, header.p_flags & PF_W};
            g_array_append_val(self->segments, segment);
        }
    }
}

static const char *why_not_elf(const char *contents, size_t size) {
    static const struct {
        const char *magic, *advice;
    } kinds[] = {
        {"\x28\xb5\x2f\xfd", "it is compressed: unpack it with `zstd -d`"},
        {"\x04\x22\x4d\x18", "it is compressed: unpack it with `lz4 -d`"},
        {"\xfd\x37\x7a\x58", "it is compressed: unpack it with `xz -d`"},
        {"\x1f\x8b", "it is compressed: unpack it with `gunzip`"},
        {"ProblemType", "it is an Apport report: take CoreDump out of it with `apport-unpack`"},
        {"MDMP", "it is a Windows minidump, and only Linux cores can be read"},
        {"\xcf\xfa\xed\xfe", "it is from macOS, and only Linux cores can be read"},
        {ELFMAG, "it is cut short within its header"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        size_t length = strlen(kinds[i].magic);
        if (size >= length && memcmp(contents, kinds[i].magic, length) == 0)
            return kinds[i].advice;
    }
    return size ? "it is not a core file" : "it is empty: check `ulimit -c` and the disk's space";
}

/* Segments and mappings both begin with their range. */
static int compare_starts(const void *a, const void *b) {
    const uint64_t *first = a, *second = b;
    return (*first > *second) - (*first < *second);
}

static bool read_core(core_file *self, Elf *elf, const char *path, GError **error) {
    const char *contents = g_mapped_file_get_contents(self->contents);
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return fail(error, path, why_not_elf(contents, self->size));
    if (header.e_type != ET_CORE)
        return fail(error, path, "it is a program or a library, not a core file");
    self->cpu = cpu_of_elf_machine(header.e_machine);
    if (!self->cpu || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return fail(error, path, "only cores from x86_64 and aarch64 can be read");
    read_segments(self, elf, (const uint8_t *)contents);
    if (!self->threads->len)
        return fail(error, path, "the core is cut short or damaged before its list of threads");
    g_array_sort(self->segments, compare_starts);
    g_array_sort(self->mappings, compare_starts);
    return true;
}

core_file *core_file_open(const char *path, GError **error) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists || !S_ISREG(status.st_mode)) {
        fail(error, path, exists ? "a core must be a plain file" : g_strerror(errno));
        return NULL;
    }
    GMappedFile *contents = g_mapped_file_new(path, FALSE, error);
    if (!contents)
        return NULL;
    core_file *self = g_new0(core_file, 1);
    self->contents = contents;
    self->size = self->whole_size = g_mapped_file_get_length(contents);
    /* Only the tip of each stack is read, and reading ahead would fetch all of it. */
    madvise(g_mapped_file_get_contents(contents), self->size, MADV_RANDOM);
    self->threads = g_array_new(FALSE, FALSE, sizeof(core_thread));
    self->segments = g_array_new(FALSE, FALSE, sizeof(core_segment));
    self->mappings = g_array_new(FALSE, FALSE, sizeof(core_mapping));
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(g_mapped_file_get_contents(contents), self->size);
    if (!read_core(self, elf, path, error))
        g_clear_pointer(&self, core_file_close);
    elf_end(elf);
    return self;
}

void core_file_close(core_file *self) {
    g_array_unref(self->threads);
    g_array_unref(self->segments);
    g_array_unref(self->mappings);
    g_mapped_file_unref(self->contents);
    g_free(self);
}

static int compare_with_range(const void *address, const void *element) {
    const uint64_t *wanted = address, *range = element;
    return *wanted < range[0] ? -1 : *wanted >= range[1];
}

static const void *range_at(GArray *ranges, uint64_t address) {
    return ranges->len ? bsearch(&address, ranges->data, ranges->len,
                                 g_array_get_element_size(ranges), compare_with_range)
                       : NULL;
}

const core_segment *core_file_segment_at(const core_file *self, uint64_t address) {
    return range_at(self->segments, address);
}

const core_mapping *core_file_mapping_at(const core_file *self, uint64_t address) {
    return range_at(self->mappings, address);
}

size_t core_file_read(const core_file *self, uint64_t address, void *buffer, size_t size) {
    const core_segment *segment = core_file_segment_at(self, address);
    if (!segment || address - segment->start >= segment->stored)
        return 0;
    size = MIN(size, segment->stored - (address - segment->start));
    memcpy(buffer, segment->bytes + (address - segment->start), size);
    return size;
}
