#include "crash/decode/operands.h"

bool operands_match(const char *word, const char *patterns) {
    size_t word_length = strlen(word);
    while (*patterns) {
        size_t length = strcspn(patterns, " *");
        bool any_ending = patterns[length] == '*';
        if ((any_ending || length == word_length) && strncmp(word, patterns, length) == 0)
            return true;
        patterns += length + strspn(patterns + length, " *");
    }
    return false;
}

unsigned operands_size(const char *word, const sized_mnemonics *table) {
    while (table->patterns && !operands_match(word, table->patterns))
        table++;
    return table->size;
}

const char *operands_extension(const char *word, const extension_mnemonics *table) {
    while (table->patterns && !operands_match(word, table->patterns))
        table++;
    return table->extension;
}

int operands_find(const decoding *self, char character) {
    for (unsigned i = 0; i < self->operand_count; i++) {
        if (strchr(self->operands[i], character))
            return (int)i;
    }
    return -1;
}

int64_t operands_number(const char *text) {
    return (int64_t)g_ascii_strtoull(text + strspn(text, "# "), NULL, 0);
}

access_register operands_register(const char *text) {
    access_register named = {0};
    text += strspn(text, " %");
    for (size_t i = 0; i + 1 < sizeof named.name && g_ascii_isalnum(text[i]); i++)
        named.name[i] = text[i];
    return named;
}

memory_access *operands_add_access(decoding *self, access_kind kind, unsigned size) {
    instruction *result = self->result;
    g_assert(result->access_count < G_N_ELEMENTS(result->accesses));
    memory_access *access = &result->accesses[result->access_count++];
    *access = (memory_access){
        .kind = kind, .size = size, .scale = 1, .alignment = 1, .has_address = true};
    return access;
}

access_register operands_use(const decoding *self, memory_access *access, const char *text) {
    access_register used = operands_register(text);
    access->has_address &= machine_register(self->state, used.name, &used.value);
    return used;
}

void operands_add_jump(decoding *self, const char *target_register) {
    memory_access *jump = operands_add_access(self, ACCESS_JUMP, 0);
    jump->base = operands_use(self, jump, target_register);
}
