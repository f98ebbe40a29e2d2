#include "lint/signatures.h"

#include "binary/dies.h"

enum {
    DEEPEST_SCOPE = 32,
};

/* The functions of one compilation unit. The values are Dwarf_Die. */
typedef struct unit_index {
    GHashTable *by_address, *by_name;
    GPtrArray *all;
} unit_index;

struct signatures {
    code_member *member;
    GHashTable *units;
};

static void free_index(void *data) {
    unit_index *index = data;
    g_hash_table_unref(index->by_address);
    g_hash_table_unref(index->by_name);
    g_ptr_array_unref(index->all);
    g_free(index);
}

signatures *signatures_new(code_member *member) {
    signatures *self = g_new(signatures, 1);
    *self = (signatures){member, g_hash_table_new_full(NULL, NULL, NULL, free_index)};
    return self;
}

void signatures_free(signatures *self) {
    g_hash_table_unref(self->units);
    g_free(self);
}

static bool has_flag(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    bool flag;
    return dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) == 0 && flag;
}

static void index_function(unit_index *index, Dwarf_Die *function, bool has_plain_name) {
    Dwarf_Die *copy = g_memdup2(function, sizeof *function);
    g_ptr_array_add(index->all, copy);
    Dwarf_Addr base, start, end;
    if (dwarf_ranges(function, 0, &base, &start, &end) > 0)
        g_hash_table_insert(index->by_address, GSIZE_TO_POINTER(start), copy);
    const char *name = die_text(function, DW_AT_linkage_name);
    name = name || !has_plain_name ? name : dwarf_diename(function);
    /* GCC declares its built-in functions without their types. */
    if (name &&
        (dwarf_hasattr_integrate(function, DW_AT_type) || has_flag(function, DW_AT_noreturn)))
        g_hash_table_insert(index->by_name, (void *)name, copy);
}

static void index_scope(unit_index *index, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die each;
    DIE_EACH_CHILD(&each, scope) {
        int tag = dwarf_tag(&each);
        if (tag == DW_TAG_subprogram)
            index_function(index, &each, depth == 0 && !dwarf_hasattr(&each, DW_AT_specification));
        if (depth < DEEPEST_SCOPE && (tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
                                      tag == DW_TAG_structure_type || tag == DW_TAG_subprogram))
            index_scope(index, &each, depth + 1);
    }
}

static const unit_index *index_at(signatures *self, uint64_t address, Dwarf_Die *unit) {
    if (!code_dwarf(self->member) || !code_unit_at(self->member, address, unit))
        return NULL;
    unit_index *index = g_hash_table_lookup(self->units, unit->addr);
    if (!index) {
        index = g_new(unit_index, 1);
        *index =
            (unit_index){g_hash_table_new(NULL, NULL), g_hash_table_new(g_str_hash, g_str_equal),
                         g_ptr_array_new_with_free_func(g_free)};
        index_scope(index, unit, 0);
        g_hash_table_insert(self->units, unit->addr, index);
    }
    return index;
}

typedef enum passing {
    PASSED_OTHERWISE, /* in a way that takes more to work out */
    PASSED_AS_INTEGER,
    PASSED_AS_FLOAT,
} passing;

/* Of a parameter, or of a function's result. */
static passing read_type(Dwarf_Die *holder, typed *into) {
    Dwarf_Die declared, bare, underlying;
    *into = (typed){.known = ANY_BITS, .name = dwarf_diename(holder)};
    if (!die_type(holder, &declared) || dwarf_peel_type(&declared, &bare) != 0)
        return PASSED_OTHERWISE;
    into->type = dwarf_diename(&declared) ? dwarf_diename(&declared) : dwarf_diename(&bare);
    if (dwarf_tag(&bare) == DW_TAG_enumeration_type && die_type(&bare, &underlying))
        dwarf_peel_type(&underlying, &bare);
    int tag = dwarf_tag(&bare), size = dwarf_bytesize(&bare);
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
        tag == DW_TAG_rvalue_reference_type) {
        into->type = into->type ? into->type : "a pointer";
        into->is_known = true;
        return PASSED_AS_INTEGER;
    }
    Dwarf_Word encoding;
    if (tag != DW_TAG_base_type || size < 1 || size > 8 ||
        !die_number(&bare, DW_AT_encoding, &encoding))
        return PASSED_OTHERWISE;
    bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    into->is_known = is_signed || encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ||
                     encoding == DW_ATE_boolean || encoding == DW_ATE_UTF;
    if (!into->is_known)
        return encoding == DW_ATE_float ? PASSED_AS_FLOAT : PASSED_OTHERWISE;
    into->known = is_signed || size >= 4
                      ? bits_signed(8 * (unsigned)size)
                      : bits_unsigned(encoding == DW_ATE_boolean ? 1 : 8 * (unsigned)size);
    return PASSED_AS_INTEGER;
}

enum {
    IN_NO_REGISTER = -1,
    IN_THE_FRAME = -2, /* for all of its life, as when it is not optimized */
};

/* Which argument register holds the parameter at the function's start. `is_exact` is false if
 * DWARF gives one place for the whole function: Clang's may hold only after the prologue. */
static int place_at(Dwarf_Die *parameter, uint64_t start, bool *is_exact) {
    Dwarf_Attribute attribute;
    Dwarf_Op *expression;
    size_t length;
    if (!dwarf_attr(parameter, DW_AT_location, &attribute) ||
        dwarf_getlocation_addr(&attribute, start, &expression, &length, 1) != 1 || length != 1)
        return IN_NO_REGISTER;
    *is_exact = dwarf_whatform(&attribute) != DW_FORM_exprloc;
    int number = expression->atom - DW_OP_reg0 - RV_A0;
    return expression->atom == DW_OP_fbreg && !*is_exact ? IN_THE_FRAME
           : number >= 0 && number < RV_ARGUMENTS        ? number
                                                         : IN_NO_REGISTER;
}

/* An optimizer may drop, split or reorder the parameters of a function that only it can call. So
 * the calling convention is applied only to others, and only while the locations agree with it. */
static void read_parameters(Dwarf_Die *function, const code_function *code, bool is_countable,
                            bool is_by_gcc, signature *into) {
    signature counted = {0};
    bool is_unoptimized = true, is_contradicted = false;
    int next = 0;
    Dwarf_Die each;
    DIE_EACH_CHILD(&each, function) {
        if (dwarf_tag(&each) != DW_TAG_formal_parameter)
            continue;
        typed parameter;
        bool is_exact = false;
        passing how = read_type(&each, &parameter);
        int place = place_at(&each, code->address, &is_exact);
        is_exact |= is_by_gcc;
        is_countable &= how == PASSED_AS_INTEGER && next < MOST_PARAMETERS;
        is_unoptimized &= place == IN_THE_FRAME;
        if (place >= 0 && parameter.is_known && (is_exact || (is_countable && place == next)))
            into->parameters[place] = parameter;
        is_contradicted |= is_countable && place >= 0 && is_exact && place != next;
        if (is_countable)
            counted.parameters[next++] = parameter;
    }
    bool is_public = has_flag(function, DW_AT_external) && code->name && !strchr(code->name, '.');
    for (int i = 0; i < next && !is_contradicted && (is_public || is_unoptimized); i++)
        into->parameters[i] = counted.parameters[i];
}

/* Returns false if the result may take the place of the first parameter. */
static bool read_result(Dwarf_Die *function, signature *into) {
    into->never_returns = has_flag(function, DW_AT_noreturn);
    return read_type(function, &into->result) != PASSED_OTHERWISE ||
           !dwarf_hasattr_integrate(function, DW_AT_type);
}

static bool is_c(Dwarf_Die *unit) {
    int language = dwarf_srclang(unit);
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

/* Other languages, such as Go and Rust, have conventions of their own. */
static bool follows_abi(Dwarf_Die *unit) {
    int language = dwarf_srclang(unit);
    return is_c(unit) || language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

signature signature_at(signatures *self, const code_function *function) {
    signature found = {0};
    Dwarf_Die unit;
    const unit_index *index = index_at(self, function->address, &unit);
    Dwarf_Die *die =
        index ? g_hash_table_lookup(index->by_address, GSIZE_TO_POINTER(function->address)) : NULL;
    if (!die || !follows_abi(&unit))
        return found;
    bool is_countable = read_result(die, &found);
    const char *producer = die_text(&unit, DW_AT_producer);
    if (!is_c(&unit) || has_flag(die, DW_AT_prototyped))
        read_parameters(die, function, is_countable, producer && g_str_has_prefix(producer, "GNU "),
                        &found);
    return found;
}

signature signature_declared(signatures *self, uint64_t caller, const char *name) {
    signature found = {0};
    Dwarf_Die unit;
    const unit_index *index = index_at(self, caller, &unit);
    Dwarf_Die *die = index ? g_hash_table_lookup(index->by_name, name) : NULL;
    if (die && follows_abi(&unit))
        read_result(die, &found);
    return found;
}
