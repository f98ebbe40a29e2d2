/* POWER (ld 9, 104(9) and ldx 9, 9, 28) and s390x (lg %r1, 8(%r2,%r3)). On both, register 0 as a
 * base stands for none. */
#include "crash/decode/operands.h"

static access_register use_numbered(const decoding *self, memory_access *access, const char *text) {
    char name[8];
    g_snprintf(name, sizeof name, "r%u", (unsigned)operands_number(text) & 31);
    return operands_use(self, access, name);
}

static void add_ppc_access(decoding *self, unsigned size) {
    access_kind kind = mnemonic_is(self, "l*") ? ACCESS_READ : ACCESS_WRITE;
    memory_access *access = operands_add_access(self, kind, size);
    access->is_atomic = strstr(self->mnemonic, "arx") || g_str_has_suffix(self->mnemonic, "cx.");
    access->alignment = access->is_atomic ? size : 1;
    const char *bracket = strchr(self->operands[1], '(');
    const char *base = bracket ? bracket + 1 : self->operands[1];
    if (operands_number(base))
        access->base = use_numbered(self, access, base);
    if (bracket)
        access->displacement = operands_number(self->operands[1]);
    else
        *(access->base.name[0] ? &access->index : &access->base) =
            use_numbered(self, access, self->operands[2]);
}

void operands_ppc(decoding *self) {
    static const sized_mnemonics sizes[] = {{"lb* stb*", 1},
                                            {"lh* sth*", 2},
                                            {"lwsync", 0},
                                            {"lw* stw* lfs* stfs* lfiw* stfiw*", 4},
                                            {"ld* std* lfd* stfd* lxsd* stxsd*", 8},
                                            {"lq* stq* lvx* stvx* lxv* stxv*", 16},
                                            {NULL, 0}};
    unsigned size = operands_size(self->mnemonic, sizes);
    if (mnemonic_is(self, "trap tw* td*"))
        self->result->kind = INSTRUCTION_TRAP;
    else if (mnemonic_is(self, "bctr bctrl"))
        operands_add_jump(self, "ctr");
    else if (mnemonic_is(self, "blr blrl"))
        operands_add_jump(self, "lr");
    else if (size)
        add_ppc_access(self, size);
}

/* 8(%r2), 8(%r1,%r2) with an index, or 8(16,%r2) with a length. */
static void add_s390_access(decoding *self, access_kind kind, unsigned size, const char *operand) {
    memory_access *access = operands_add_access(self, kind, size);
    const char *inside = strchr(operand, '(') + 1, *comma = strchr(inside, ',');
    access->displacement = operands_number(operand);
    const char *base = comma ? comma + 1 : inside;
    if (*base == '%')
        access->base = operands_use(self, access, base);
    if (comma && *inside == '%')
        access->index = operands_use(self, access, inside);
    else if (g_ascii_isdigit(*inside))
        access->size = (unsigned)operands_number(inside);
    access->is_atomic = kind == ACCESS_UPDATE && mnemonic_is(self, "cs* cds* la*");
    access->alignment = access->is_atomic ? MAX(size, 1) : 1;
}

static access_kind s390_kind(const decoding *self) {
    if (mnemonic_is(self, "cs csy csg cds* laa* lan* lao* lax* asi agsi ni oi xi nc oc xc"))
        return ACCESS_UPDATE;
    return mnemonic_is(self, "st* mv* vst*") ? ACCESS_WRITE : ACCESS_READ;
}

void operands_s390(decoding *self) {
    static const sized_mnemonics sizes[] = {
        {"lb lgb llc llgc ic icy stc stcy mvi mviy cli cliy tm tmy ni oi xi", 1},
        {"lh lhy lgh llh llgh sth sthy mvhhi ch", 2},
        {"l ly lt lgf llgf ltgf st sty le ley ste stey c cy cl a s n o x cs csy laa mvhi asi", 4},
        {"lg ltg stg ld ldy std stdy cg clg ag sg ng og xg csg laag mvghi agsi", 8},
        {"vl vst lpq stpq cdsg", 16},
        {NULL, 0}};
    if (mnemonic_is(self, "br basr")) {
        operands_add_jump(self, self->operands[mnemonic_is(self, "basr")]);
        return;
    }
    if (mnemonic_is(self, "la lay lae* sl* sr* rll* pfd b bc* bas"))
        return;
    for (unsigned i = 0; i < self->operand_count && self->result->access_count < 2; i++) {
        const memory_access *first = self->result->access_count ? self->result->accesses : NULL;
        if (strchr(self->operands[i], '('))
            add_s390_access(self, first ? ACCESS_READ : s390_kind(self),
                            first ? first->size : operands_size(self->mnemonic, sizes),
                            self->operands[i]);
    }
}
