/* driver/lua/embedded.h: the Lua text that is built into the program. */
#ifndef ESC_DRIVER_LUA_EMBEDDED_H
#define ESC_DRIVER_LUA_EMBEDDED_H

#define ESC_DEMO_MODULE "scripts.demo"

typedef struct {
    const char *module;
    const char *chunk; /* "@escapement/iterators/list.lua" */
    const char *text;
    const char *bytecode; /* of the text, by the LuaJIT that built us */
    unsigned bytecode_bytes;
} esc_source;

extern const esc_source esc_embedded_sources[]; /* ends with zeros */

const esc_source *esc_sources_find(const char *module);

#endif
