/*
 * Modules. An image only declares built-in kernels and the sizes of their parameters:
 *
 *     accelport-double-module
 *     accelport_invert 88
 *     end
 *
 * PTX and cubins are read for the same two things, and their instructions are ignored.
 */
#include <ctype.h>
#include <elf.h>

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

static bool add_aligned(Kernel *kernel, int bytes, int alignment) {
    int count = kernel->parameters, end = count ? kernel->offsets[count - 1] + kernel->sizes[count - 1] : 0;
    if (count == MAX_PARAMETERS || bytes < 1 || bytes > UINT8_MAX || alignment < 1) return false;
    kernel->offsets[count] = (unsigned short)((end + alignment - 1) / alignment * alignment);
    kernel->sizes[kernel->parameters++] = (unsigned char)bytes;
    return kernel->offsets[count] + bytes <= 8 * MAX_PARAMETERS;
}

static bool add_parameter(Kernel *kernel, int bytes) {
    return (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8) && add_aligned(kernel, bytes, bytes);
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
            int bits, alignment, bytes;
            at += strlen(".param");
            bool added = sscanf(at, " .align %d .b8 %*[^[][%d]", &alignment, &bytes) == 2
                             ? add_aligned(kernel, bytes, alignment)
                             : sscanf(at, " .%*1[usbf]%d", &bits) == 1 && add_parameter(kernel, bits / 8);
            if (!added) return BAD_IMAGE;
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

/* An attribute of format 4 has a length and a body. The body of attribute 0x17 describes one parameter. */
static Status read_attributes(Kernel *kernel, const uint16_t *at, const uint16_t *end) {
    for (; at < end; at += 2 + ((at[0] & 0xff) == 4 ? at[1] / 2 : 0)) {
        if (at[0] != 0x1704) continue;
        int index = at[4], offset = at[5], bytes = at[7] >> 2;
        if (index >= MAX_PARAMETERS || bytes > UINT8_MAX || offset + bytes > 8 * MAX_PARAMETERS) return BAD_IMAGE;
        kernel->offsets[index] = (unsigned short)offset;
        kernel->sizes[index] = (unsigned char)bytes;
        kernel->parameters++;
    }
    return OK;
}

static Status parse_cubin(Object *module, const char *image) {
    const Elf64_Ehdr *file = (const Elf64_Ehdr *)image;
    if (strncmp(image, ELFMAG, SELFMAG) || file->e_machine != EM_CUDA) return BAD_IMAGE;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + file->e_shoff);
    for (const Elf64_Shdr *section = sections; section < sections + file->e_shnum; section++) {
        const char *name = image + sections[file->e_shstrndx].sh_offset + section->sh_name;
        if (!skip(&name, NULL, ".nv.info.")) continue;
        const uint16_t *attributes = (const uint16_t *)(image + section->sh_offset);
        TRY(read_attributes(declare(module, &name, NULL), attributes, attributes + section->sh_size / 2));
    }
    return OK;
}

Status module_load_cubin(int device, const char *image, Handle *handle) {
    REQUIRE(image && handle);
    Object *module = module_new(device);
    return finish(module, parse_cubin(module, image), handle);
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
