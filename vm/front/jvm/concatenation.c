/* vm/front/jvm/concatenation.c: what StringConcatFactory would make. References and floats become strings first. Then
 * the length is added up, and one array and one string are made. */
#include "vm/front/jvm/emit.h"
#include "vm/front/jvm/host.h"

#include <string.h>

enum { ARGUMENT = 1, CONSTANT = 2 }; /* in a recipe */
enum { MAX_DIGITS = 20 };

static const char string_type[] = "Ljava/lang/String;";

/* ---- Writing. Each takes the array, its coder and an index, and gives the next index. ---- */

static esc_word put_characters(jvm_call *c, const char *from, int64_t coder, int64_t count) {
    char *to = jvm_element(c->vm, c->args[0].ref, c->args[2].i << c->args[1].i);
    if (coder == c->args[1].i) memcpy(to, from, (size_t)count << coder);
    for (int64_t i = 0; coder != c->args[1].i && i < count; i++) to[2 * i] = from[i];
    return jvm_int(c->args[2].i + count);
}

static esc_word put_string(jvm_call *c) {
    esc_object *bytes = c->args[3].ref;
    return put_characters(c, jvm_element(c->vm, bytes, 0), c->args[4].i, jvm_length(c->vm, bytes) >> c->args[4].i);
}

static esc_word put_character(jvm_call *c) { return put_characters(c, (const char *)&c->args[3], c->args[1].i, 1); }

/* Fills the end of `digits`, and gives their number. */
static int64_t spell(int64_t number, char digits[MAX_DIGITS]) {
    char *at = digits + MAX_DIGITS;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0) *--at = '-';
    return digits + MAX_DIGITS - at;
}

static esc_word count_digits(jvm_call *c) { return jvm_int(spell(c->args[0].i, (char[MAX_DIGITS]){0})); }

static esc_word put_number(jvm_call *c) {
    char digits[MAX_DIGITS];
    int64_t count = spell(c->args[3].i, digits);
    return put_characters(c, digits + MAX_DIGITS - count, 0, count);
}

#define HELPER(name, native, type)                                                                                     \
    { "java/lang/StringConcatHelper", name, native, JVM_IS_LEAF | JVM_KEEPS_NOTHING, .descriptor = (type) }
static const jvm_body string_helper = HELPER("putString", put_string, "([BII[BI)I"),
                      character_helper = HELPER("putChar", put_character, "([BIII)I"),
                      number_helper = HELPER("putNumber", put_number, "([BIIJ)I"),
                      digits_helper = HELPER("stringSize", count_digits, "(J)I");

/* ---- The IR ---- */

esc_ins *jvm_emit_text_of(jvm_translator *t, const char *type, esc_ins *value) {
    const char *param = jvm_is_reference(type) ? "Ljava/lang/Object;"
                        : strchr("BS", *type)  ? "I"
                                               : jvm_load_type(t->vm, type)->descriptor;
    return jvm_emit_library_call(t, "java/lang/String", "valueOf",
                                 esc_arena_format(&t->vm->scratch, "(%s)%s", param, string_type), &value);
}

/* The piece as a string, or NULL if it is written without one. */
static esc_ins *as_string(jvm_translator *t, jvm_piece piece) {
    if (!piece.type) return jvm_emit_string(t, piece.text);
    if (*piece.type == 'Z')
        return jvm_emit_select(t, jvm_op_int(t, ESC_OP_EQ, piece.value, 0), jvm_emit_string(t, "false"),
                               jvm_emit_string(t, "true"));
    if (*piece.type == 'F' || *piece.type == 'D') return jvm_emit_text_of(t, piece.type, piece.value);
    if (!jvm_is_reference(piece.type)) return NULL;
    if (!jvm_matches("Ljava/lang/String;*", piece.type))
        return jvm_emit_library_call(t, "java/lang/StringConcatHelper", "stringOf", NULL, &piece.value);
    esc_block *join = jvm_join_new(t, t->vm->string->type),
              *is_there = jvm_emit_if(t, jvm_emit_is_null(t, piece.value));
    jvm_join(t, join, jvm_emit_string(t, "null"), is_there);
    return jvm_join(t, join, piece.value, join);
}

esc_ins *jvm_emit_joined(jvm_translator *t, jvm_pieces pieces) {
    esc_jvm *vm = t->vm;
    struct {
        esc_ins *string, *bytes, *coder;
    } *texts = esc_arena_take(&vm->scratch, pieces.count * sizeof *texts);
    for (uint32_t i = 0; i < pieces.count; i++) texts[i].string = as_string(t, pieces.at[i]);
    esc_ins *index = esc_emit_int(&t->b, 0), *length = index, *coder = index;
    for (uint32_t i = 0; i < pieces.count; i++) {
        jvm_piece *piece = &pieces.at[i];
        esc_ins *count;
        if (texts[i].string) {
            int known = 0;
            int64_t bytes = piece->type ? 0 : jvm_encode(piece->text, NULL, &known);
            texts[i].bytes = jvm_emit_get(t, texts[i].string, vm->string_value);
            texts[i].coder =
                piece->type ? jvm_emit_get(t, texts[i].string, vm->string_coder) : esc_emit_int(&t->b, known);
            count = jvm_op(t, ESC_OP_SAR, piece->type ? jvm_emit_length(t, texts[i].bytes) : esc_emit_int(&t->b, bytes),
                           texts[i].coder);
            coder = jvm_op(t, ESC_OP_OR, coder, texts[i].coder);
        } else if (*piece->type == 'C') {
            count = esc_emit_int(&t->b, 1);
            coder = jvm_op(t, ESC_OP_OR, coder, jvm_op(t, ESC_OP_LT, esc_emit_int(&t->b, UINT8_MAX), piece->value));
        } else {
            count = jvm_emit_helper(t, &digits_helper, &piece->value);
        }
        length = jvm_op(t, ESC_OP_ADD, length, count);
    }

    esc_ins *bytes = jvm_emit_new(t, vm->bytes, jvm_op(t, ESC_OP_SHL, length, coder));
    for (uint32_t i = 0; i < pieces.count; i++) {
        const jvm_body *helper = texts[i].string             ? &string_helper
                                 : *pieces.at[i].type == 'C' ? &character_helper
                                                             : &number_helper;
        index = jvm_emit_helper(
            t, helper,
            (esc_ins *[]){bytes, coder, index, texts[i].string ? texts[i].bytes : pieces.at[i].value, texts[i].coder});
    }
    esc_ins *string = jvm_emit_new(t, vm->string, NULL);
    jvm_emit_put(t, string, vm->string_value, bytes);
    jvm_emit_put(t, string, vm->string_coder, coder);
    return string;
}

static void add_text(jvm_translator *t, jvm_pieces *pieces, const char *text, size_t bytes) {
    if (!bytes) return;
    const char *before = pieces->count && !pieces->at[pieces->count - 1].type ? pieces->at[--pieces->count].text : "";
    ESC_PUSH(&t->vm->scratch, *pieces,
             (jvm_piece){.text = esc_arena_format(&t->vm->scratch, "%s%.*s", before, (int)bytes, text)});
}

static jvm_pieces read_recipe(jvm_translator *t, const jvm_call_site *site) {
    jvm_pieces pieces = {0};
    const char *recipe = site->bootstrap->args.count
                             ? jvm_bootstrap_argument(t, site->bootstrap, 0, JVM_STRING)->text
                             : memset(esc_arena_take(&t->vm->scratch, site->count + 1), ARGUMENT, site->count);
    for (uint32_t argument = 0, constant = 1; *recipe; recipe++) {
        if (*recipe == ARGUMENT) {
            if (argument == site->count) jvm_malformed(t, "a concatenation lacks an argument");
            ESC_PUSH(&t->vm->scratch, pieces, (jvm_piece){site->types[argument], .value = site->args[argument]});
            argument++;
        } else if (*recipe == CONSTANT) {
            const char *text = jvm_bootstrap_argument(t, site->bootstrap, constant++, JVM_STRING)->text;
            add_text(t, &pieces, text, strlen(text));
        } else {
            size_t bytes = strcspn(recipe, (char[]){ARGUMENT, CONSTANT, '\0'});
            add_text(t, &pieces, recipe, bytes);
            recipe += bytes - 1;
        }
    }
    return pieces;
}

/* The JDK has shorter ways for one primitive, and for up to two references. */
esc_ins *jvm_emit_concatenation(jvm_translator *t, const jvm_call_site *site) {
    jvm_pieces pieces = read_recipe(t, site);
    bool is_simple = pieces.count <= 2;
    for (uint32_t i = 0; i < pieces.count; i++) is_simple &= !pieces.at[i].type || jvm_is_reference(pieces.at[i].type);
    if (!is_simple)
        return pieces.count == 1 ? jvm_emit_text_of(t, pieces.at[0].type, pieces.at[0].value)
                                 : jvm_emit_joined(t, pieces);
    esc_ins *args[2];
    for (uint32_t i = 0; i < 2; i++)
        args[i] = i < pieces.count && pieces.at[i].type ? pieces.at[i].value
                                                        : jvm_emit_string(t, i < pieces.count ? pieces.at[i].text : "");
    return jvm_emit_library_call(t, "java/lang/StringConcatHelper", "simpleConcat",
                                 "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/String;", args);
}
