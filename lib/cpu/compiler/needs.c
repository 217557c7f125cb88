#include "needs.h"

#include "assembly.h"
#include "uses.h"
#include <cpu/cpu.h>
#include <cpu/layout.h>

#include <base/error.h>
#include <base/host.h>
#include <compiler/symbol.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool has(token text, const char *part) {
    return text.length && memmem(text.chars, (size_t)text.length, part, strlen(part)) != NULL;
}

static gsh_status add_kernel(mentions *all, const labels *defined, token symbol,
                             module_needs *out) {
    const char *alias = memchr(symbol.chars, '.', (size_t)symbol.length);
    kernel_needs found = {
        .symbol = {symbol.chars, alias ? (int)(alias - symbol.chars) : symbol.length}};
    OWNED bool *counted = NULL;
    TRY(host_allocate(defined->count + 1, &counted));
    mentions_forget(all);
    mentions_follow(all, found.symbol);
    bool uses_shared = false, uses_volatile = false;
    for (const mention *each = all->items; each < all->items + all->count; each++) {
        if (!each->reached)
            continue;
        uses_volatile |= has(each->to, "__tsan_") && has(each->to, "volatile");
        found.may_signal |= has(each->to, "_thread_fence") || has(each->to, "gsh_watch_order");
        if (each->kind != MENTION_THREAD_VARIABLE || !layout_names_variable(each->to))
            continue;
        uses_shared = true;
        const label *variable = labels_find(defined, each->to);
        if (variable && !counted[variable - defined->items]) {
            counted[variable - defined->items] = true;
            found.shared_bytes += variable->nbytes;
        }
    }
    found.needs_lockstep = uses_shared && uses_volatile;
    TRY(host_grow(&out->kernels, out->count, sizeof found));
    out->kernels[out->count++] = found;
    return GSH_OK;
}

static bool may_need_lockstep(const mentions *all) {
    for (const mention *each = all->items; each < all->items + all->count; each++)
        if (has(each->to, "__tsan_") && has(each->to, "volatile") && !uses_is_ours(each->from))
            return true;
    return false;
}

/* A call through a pointer may reach any function whose address is taken. */
static bool takes_addresses(const mentions *all) {
    for (const mention *each = all->items; each < all->items + all->count; each++)
        if (each->kind == MENTION_ADDRESS && mentions_say(all, each->to, MENTION_IS_FUNCTION) &&
            !uses_is_ours(each->from) && !uses_is_ours(each->to))
            return true;
    return false;
}

gsh_status needs_read(const char *assembly, bool has_branch_hooks, module_needs *out) {
    __attribute__((cleanup(mentions_clear))) mentions all = {0};
    __attribute__((cleanup(labels_clear))) labels defined = {0};
    TRY(uses_read(assembly, &all));
    TRY(labels_read(assembly, &defined));
    /* Each kernel's runner has a function that gives its address. */
    for (const mention *each = all.items; each < all.items + all.count; each++)
        if (each->kind == MENTION_ADDRESS && has(each->from, "3gsh3cpu") &&
            has(each->from, "7addressEv") && mentions_say(&all, each->to, MENTION_IS_FUNCTION) &&
            !has(each->to, "7addressEv"))
            TRY(add_kernel(&all, &defined, each->to, out));
    out->has_function_pointers = takes_addresses(&all);
    const bool all_need = out->has_function_pointers && may_need_lockstep(&all);
    for (kernel_needs *each = out->kernels; each < out->kernels + out->count; each++) {
        each->needs_lockstep = has_branch_hooks && (each->needs_lockstep || all_need);
        out->lockstep_count += each->needs_lockstep;
    }
    return GSH_OK;
}

void needs_clear(module_needs *self) {
    free(self->kernels);
}

static gsh_status refuse_shared(const kernel_needs *kernel, int64_t most, const char *file_name,
                                writer *log) {
    OWNED char *symbol = NULL;
    OWNED char *name = NULL;
    OWNED char *parameters = NULL;
    TRY(host_copy_text(kernel->symbol.chars, kernel->symbol.length, &symbol));
    TRY(symbol_split(symbol, &name, &parameters));
    writer_add(log,
               "%s: error: kernel \"%s\" uses %" PRId64 " bytes of static shared memory, and a GPU "
               "has %" PRId64 "; declare it extern __shared__, and ask for it at the launch\n",
               file_name, name, kernel->shared_bytes, most);
    return GSH_COMPILE_ERROR;
}

gsh_status needs_add_notes(const module_needs *self, const char *file_name, writer *log,
                           writer *out) {
    property_value most;
    cpu_get_property(NULL, PROPERTY_shared_memory_per_block, &most);
    for (const kernel_needs *each = self->kernels; each < self->kernels + self->count; each++) {
        const token name = each->symbol;
        if (each->shared_bytes > most.number)
            return refuse_shared(each, most.number, file_name, log);
        writer_add(out, ".set " NOTE_SHARED_BYTES "%.*s, %" PRId64 "\n", name.length, name.chars,
                   each->shared_bytes);
        if (each->may_signal)
            writer_add(out, ".set " NOTE_SIGNALS "%.*s, 1\n", name.length, name.chars);
        if (each->needs_lockstep)
            writer_add(out, ".set " NOTE_LOCKSTEP "%.*s, 1\n", name.length, name.chars);
    }
    return GSH_OK;
}
