/* Buffers, copies, mappings and exchange. */
#include "walk.h"

#include <stddef.h>

static gsh_view some_shape(void) {
    return any_shape(any_dtype(), (int32_t)random_below(GSH_MAX_NDIM + 1));
}

static const gsh_buffer_desc *buffer_desc(void) {
    if (chance(4))
        return NULL;
    return DESC(gsh_buffer_desc, label(), label(), choice(GSH_MEMORY_PINNED), reserved(),
                size(ANY_OF(int64_t, 0, 0, 1, 48, 4096)));
}

MOVE(allocate, 0) {
    const int64_t nbytes = size(chance(4) ? random_below(40) : LAYOUT_BYTES + random_below(999));
    if (judge(gsh_buffer_allocate(LOCAL(stream), nbytes, buffer_desc(), NEW(buffer))))
        EXPECT(made->count == nbytes && !made->marked);
}

MOVE(allocate_pitched, 0) {
    gsh_view shape = any_shape(any_dtype(), 2 + (int32_t)random_below(2));
    shape.shape[0] = size(shape.shape[0]);
    if (is_empty(shape))
        return;
    judge(gsh_view_allocate_pitched(LOCAL(stream), constant(shape.dtype, LAST_DTYPE),
                                    constant(shape.ndim, GSH_MAX_NDIM), pointer(shape.shape),
                                    buffer_desc(), new_view()));
}

MOVE(slice, 0) {
    const entity parent = *subject[KIND_buffer];
    const int64_t start = random_below((parent.count < 999 ? parent.count : 999) + 1);
    const int64_t offset = number(start), nbytes = number(parent.count - start);
    if (judge(gsh_buffer_slice(LOCAL(buffer), offset, nbytes, NEW(buffer)))) {
        EXPECT(offset >= 0 && nbytes >= 0 && nbytes <= parent.count - offset);
        EXPECT(made->count == nbytes && made->marked == parent.marked);
    }
}

PLAIN_MOVE(0, gsh_buffer_get_info, A(buffer), INFO(gsh_buffer_info))
PLAIN_MOVE(0, gsh_buffer_get_pointer, A(buffer), OUT(void *))

static gsh_status get_default_stream(void *context, void **native) {
    *native = context;
    return GSH_OK;
}

PLAIN_MOVE(0, gsh_buffer_add_sharer, A(buffer), spoils(WRONG) ? NULL : get_default_stream, NULL)
PLAIN_MOVE(0, gsh_buffer_copy_sharers, A(buffer), A(buffer))
PLAIN_MOVE(0, gsh_buffer_poll, A(buffer), timeout(), OUT(int32_t))
PLAIN_MOVE(0, gsh_buffer_poll_with_stream, A(buffer), A(stream), timeout(), OUT(int32_t))

MOVE(copy_view, 0) {
    const gsh_view shape = some_shape();
    judge(gsh_view_copy(A(stream), view_of(shape, OUTPUT), view_of(shape, INPUT)));
}

MOVE(convert_view, 0) {
    const gsh_view shape = some_shape();
    gsh_view source = shape;
    source.dtype = GSH_INT8;
    int32_t overflowed = 0;
    judge(gsh_view_convert(A(stream), view_of(shape, OUTPUT), zeros(source),
                           chance(2) ? &overflowed : NULL));
    EXPECT(!overflowed);
}

PLAIN_MOVE(0, gsh_view_fill, A(stream), view_of(some_shape(), OUTPUT), pointer(noise()))

PLAIN_MOVE(0, gsh_graph_create, LOCAL(device), NEW(graph))

PLAIN_MOVE(NEEDS(graph), gsh_graph_get_device, A(graph), OUT(gsh_device))

static gsh_graph open_graph(void) {
    if (subject[KIND_graph]->marked)
        must_fail();
    return LOCAL(graph);
}

MOVE(record_copy, NEEDS(graph)) {
    const gsh_view shape = some_shape();
    judge(gsh_graph_add_copy(open_graph(), view_of(shape, OUTPUT | BUFFER_ONLY),
                             view_of(shape, BUFFER_ONLY)));
}

PLAIN_MOVE(NEEDS(graph), gsh_graph_add_fill, open_graph(),
           view_of(some_shape(), OUTPUT | BUFFER_ONLY), pointer(noise()))
PLAIN_MOVE(NEEDS(graph) | NEEDS(launch), gsh_graph_add_launch, open_graph(), A(launch))

MOVE(run_graph, NEEDS(graph)) {
    subject[KIND_graph]->marked |= judge(gsh_graph_run(A(stream), LOCAL(graph)));
}

MOVE(map, 0) {
    const int32_t access =
        ANY_OF(int32_t, GSH_ACCESS_READ, GSH_ACCESS_WRITE, GSH_ACCESS_READ_WRITE);
    const gsh_view *view = view_of(some_shape(), BUFFER_ONLY | (access > 1 ? OUTPUT : INPUT));
    judge(gsh_mapping_create(A(stream), view, constant(access, GSH_ACCESS_READ_WRITE),
                             NEW_OR_NULL(event), NEW(mapping)));
}

PLAIN_MOVE(NEEDS(mapping), gsh_mapping_get_device, A(mapping), OUT(gsh_device))
PLAIN_MOVE(NEEDS(mapping), gsh_mapping_get_view, A(mapping), INFO(gsh_view))

MOVE(unmap, NEEDS(mapping)) {
    if (subject[KIND_mapping]->marked)
        must_fail();
    subject[KIND_mapping]->marked |=
        judge(gsh_mapping_unmap(A(stream), LOCAL(mapping), NEW_OR_NULL(event)));
}

static void settle_debt(void *context) {
    --*(int64_t *)context;
}

/* The stream is never another device's, since the CPU cannot tell a GPU's address from its own. */
static void borrow(__typeof__(gsh_view_import) *take, void *memory) {
    const bool whole = chance(2) || (take == gsh_view_register && seams_are_reported());
    gsh_view view = whole ? DENSE(GSH_UINT8, LAYOUT_BYTES) : laid_out(some_shape(), INPUT);
    view = flagged(in_host(memory, view), chance(4) ? GSH_VIEW_READ_ONLY : 0);
    const gsh_import_desc *desc = DESC(gsh_import_desc, settle_debt, &deleters_owed);
    /* A deleter without its context would be the caller's fault. */
    if (desc->struct_size == offsetof(gsh_import_desc, context))
        return;
    if (judge(take(LOCAL(stream), given(view, INPUT), desc, new_view())))
        deleters_owed += desc->struct_size >= (int64_t)sizeof *desc;
}

MOVE(import_memory, 0) {
    borrow(gsh_view_import, lent[side].device_memory);
}

MOVE(register_memory, 0) {
    borrow(gsh_view_register, lent[side].host_memory);
}

MOVE(find_pointers_device, ONE_SIDED) {
    if (!is_gpu(GOOD(device)))
        may_fail();
    judge(gsh_pointer_get_device(spoils(WRONG) ? (void *)16 : lent[side].device_memory,
                                 OUT(gsh_device)));
}

PLAIN_MOVE(0, gsh_dlpack_get_device, A(buffer), OUT(int32_t), OUT(int32_t))

MOVE(pass_through_dlpack, 0) {
    const int32_t version = chance(2) ? GSH_DLPACK_UNVERSIONED : 0,
                  known = 2 * GSH_DLPACK_AS_CPU - 1;
    const int32_t manner = ANY_OF(int32_t, 0, 0, GSH_DLPACK_NO_WAIT, GSH_DLPACK_COPIED);
    void **tensor = OUT(void *);
    may_fail(); /* DLPack cannot say every layout. */
    if (!judge(gsh_dlpack_export(A(stream), view_of(some_shape(), BUFFER_ONLY),
                                 bits(version | manner, known), tensor)))
        return;
    judge(gsh_dlpack_find_device(pointer(*tensor), bits(version, known), OUT(gsh_device)));
    /* After a refusal the tensor is still the caller's. */
    while (!judge(
        gsh_dlpack_import(LOCAL(stream), pointer(*tensor), bits(version, known), new_view())))
        continue;
}
