#include "logs/input/repeats.h"

#include "logs/scan.h"

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)
#define ROOT_OF_TWO UINT64_C(0x6A09E667F3BCC909)

/* A folded multiplication, of sixteen bytes and their place. */
static uint64_t mix(uint64_t place, const char *text) {
    uint64_t words[2];
    memcpy(words, text, sizeof words);
    __extension__ unsigned __int128 product =
        (unsigned __int128)(words[0] ^ GOLDEN_RATIO) * (words[1] ^ (place + 1) * ROOT_OF_TWO);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* A sum, so that no multiplication waits for the one before. */
static uint64_t hash_of(const char *text, size_t length) {
    char padded[16] = "";
    if (length < sizeof padded) return mix(length, memcpy(padded, text, length));
    uint64_t hash = mix(length, text + length - 16);
    for (size_t at = 0; at + 16 < length; at += 16) hash += mix(at, text + at);
    return hash;
}

static bool is_stamped(const char *text, bool adjacent) {
    const char *bracket = strchr(text, '[');
    if (esc_is_digit(*text)) return esc_is_digit(text[strspn(text, "0123456789") + 1]) && esc_find(text, ": ");
    /* A number alone is not enough: one collection of ZGC's may log the same short phase twice. */
    bool is_numbered = esc_find(text, "GC(") && (adjacent || esc_find(text, "->"));
    return (bracket && esc_is_digit(bracket[1]) && bracket[2] != 'x') || is_numbered || esc_find(text, " @");
}

bool esc_line_is_repeat(esc_repeated_lines *lines, const char *text, size_t length, uint64_t run) {
    /* What stands before a runtime's decorators, such as the time of delivery, may differ between the copies. */
    const char *own = *text == '[' ? text : strchr(text, '[');
    if (own && own > text && esc_is_digit(own[1]) && own[2] != 'x' && own[2] != ' ') {
        length -= (size_t)(own - text);
        text = own;
    }
    uint64_t hash = hash_of(text, length), in_run = hash + run * GOLDEN_RATIO;
    bool adjacent = hash == lines->previous, seen = false;
    lines->previous = hash;
    if (run) {
        uint64_t *set = lines->seen[in_run % ESC_REPEAT_SETS];
        for (size_t i = 0; i < ESC_REPEAT_WAYS; i++) seen |= set[i] == in_run;
        for (size_t i = ESC_REPEAT_WAYS - 1; i && !seen; i--) set[i] = set[i - 1];
        if (!seen) set[0] = in_run;
    }
    if (!adjacent && !seen) {
        if (lines->last == ESC_BATCH_REPEATED) lines->last = ESC_NO_REPEAT;
        return false;
    }
    if (is_stamped(text, adjacent)) {
        lines->last = adjacent ? ESC_LINE_REPEATED : ESC_BATCH_REPEATED;
        return true;
    }
    return lines->last == ESC_BATCH_REPEATED || (adjacent && lines->last == ESC_LINE_REPEATED);
}
