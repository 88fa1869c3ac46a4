/* vm/front/jvm/loaders.c: class loaders and modules, as far as code finds classes, resources and services by them.
 * The JDK's classes have no loader, and the rest share one. All share one module, which only the JDK may see. */
#include "vm/front/jvm/host.h"

#include <string.h>

static esc_word module(jvm_call *c) { return jvm_ref(jvm_named_object(c, "java/lang/Module", "")); }

static esc_word application_loader(jvm_call *c) {
    return jvm_ref(jvm_named_object(c, "jdk/internal/loader/ClassLoaders$AppClassLoader", ""));
}

static esc_word platform_loader(jvm_call *c) {
    return jvm_ref(jvm_named_object(c, "jdk/internal/loader/ClassLoaders$PlatformClassLoader", ""));
}

static esc_word loader_of(jvm_call *c) {
    return !c->args[0].ref || jvm_mirrored(c->vm, c->args[0].ref)->module ? jvm_ref(NULL) : application_loader(c);
}

/* It has nothing but its name. */
static esc_word package_of(jvm_call *c) {
    const jvm_class *class = jvm_mirrored(c->vm, c->args[0].ref);
    if (class->is_primitive || class->component) return jvm_ref(NULL);
    const char *name = strndupa(class->title, jvm_package_length(class));
    esc_object *package = jvm_named_object(c, "java/lang/Package", name);
    if (!jvm_get(c->vm, package, "name").ref)
        jvm_set(c->vm, package, "name", jvm_ref(jvm_literal_now(c->vm, esc_arena_format(c->vm->arena, "%s", name))));
    return jvm_ref(package);
}

static void add_to_list(jvm_call *c, esc_object *const *list, esc_object *element) {
    jvm_invoke(c, jvm_require_method(c->vm, "java/util/ArrayList", "add", "(Ljava/lang/Object;)Z"),
               (esc_word[]){jvm_ref(*list), jvm_ref(element)});
}

/* ---- Classes ---- */

static jvm_class *class_called(esc_jvm *vm, const char *title) {
    char *name = strdupa(title);
    bool is_well_formed = !strchr(name, '/') && !strchr(name, ';') == (*name != '[' || !strchr(name, 'L'));
    for (char *dot = name; (dot = strchr(dot, '.'));) *dot = '/';
    return is_well_formed ? jvm_load(vm, name) : NULL;
}

/* The datum says which argument is the name. Where it is the first, the second says whether to initialise. */
static esc_word find_class(jvm_call *c) {
    int64_t at = c->method->body->datum;
    if (!c->args[at].ref) return jvm_throw_null(c);
    jvm_class *class = class_called(c->vm, jvm_text(c->vm, c->args[at].ref));
    if (!class) return jvm_throw(c, "java/lang/ClassNotFoundException", "%s", jvm_text(c->vm, c->args[at].ref));
    if (at == 0 && c->args[1].i) jvm_initialise(c, class);
    return jvm_ref(jvm_mirror(c->vm, class));
}

static esc_word class_in_module(jvm_call *c) {
    jvm_class *class = class_called(c->vm, jvm_text(c->vm, c->args[1].ref));
    return jvm_ref(class && class->module ? jvm_mirror(c->vm, class) : NULL);
}

/* ---- Resources ---- */

static void check(const jvm_call *c, esc_status status, const esc_error *fault) {
    if (status != ESC_OK) jvm_fail(c->vm, ESC_E_INPUT, "%s", fault->message);
}

static jvm_bytes read_in(const jvm_call *c, const jvm_place *place, const char *name) {
    jvm_bytes bytes;
    esc_error fault;
    check(c, jvm_class_path_read(&c->vm->path, place, name, &bytes, &fault), &fault);
    if (bytes.count && !bytes.at) jvm_unsupported(c->vm, "reading %s, which is over a MiB, from a jar", name);
    return bytes;
}

/* It is the last argument. For a class, a name that does not start with a slash is in its package. */
static const char *resource_name(const jvm_call *c) {
    const char *name = jvm_text(c->vm, c->args[c->method->params.count - 1].ref);
    const jvm_class *class = c->method->owner == c->vm->class ? jvm_mirrored(c->vm, c->args[0].ref) : NULL;
    size_t package = class && *name != '/' ? jvm_package_length(class) : 0;
    return esc_arena_format(c->vm->arena, "%.*s%s%s", (int)package, package ? class->name : "", package ? "/" : "",
                            name + (*name == '/'));
}

static jvm_bytes read_in_jdk(const jvm_call *c, const char *name, const char **module) {
    jvm_bytes bytes;
    esc_error fault;
    check(c, jvm_image_find(&c->vm->path.image, name, &bytes, module, &fault), &fault);
    return bytes;
}

static esc_word open_resource(jvm_call *c) {
    if (!c->args[c->method->params.count - 1].ref) return jvm_throw_null(c);
    const char *name = resource_name(c), *module;
    jvm_bytes bytes = read_in_jdk(c, name, &module);
    for (uint32_t i = 0; !bytes.at && i < c->vm->path.places.count; i++)
        bytes = read_in(c, &c->vm->path.places.at[i], name);
    return jvm_ref(bytes.at ? jvm_construct_from(c, "java/io/ByteArrayInputStream", "([B)V", jvm_new_bytes(c, bytes))
                            : NULL);
}

static void add_address(jvm_call *c, esc_object *const *list, const char *form, const char *place, const char *name) {
    esc_object *text = jvm_new_string(c, esc_arena_format(c->vm->arena, form, place, name));
    add_to_list(c, list, jvm_construct_from(c, "java/net/URL", "(Ljava/lang/String;)V", text));
}

/* Gives all of its URLs, or the first. */
static esc_word locate_resource(jvm_call *c) {
    esc_jvm *vm = c->vm;
    if (!c->args[c->method->params.count - 1].ref) return jvm_throw_null(c);
    const char *name = resource_name(c), *module;
    esc_object **list = jvm_hold(c, jvm_construct(c, "java/util/ArrayList"));
    if (read_in_jdk(c, name, &module).at) add_address(c, list, "jrt:/%s/%s", module, name);
    for (const jvm_place *place = vm->path.places.at; place < vm->path.places.at + vm->path.places.count; place++)
        if (read_in(c, place, name).at)
            add_address(c, list, place->is_jar ? "jar:file:%s!/%s" : "file:%s/%s", place->path, name);
    if (strcmp(c->method->result, "Ljava/net/URL;") == 0)
        return jvm_get(vm, *list, "size").i
                   ? jvm_read(vm, jvm_element(vm, jvm_get(vm, *list, "elementData").ref, 0), 'L')
                   : jvm_ref(NULL);
    jvm_method *enumerate = jvm_require_method(vm, "java/util/Collections", "enumeration", NULL);
    jvm_initialise(c, enumerate->owner);
    return jvm_invoke(c, enumerate, (esc_word[]){jvm_ref(*list)});
}

/* ---- Services ---- */

static esc_word load_service(jvm_call *c) {
    if (!c->args[0].ref) return jvm_throw_null(c);
    esc_object *loader = jvm_new(c, c->method->owner, 0);
    jvm_set(c->vm, loader, "service", c->args[0]);
    return jvm_ref(loader);
}

static void read_provisions(jvm_call *c) {
    jvm_class_path *path = &c->vm->path;
    jvm_image_list_modules(&path->image);
    for (uint32_t i = 0; i < path->image.modules.count; i++) {
        jvm_bytes bytes;
        jvm_class_file file;
        esc_error fault;
        check(c, jvm_image_read(&path->image, path->image.modules.at[i], "module-info.class", &bytes, &fault), &fault);
        check(c, jvm_class_file_read(bytes.at, bytes.count, path->release, path->arena, &file, &fault), &fault);
        for (uint32_t k = 0; k < file.provisions.count; k++)
            ESC_PUSH(path->arena, c->vm->provisions, file.provisions.at[k]);
    }
}

static void add_provider(jvm_call *c, esc_object *const *list, const jvm_class *class) {
    if (!class) jvm_unsupported(c->vm, "a service whose provider %s is missing", c->vm->missing);
    add_to_list(c, list, jvm_construct(c, class->name));
}

/* The file has a class on each line, and comments after a hash. */
static void add_listed_providers(jvm_call *c, esc_object *const *list, jvm_bytes file) {
    char *rest = esc_arena_format(c->vm->arena, "%.*s", (int)file.count, file.at);
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        line += strspn(line, " \t");
        line[strcspn(line, " \t#")] = '\0';
        if (*line) add_provider(c, list, class_called(c->vm, line));
    }
}

/* Unlike the original, it makes all the providers at once, and afresh for each iterator. */
static esc_word providers(jvm_call *c) {
    esc_jvm *vm = c->vm;
    const jvm_class *service = jvm_mirrored(vm, jvm_get(vm, c->args[0].ref, "service").ref);
    esc_object **list = jvm_hold(c, jvm_construct(c, "java/util/ArrayList"));
    if (!vm->provisions.count) read_provisions(c);
    for (uint32_t i = 0; i < vm->provisions.count; i++)
        if (strcmp(vm->provisions.at[i].service, service->name) == 0)
            add_provider(c, list, jvm_load(vm, vm->provisions.at[i].provider));
    const char *listing = esc_arena_format(vm->arena, "META-INF/services/%s", service->title);
    for (uint32_t i = 0; i < vm->path.places.count; i++) {
        jvm_bytes file = read_in(c, &vm->path.places.at[i], listing);
        if (file.at) add_listed_providers(c, list, file);
    }
    return jvm_invoke(c, jvm_require_method(vm, "java/util/ArrayList", "iterator", NULL), (esc_word[]){jvm_ref(*list)});
}

#define LOADERS "java/lang/ClassLoader jdk/internal/loader/*"

const jvm_body jvm_loaders[] = {
    {"java/lang/Class", "getModule", module, JVM_FOR_THE_JDK},
    {"java/lang/Class java/lang/ClassLoader", "getClassLoader", loader_of},
    {"java/lang/ClassLoader java/lang/Thread", "getSystemClassLoader getContextClassLoader", application_loader},
    {"java/lang/ClassLoader", "getPlatformClassLoader", platform_loader},
    {"java/lang/Class", "getPackage", package_of},
    {"java/lang/Package", "getSpec* getImpl* isSealed getPackageInfo toString"},
    /* The natives that it would bring are in our tables, or else are named as missing. */
    {"java/lang/System", "loadLibrary", jvm_give_datum, JVM_FOR_THE_JDK},
    {"java/lang/Class", "forName0", find_class, JVM_THROWS, .datum = 0},
    {LOADERS, "loadClass", find_class, JVM_THROWS | JVM_SELDOM, .datum = 1, .descriptor = "(Ljava/lang/String;"},
    {"java/lang/Class", "forName", class_in_module, JVM_SELDOM, .descriptor = "(Ljava/lang/Module;"},
    {"java/lang/Class java/lang/Module " LOADERS, "getResourceAsStream getSystemResourceAsStream", open_resource,
     JVM_THROWS | JVM_SELDOM},
    {"java/lang/Class " LOADERS, "getResource getResources getSystemResource getSystemResources", locate_resource,
     JVM_THROWS | JVM_SELDOM},
    {"java/util/ServiceLoader", "load loadInstalled", load_service, JVM_THROWS | JVM_SELDOM,
     .descriptor = "(Ljava/lang/Class;"},
    {"java/util/ServiceLoader", "iterator", providers, JVM_SELDOM},
    {"java/util/ServiceLoader", "load stream reload toString"},
    {"java/lang/Module java/lang/ModuleLayer " LOADERS, "*"},
    {0},
};
