#include "jit/tag.h"

#include "jit/scan.h"

#include <math.h>

enum {
    SLOTS = 512, /* sparse, so that an unknown name nearly always meets an empty one */
    MAX_DIGITS = 18,
    ESCAPE_LENGTH = 6
};

#define ELEMENT_NAME(name) [TAG_##name] = {#name, sizeof #name - 1},
static const struct {
    char text[2 * SCAN_WIDTH];
    size_t length;
} element_names[] = {JIT_ELEMENTS(ELEMENT_NAME)};
static uint8_t elements[SLOTS];
uint64_t tag_candidate_table[1 << 12];

static unsigned slot_of(slice name) {
    return (name.length * 41 + (uint8_t)name.start[0] * 11 + (uint8_t)slice_end(name)[-1]) % SLOTS;
}

__attribute__((constructor)) static void index_elements(void) {
    for (unsigned element = TAG_OTHER + 1; element < TAG_LIMIT; element++) {
        const char *name = element_names[element].text;
        tag_candidate_table[tag_candidate_slot(name[0], name[1])] |= TAG_BIT(element);
        tag_candidate_table[tag_candidate_slot('/', name[0])] |= TAG_BIT(element);
        unsigned slot = slot_of(slice_of(name));
        while (elements[slot])
            slot = (slot + 1) % SLOTS;
        elements[slot] = element;
    }
}

void tag_open(jit_tag *tag, slice text, const char *limit) {
    tag->is_end = text.length && *text.start == '/';
    text = slice_from(text, tag->is_end);
    scan_bytes first = scan_load(text.start, limit);
    scan_bytes second = scan_load(text.start + SCAN_WIDTH, limit);
    uint64_t letters = scan_bits(first > '/') | scan_bits(second > '/') << SCAN_WIDTH;
    slice name = {text.start, MIN((size_t)__builtin_ctzll(~letters), text.length)};
    tag->rest = slice_from(text, name.length);
    tag->limit = limit;
    tag->count = 0;
    tag->element = TAG_OTHER;
    for (unsigned slot = name.length ? slot_of(name) : 0; elements[slot];
         slot = (slot + 1) % SLOTS) {
        const char *known = element_names[elements[slot]].text, *end = known + 2 * SCAN_WIDTH;
        uint64_t same = scan_bits(first == scan_load(known, end)) |
                        scan_bits(second == scan_load(known + SCAN_WIDTH, end)) << SCAN_WIDTH;
        if (element_names[elements[slot]].length == name.length &&
            (size_t)__builtin_ctzll(~same) >= name.length) {
            tag->element = elements[slot];
            return;
        }
    }
}

void tag_split(jit_tag *tag) {
    const char *quotes[2 * TAG_ATTRIBUTE_LIMIT + SCAN_SPAN], *end = slice_end(tag->rest);
    size_t found = 0;
    for (const char *at = tag->rest.start; at < end && found < 2 * TAG_ATTRIBUTE_LIMIT;
         at += SCAN_SPAN) {
        uint64_t bits = scan_for('\'', at, tag->limit);
        if (end - at < SCAN_SPAN)
            bits &= (UINT64_C(1) << (end - at)) - 1;
        for (; bits; bits &= bits - 1)
            quotes[found++] = at + __builtin_ctzll(bits);
    }
    tag->count = MIN(found / 2, TAG_ATTRIBUTE_LIMIT);
    const char *name = tag->rest.start;
    for (size_t i = 0; i < tag->count; i++) {
        const char *open = quotes[2 * i], *close = quotes[2 * i + 1];
        while ((uint8_t)*name <= ' ')
            name++;
        tag->attributes[i].name = slice_between(name, MAX(name, open - 1));
        tag->attributes[i].value = slice_between(open + 1, close);
        name = close + 1;
    }
}

static bool is_digit_at(slice text, size_t offset) {
    return offset < text.length && (unsigned)(text.start[offset] - '0') <= 9;
}

int64_t text_integer(slice text, int64_t otherwise) {
    bool is_negative = text.length && *text.start == '-';
    if (!is_digit_at(text, is_negative))
        return otherwise;
    int64_t value = 0;
    for (size_t i = is_negative; is_digit_at(text, i) && i < MAX_DIGITS; i++)
        value = value * 10 + (text.start[i] - '0');
    return is_negative ? -value : value;
}

double text_real(slice text) {
    double value = 0, divisor = 1;
    size_t i = 0;
    for (; is_digit_at(text, i); i++)
        value = value * 10 + (text.start[i] - '0');
    if (i < text.length && (text.start[i] == '.' || text.start[i] == ',')) {
        for (i++; is_digit_at(text, i); i++) {
            value = value * 10 + (text.start[i] - '0');
            divisor *= 10;
        }
    }
    if (i + 1 < text.length && text.start[i] == 'e') {
        slice exponent = slice_from(text, i + 1 + (text.start[i + 1] == '+'));
        value *= pow(10, (double)text_integer(exponent, 0));
    }
    return isfinite(value / divisor) ? value / divisor : 0;
}

static bool take_entity(GString *out, slice *text) {
    static const char *const entities[][2] = {
        {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}, {"&apos;", "'"}, {"&quot;", "\""}};
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++) {
        if (slice_skip(text, entities[i][0])) {
            g_string_append(out, entities[i][1]);
            return true;
        }
    }
    return false;
}

/* A surrogate comes out as the JVM's own three bytes, which the report joins to its pair. */
static bool take_code_unit(GString *out, slice *text) {
    if (text->length < ESCAPE_LENGTH || !slice_starts(*text, "\\u"))
        return false;
    gunichar unit = 0;
    for (size_t i = 2; i < ESCAPE_LENGTH; i++) {
        if (!g_ascii_isxdigit(text->start[i]))
            return false;
        unit = unit << 4 | (gunichar)g_ascii_xdigit_value(text->start[i]);
    }
    g_string_append_unichar(out, unit ? unit : 0xFFFD);
    *text = slice_from(*text, ESCAPE_LENGTH);
    return true;
}

void text_unescape(GString *out, slice text) {
    while (text.length) {
        if (take_entity(out, &text) || take_code_unit(out, &text))
            continue;
        const char *end = slice_end(text), *rest = text.start + 1;
        uint64_t escapes = scan_for('&', rest, end) | scan_for('\\', rest, end);
        size_t plain =
            MIN(1 + (size_t)(escapes ? __builtin_ctzll(escapes) : SCAN_SPAN), text.length);
        g_string_append_len(out, text.start, (gssize)plain);
        text = slice_from(text, plain);
    }
}
