#include "loader.h"

#include "cpu.h"

#include <base/error.h>
#include <base/host.h>
#include <base/locks.h>
#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SHARED_ALIGNMENT = 1024 };

static Elf64_Phdr *find_thread_segment(char *binary) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)binary;
    for (int i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr *segment = (Elf64_Phdr *)(binary + header->e_phoff) + i;
        if (segment->p_type == PT_TLS)
            return segment;
    }
    return NULL;
}

/* Appends dynamic shared memory to the thread-local segment, and gives its offset there. */
static gsh_status add_shared_memory(char *binary, uint64_t *offset) {
    Elf64_Phdr *segment = find_thread_segment(binary);
    if (!segment)
        return fail(GSH_INVALID_IMAGE, "the image is damaged: it has no thread-local segment");
    *offset = (segment->p_memsz / SHARED_ALIGNMENT + 1) * SHARED_ALIGNMENT;
    segment->p_memsz = *offset + (uint64_t)cpu_max_shared_bytes();
    if (segment->p_align < SHARED_ALIGNMENT)
        segment->p_align = SHARED_ALIGNMENT;
    return GSH_OK;
}

static const Elf64_Shdr *section_at(const char *binary, int index) {
    return (const Elf64_Shdr *)(binary + ((const Elf64_Ehdr *)binary)->e_shoff) + index;
}

/* Whether the dynamic loader has any say in the address of that symbol. */
static bool is_relocated(const char *binary, uint64_t symbol) {
    for (int i = 0; i < ((const Elf64_Ehdr *)binary)->e_shnum; i++) {
        const Elf64_Shdr *section = section_at(binary, i);
        if (section->sh_type != SHT_RELA || section->sh_offset % 8 != 0)
            continue;
        const Elf64_Rela *entries = (const Elf64_Rela *)(binary + section->sh_offset);
        for (uint64_t k = 0; k < section->sh_size / sizeof *entries; k++)
            if (ELF64_R_SYM(entries[k].r_info) == symbol)
                return true;
    }
    return false;
}

static void bind_hook(const char *binary, const Elf64_Shdr *table, symbol_finder find,
                      Elf64_Sym *symbol) {
    if (table->sh_link >= ((const Elf64_Ehdr *)binary)->e_shnum)
        return;
    const Elf64_Shdr *names = section_at(binary, (int)table->sh_link);
    if (names->sh_type != SHT_STRTAB || symbol->st_name >= names->sh_size)
        return;
    const char *name = binary + names->sh_offset + symbol->st_name;
    const uintptr_t address = memchr(name, 0, names->sh_size - symbol->st_name) ? find(name) : 0;
    if (address) {
        symbol->st_shndx = SHN_ABS;
        symbol->st_value = address;
    }
}

/* Defines each `extern __shared__` name, and makes every definition local. Else a kernel called
 * "step" would be the C library's, and two loads would share a template's variables. */
static gsh_status bind_symbols(char *binary, const Elf64_Shdr *table, symbol_finder find,
                               loaded_binary *out) {
    Elf64_Sym *symbols = (Elf64_Sym *)(binary + table->sh_offset);
    const uint64_t count = table->sh_size / sizeof(Elf64_Sym);
    for (Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
        const int type = ELF64_ST_TYPE(symbol->st_info);
        if (symbol->st_shndx == SHN_UNDEF && type == STT_TLS) {
            if (!is_relocated(binary, (uint64_t)(symbol - symbols)))
                return fail(GSH_INVALID_IMAGE,
                            "the linker has put an extern __shared__ array outside the module's "
                            "memory; declare it outside any unnamed namespace");
            if (!out->dynamic_offset)
                TRY(add_shared_memory(binary, &out->dynamic_offset));
            symbol->st_shndx = 1;
            symbol->st_value = out->dynamic_offset;
        } else if (symbol->st_shndx == SHN_UNDEF && find) {
            bind_hook(binary, table, find, symbol);
        }
        if (symbol->st_shndx != SHN_UNDEF)
            symbol->st_info = ELF64_ST_INFO(STB_LOCAL, type);
    }
    out->thread_bytes = find_thread_segment(binary) ? find_thread_segment(binary)->p_memsz : 0;
    return GSH_OK;
}

static gsh_status prepare(char *binary, symbol_finder find, loaded_binary *out) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)binary;
    const bool aligned = header->e_phoff % 8 == 0 && header->e_shoff % 8 == 0;
    for (int i = 0; aligned && i < header->e_phnum; i++) {
        const Elf64_Phdr *segment = (const Elf64_Phdr *)(binary + header->e_phoff) + i;
        if (segment->p_type == PT_LOAD)
            out->image_bytes = segment->p_vaddr + segment->p_memsz;
    }
    for (int i = 0; aligned && i < header->e_shnum; i++) {
        const Elf64_Shdr *section = section_at(binary, i);
        if (section->sh_type == SHT_DYNSYM && section->sh_offset % 8 == 0)
            return bind_symbols(binary, section, find, out);
    }
    return fail(GSH_INVALID_IMAGE, "the image is damaged, or was not linked with -shared");
}

/* With the process's number, which means the same to a debugger. Each `spelling` gives other text
 * for the same path. */
static phrase name_file(int file, uint32_t spelling) {
    char process[32] = "", detour[2 * 32 + 1] = "";
    for (char *at = detour; spelling; spelling /= 2)
        at = stpcpy(at, spelling % 2 ? "./" : "/");
    phrase path;
    const bool known = readlink("/proc/self", process, sizeof process - 1) > 0;
    snprintf(path.chars, sizeof path.chars, "/proc/%s/%sfd/%d", known ? process : "self", detour,
             file);
    return path;
}

/* Not by linking, since a sanitizer's own __tls_get_addr guesses at the memory that it is given. */
static gsh_status find_thread_memory(loaded_binary *self) {
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    self->find_thread_address = libc ? dlsym(libc, "__tls_get_addr") : NULL;
    if (!self->find_thread_address ||
        dlinfo(self->library, RTLD_DI_TLS_MODID, &self->thread_module) != 0)
        return fail(GSH_BACKEND_ERROR, "cannot find a module's thread-local memory: %s", dlerror());
    dlclose(libc);
    return GSH_OK;
}

static gsh_status open_library(loaded_binary *self) {
    static _Atomic uint32_t spellings;
    /* dlopen goes by the path first, and an object may outlive the descriptor that named it. */
    phrase path = name_file(self->file, 0);
    for (void *old; (old = dlopen(path.chars, RTLD_LAZY | RTLD_NOLOAD));) {
        dlclose(old);
        path = name_file(self->file, ++spellings);
    }
    if (access(path.chars, R_OK) != 0)
        return fail(GSH_BACKEND_ERROR, "modules load through /proc, but %s: %m", path.chars);
    self->library = dlopen(path.chars, RTLD_NOW | RTLD_LOCAL);
    struct link_map *map = NULL;
    if (!self->library || dlinfo(self->library, RTLD_DI_LINKMAP, &map) != 0) {
        const char *reason = dlerror();
        if (strncmp(reason, path.chars, strlen(path.chars)) == 0)
            reason += strlen(path.chars) + strlen(": ");
        return fail(GSH_INVALID_IMAGE, "the module cannot be loaded: %s", reason);
    }
    self->base = map->l_addr;
    return find_thread_memory(self);
}

/* Most of the process's descriptors are left to the program. */
static void spare_descriptor(loaded_binary *self) {
    struct rlimit most;
    if (getrlimit(RLIMIT_NOFILE, &most) == 0 && (rlim_t)self->file >= most.rlim_cur / 4) {
        close(self->file);
        self->file = -1;
    }
}

gsh_status binary_load(const void *binary, int64_t nbytes, symbol_finder find, loaded_binary *out) {
    OWNED char *copy = NULL;
    TRY(host_allocate(nbytes, &copy));
    memcpy(copy, binary, (size_t)nbytes);
    loaded_binary self = {0};
    TRY(prepare(copy, find, &self));
    self.file = memfd_create("gpushim module", MFD_CLOEXEC);
    if (self.file < 0)
        return fail(GSH_BACKEND_ERROR, "cannot open a file for a module: %m");
    gsh_status status = GSH_OK;
    for (int64_t done = 0; status == GSH_OK && done < nbytes;) {
        const ssize_t wrote = write(self.file, copy + done, (size_t)(nbytes - done));
        if (wrote < 0 && errno != EINTR)
            status = fail(GSH_OUT_OF_MEMORY, "cannot hold a module's image in memory: %m");
        done += wrote > 0 ? wrote : 0;
    }
    /* A fork does not wait for the system's loader, and would leave the child its lists half made.
     */
    lock(LOCK_LOADER);
    if (status == GSH_OK)
        status = open_library(&self);
    unlock(LOCK_LOADER);
    if (status != GSH_OK) {
        binary_unload(&self);
        return status;
    }
    spare_descriptor(&self);
    *out = self;
    return GSH_OK;
}

void binary_unload(loaded_binary *self) {
    lock(LOCK_LOADER);
    if (self->library)
        dlclose(self->library);
    unlock(LOCK_LOADER);
    if (self->file >= 0)
        close(self->file);
}
