#include "lint/loops.h"

/* What a register has to do with the loaded word. */
typedef struct trail {
    bool is_loaded;
    const value *mask;   /* or NULL */
    uint32_t comparison; /* the xor, sub or slt that it is the outcome of, or 0 */
    const value *compared_mask;
    bool is_loaded_second;
    bool is_cut; /* to a part that neither its known bits nor a mask describe */
} trail;

static const operands *operands_at(const dataflow *followed, uint32_t index) {
    return g_hash_table_lookup(followed->operands, GUINT_TO_POINTER(index));
}

static void conclude(loop *self, loop_verdict verdict, loop_reason reason) {
    self->verdict = verdict;
    self->reason = reason;
}

/* With like upper halves, two registers compare as their lower halves do. */
static bool are_extended_alike(const rv_instruction *test, known_bits a, known_bits b) {
    bool is_signed = test->operation == RV_BLT || test->operation == RV_BGE ||
                     (test->operation == RV_SLT && !strchr(test->name, 'u'));
    return (test->operation == RV_SUB && test->width == 4) ||
           (bits_are_sign_extended(a) && bits_are_sign_extended(b)) ||
           (!is_signed && bits_are_zero_extended(a) && bits_are_zero_extended(b));
}

static known_bits low_word(known_bits a) {
    return bits_compute(&(rv_instruction){.operation = RV_ADD, .width = 4}, a, bits_constant(0));
}

/* Whether a part of the loaded word can be any value that the other side can. */
static bool can_equal(known_bits part, known_bits other) {
    part = low_word(part);
    other = low_word(other);
    return other.signs >= part.signs && (part.zeros & ~other.zeros) == 0;
}

/* Such as a short and an unsigned short. */
static bool differ_in_sign_only(known_bits a, known_bits b) {
    for (unsigned count = 8; count <= 16; count += 8) {
        if (bits_equal(a, bits_signed(count)) && bits_equal(b, bits_unsigned(count)))
            return true;
    }
    return false;
}

static loop judge_comparison(const dataflow *followed, loop self, const value *mask, bool is_cut,
                             bool is_loaded_second) {
    const rv_instruction *test = &dataflow_step(followed, self.comparison)->code;
    const operands *both = operands_at(followed, self.comparison);
    const value *word = is_loaded_second ? &both->second : &both->first;
    const value *other = is_loaded_second ? &both->first : &both->second;
    self.number = is_loaded_second ? test->rs1 : test->rs2;
    self.compared = *other;
    self.form = self.number == RV_ZERO && other->known.zeros == UINT64_MAX ? FORM_ZERO
                : mask                                                     ? FORM_MASKED
                                                                           : FORM_REGISTER;
    bool is_equality = test->operation == RV_BEQ || test->operation == RV_BNE ||
                       test->operation == RV_XOR || test->operation == RV_SUB;
    if (!are_extended_alike(test, word->known, other->known)) {
        if (bits_are_sign_extended(word->known)) {
            conclude(&self, value_is_suspect(other) ? LOOP_SUSPECT : LOOP_UNKNOWN, REASON_VALUE);
        } else {
            bool differs = bits_are_zero_extended(word->known) &&
                           bits_are_sign_extended(other->known) &&
                           !bits_are_zero_extended(other->known);
            self.number = is_loaded_second ? test->rs2 : test->rs1;
            self.compared = *word;
            conclude(&self, differs ? LOOP_SUSPECT : LOOP_UNKNOWN, REASON_LOADED_WORD);
        }
    } else if (is_equality && (differ_in_sign_only(word->known, other->known) ||
                               differ_in_sign_only(other->known, word->known))) {
        conclude(&self, LOOP_SUSPECT, REASON_OUTSIDE_PART);
    } else if (is_equality && !mask && self.form != FORM_ZERO &&
               (is_cut || !can_equal(word->known, other->known))) {
        conclude(&self, LOOP_UNKNOWN, REASON_OUTSIDE_PART);
    } else if (mask && !value_is_within(other, mask)) {
        bool is_same_lane = other->lane.shift && other->lane.shift == mask->lane.shift;
        conclude(&self, is_same_lane && other->lane.overflows ? LOOP_SUSPECT : LOOP_UNKNOWN,
                 REASON_OUTSIDE_MASK);
    }
    return self;
}

static trail trail_after(const rv_instruction *code, uint32_t index, const operands *both,
                         const trail *trails) {
    trail first = trails[code->rs1], second = trails[code->rs2];
    bool is_second = !first.is_loaded;
    trail loaded = is_second ? second : first;
    if (!loaded.is_loaded || code->operation < RV_ADD)
        return (trail){0};
    if (loaded.comparison && code->operation == RV_SLT && code->has_immediate)
        return loaded; /* seqz */
    if (loaded.comparison)
        return (trail){.is_loaded = true};
    if (code->operation == RV_XOR || code->operation == RV_SUB || code->operation == RV_SLT)
        return (trail){true, NULL, index, loaded.mask, is_second, loaded.is_cut};
    if (code->operation == RV_AND)
        return (trail){true, .mask = is_second ? &both->first : &both->second};
    bool is_copy = code->operation == RV_ADD &&
                   (is_second ? both->first : both->second).known.zeros == UINT64_MAX;
    bool is_shift = code->operation == RV_SRL || code->operation == RV_SRA;
    bool cuts = (is_shift && !code->has_immediate) || code->operation == RV_ANDN ||
                (loaded.mask && !is_copy && !bits_are_constant(loaded.mask->known));
    return (trail){true, .mask = is_copy ? loaded.mask : NULL, .is_cut = loaded.is_cut || cuts};
}

static loop judge_branch(const dataflow *followed, loop self, uint32_t index, const trail *trails) {
    const rv_instruction *code = &dataflow_step(followed, index)->code;
    bool is_second = !trails[code->rs1].is_loaded;
    const trail *loaded = &trails[is_second ? code->rs2 : code->rs1];
    bool tests_outcome = loaded->comparison && (is_second ? code->rs1 : code->rs2) == RV_ZERO &&
                         (code->operation == RV_BEQ || code->operation == RV_BNE);
    self.comparison = tests_outcome ? loaded->comparison : index;
    return tests_outcome
               ? judge_comparison(followed, self, loaded->compared_mask, loaded->is_cut,
                                  loaded->is_loaded_second)
               : judge_comparison(followed, self, loaded->mask, loaded->is_cut, is_second);
}

/* The step of the sc.w, or else of the last one that is sure to follow. */
static uint32_t end_of(const dataflow *followed, uint32_t start) {
    uint32_t last = MIN(start + LONGEST_LOOP, followed->steps->len - 1), reach = start;
    for (uint32_t i = start + 1; i <= last; i++) {
        const step *each = dataflow_step(followed, i);
        uint32_t target =
            rv_is_branch(&each->code) ? routine_find(followed->steps, each->target) : NO_STEP;
        reach = target == NO_STEP ? reach : MAX(reach, target);
        bool is_jump = each->code.operation == RV_JAL || each->code.operation == RV_JALR;
        if (each->code.operation == RV_LR || !operands_at(followed, i))
            return i - 1;
        if (each->code.operation == RV_SC || (is_jump && !each->code.rd && reach <= i))
            return i;
    }
    return last;
}

/* Whether all the ways from lr.w to sc.w, and all that is done with the word, are in sight. */
static bool is_plain(const dataflow *followed, const loop *self) {
    g_autofree bool *is_explained = g_new0(bool, self->end - self->start + 1);
    for (uint32_t i = self->start + 1; i <= self->end; i++) {
        const step *each = dataflow_step(followed, i);
        rv_operation operation = each->code.operation;
        if ((followed->is_label[i] && !is_explained[i - self->start]) || operation == RV_UNKNOWN ||
            operation == RV_STORE ||
            ((operation == RV_JAL || operation == RV_JALR) && each->code.rd))
            return false;
        uint32_t target =
            each->link == LINK_JUMP ? routine_find(followed->steps, each->target) : NO_STEP;
        if (target > i && target <= self->end)
            is_explained[target - self->start] = true;
    }
    return dataflow_step(followed, self->end)->code.operation == RV_SC;
}

loop loop_judge(const dataflow *followed, uint32_t start) {
    const loop blank = {start, end_of(followed, start), .comparison = start};
    loop worst = blank;
    trail trails[RV_REGISTERS] = {0};
    trails[dataflow_step(followed, start)->code.rd].is_loaded = true;
    bool may_skip = false;
    for (uint32_t i = start + 1; i <= blank.end; i++) {
        const step *each = dataflow_step(followed, i);
        const rv_instruction *code = &each->code;
        trails[RV_ZERO] = (trail){0};
        if (rv_is_branch(code) && (trails[code->rs1].is_loaded || trails[code->rs2].is_loaded)) {
            loop judged = judge_branch(followed, blank, i, trails);
            if (judged.verdict > worst.verdict ||
                (judged.verdict == worst.verdict && judged.form > worst.form))
                worst = judged;
        }
        trail result = trail_after(code, i, operands_at(followed, i), trails);
        /* What may be skipped leaves the word in the register, or something made of it. */
        trails[code->rd] =
            may_skip && trails[code->rd].is_loaded ? (trail){.is_loaded = true} : result;
        may_skip |= each->link == LINK_JUMP && each->target > each->address &&
                    each->target <= dataflow_step(followed, blank.end)->address;
    }
    bool needs_no_values = worst.form == FORM_NO_COMPARISON ||
                           (worst.form == FORM_ZERO && worst.comparison == start + 1);
    loop_reason doubt = followed->is_too_large                             ? REASON_TOO_LARGE
                        : !is_plain(followed, &blank)                      ? REASON_ODD_LOOP
                        : followed->lost_at != NO_STEP && !needs_no_values ? REASON_LOST_JUMP
                                                                           : REASON_EXTENDED_ALIKE;
    if (doubt && worst.verdict == LOOP_PROVED)
        conclude(&worst, LOOP_UNKNOWN, doubt);
    return worst;
}
