#include "vm/native/library.h"

#include "base/arithmetic.h"

#include <dlfcn.h>
#include <stdbool.h>

#define DEFINE_POINTER(pointer, name) __typeof__(pointer) pointer;
ESC_LLVM_IMPORTS(DEFINE_POINTER)

#define QUOTED(name) #name
#define NAME_OF(macro) QUOTED(macro)

static esc_status refuse(esc_error *err) {
    return esc_fail(err, ESC_E_INPUT, "cannot load LLVM (%s): install it again, or use --no-native", dlerror());
}

esc_status esc_llvm_load(esc_error *err) {
#define IMPORT(pointer, name) {(void **)&pointer, name},
    static const struct {
        void **pointer;
        const char *name;
    } imports[] = {ESC_LLVM_IMPORTS(IMPORT)};
    /* LLVM's own wrappers for these are inline functions, which would link with it. */
    static const char *const initialisers[] = {NAME_OF(LLVM_NATIVE_TARGETINFO), NAME_OF(LLVM_NATIVE_TARGET),
                                               NAME_OF(LLVM_NATIVE_TARGETMC), NAME_OF(LLVM_NATIVE_ASMPRINTER),
                                               NAME_OF(LLVM_NATIVE_ASMPARSER)};
    static bool is_loaded;
    if (is_loaded) return ESC_OK;

    void *library = dlopen(ESC_LLVM_LIBRARY, RTLD_LAZY);
    if (!library) return refuse(err);
    for (size_t i = 0; i < ESC_COUNT(imports); i++)
        if (!(*imports[i].pointer = dlsym(library, imports[i].name))) return refuse(err);
    for (size_t i = 0; i < ESC_COUNT(initialisers); i++) {
        void (*initialise)(void) = (void (*)(void))dlsym(library, initialisers[i]);
        if (!initialise) return refuse(err);
        initialise();
    }
    is_loaded = true;
    return ESC_OK;
}
