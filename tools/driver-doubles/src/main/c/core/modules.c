/*
 * Modules. An image only declares built-in kernels and the sizes of their parameters:
 *
 *     accelport-double-module
 *     accelport_invert 88
 *     end
 *
 * PTX is read for the same two things, and its instructions are ignored.
 */
#include <ctype.h>

#include "internal.h"

static const char MAGIC[] = "accelport-double-module\n";

static void dispose(Object *module) {
    size_t cursor = 0;
    for (Object *object; (object = object_next(&cursor));) {
        if (object->kind == KERNEL && ((Kernel *)object)->module == module->handle) object_delete(object);
    }
    free(module);
}

static Object *module_new(int device) {
    Object *module = object_new(sizeof *module, MODULE, device);
    module->dispose = dispose;
    return module;
}

static Status finish(Object *module, Status status, Handle *handle) {
    if (status) {
        object_delete(module);
    } else {
        *handle = module->handle;
    }
    return status;
}

static Kernel *declare(Object *module, const char **at, const char *end) {
    Kernel *kernel = object_new(sizeof *kernel, KERNEL, module->device);
    kernel->object.builtin = true;
    kernel->module = module->handle;
    for (int i = 0; i < MAX_NAME - 1 && *at != end && (isalnum((unsigned char)**at) || **at == '_'); i++) {
        kernel->name[i] = *(*at)++;
    }
    return kernel;
}

static bool add_parameter(Kernel *kernel, int bytes) {
    if (kernel->parameters == MAX_PARAMETERS || (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8)) return false;
    kernel->sizes[kernel->parameters++] = (unsigned char)bytes;
    return true;
}

static bool skip(const char **at, const char *end, const char *text) {
    const char *c = *at;
    for (; *text; text++, c++) {
        if (c == end || *c != *text) return false;
    }
    *at = c;
    return true;
}

static Status parse(Object *module, const char *at, const char *end) {
    if (!skip(&at, end, MAGIC)) return BAD_IMAGE;
    while (!skip(&at, end, "end\n")) {
        Kernel *kernel = declare(module, &at, end);
        if (!skip(&at, end, " ")) return BAD_IMAGE;
        while (!skip(&at, end, "\n")) {
            if (at == end || !add_parameter(kernel, *at++ - '0')) return BAD_IMAGE;
        }
        if (!kernel_is_builtin(kernel)) return BAD_IMAGE;
    }
    return OK;
}

/* The limit is 0 where the vendor's call takes no length. */
Status module_load(int device, const char *image, size_t limit, Handle *handle) {
    REQUIRE(image && handle);
    Object *module = module_new(device);
    return finish(module, parse(module, image, limit ? image + limit : NULL), handle);
}

static Status parse_ptx(Object *module, const char *text) {
    if (!strstr(text, ".version") || !strstr(text, ".target")) return BAD_IMAGE;
    for (const char *at = text; (at = strstr(at, ".entry"));) {
        at += strlen(".entry");
        at += strspn(at, " \t\r\n");
        Kernel *kernel = declare(module, &at, NULL);
        const char *close = strchr(at, ')');
        if (!close || !strchr(close, '}')) return BAD_IMAGE;
        while ((at = strstr(at, ".param")) && at < close) {
            int bits;
            at += strlen(".param");
            if (sscanf(at, " .%*1[usbf]%d", &bits) != 1 || !add_parameter(kernel, bits / 8)) return BAD_IMAGE;
        }
        at = close;
    }
    return OK;
}

Status module_load_ptx(int device, const char *text, Handle *handle) {
    REQUIRE(text && handle);
    Object *module = module_new(device);
    return finish(module, parse_ptx(module, text), handle);
}

Status module_unload(int device, Handle handle) {
    Object *module;
    TRY(object_find(handle, MODULE, device, &module));
    object_delete(module);
    return OK;
}

Status module_kernel(int device, Handle handle, const char *name, Handle *found) {
    Object *module;
    REQUIRE(name && found);
    TRY(object_find(handle, MODULE, device, &module));
    size_t cursor = 0;
    for (Object *object; (object = object_next(&cursor));) {
        Kernel *kernel = (Kernel *)object;
        if (object->kind == KERNEL && kernel->module == handle && !strcmp(kernel->name, name) && kernel_is_builtin(kernel)) {
            *found = object->handle;
            return OK;
        }
    }
    return NOT_FOUND;
}
