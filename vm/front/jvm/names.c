#include "vm/front/jvm/names.h"

#include <string.h>

enum { FIRST_BUCKETS = 256 };

struct jvm_name {
    const char *name;
    void *value;
    struct jvm_name *next;
};

/* FNV-1a. */
static struct jvm_name **bucket_of(const jvm_names *names, const char *name) {
    uint32_t hash = 2166136261U;
    for (; *name; name++) hash = (hash ^ (uint8_t)*name) * 16777619U;
    return &names->buckets[hash % names->bucket_count];
}

static struct jvm_name *entry_of(const jvm_names *names, const char *name) {
    struct jvm_name *entry = names->count ? *bucket_of(names, name) : NULL;
    while (entry && strcmp(entry->name, name) != 0) entry = entry->next;
    return entry;
}

void *jvm_names_find(const jvm_names *names, const char *name) {
    const struct jvm_name *entry = entry_of(names, name);
    return entry ? entry->value : NULL;
}

static void insert(jvm_names *names, struct jvm_name *entry) {
    struct jvm_name **bucket = bucket_of(names, entry->name);
    entry->next = *bucket;
    *bucket = entry;
}

static void grow(jvm_names *names, esc_arena *arena) {
    jvm_names old = *names;
    names->bucket_count = old.count ? 4 * old.count : FIRST_BUCKETS;
    names->buckets = ESC_NEW(arena, struct jvm_name *, names->bucket_count);
    for (uint32_t i = 0; i < old.bucket_count; i++) {
        for (struct jvm_name *entry = old.buckets[i], *next; entry; entry = next) {
            next = entry->next;
            insert(names, entry);
        }
    }
}

void jvm_names_set(jvm_names *names, esc_arena *arena, const char *name, void *value) {
    struct jvm_name *entry = entry_of(names, name);
    if (!entry) {
        if (names->count == names->bucket_count) grow(names, arena);
        entry = ESC_NEW(arena, struct jvm_name, 1);
        entry->name = name;
        insert(names, entry);
        names->count++;
    }
    entry->value = value;
}
