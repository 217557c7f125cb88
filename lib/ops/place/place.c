/* Where work runs. Any kind of object has a say, so this comes after them all. */
#include <base/descriptor.h>
#include <base/error.h>
#include <core/device/device.h>
#include <inttypes.h>

#define FROM_INFO(kind)                                                                            \
    do {                                                                                           \
        gsh_##kind##_info info = {.struct_size = sizeof info};                                     \
        TRY(gsh_##kind##_get_info((gsh_##kind){id}, &info));                                       \
        *out = info.device;                                                                        \
        return GSH_OK;                                                                             \
    } while (0)

static gsh_status find_home(uint64_t id, gsh_device *out) {
    if (id == 0)
        return fail(GSH_INVALID_HANDLE, "a handle is null: its object was released or never made");
    switch (handle_get_kind(id)) {
    case KIND_DEVICE:
        *out = (gsh_device){id};
        return GSH_OK;
    case KIND_STREAM:
        return gsh_stream_get_device((gsh_stream){id}, out);
    case KIND_EVENT:
        return gsh_event_get_device((gsh_event){id}, out);
    case KIND_MAPPING:
        return gsh_mapping_get_device((gsh_mapping){id}, out);
    case KIND_SURFACE:
        return gsh_surface_get_device((gsh_surface){id}, out);
    case KIND_LAUNCH:
        return gsh_launch_get_device((gsh_launch){id}, out);
    case KIND_GRAPH:
        return gsh_graph_get_device((gsh_graph){id}, out);
    case KIND_BUFFER:
        FROM_INFO(buffer);
    case KIND_ARRAY:
        FROM_INFO(array);
    case KIND_TEXTURE:
        FROM_INFO(texture);
    case KIND_MODULE:
        FROM_INFO(module);
    case KIND_KERNEL:
        FROM_INFO(kernel);
    case KIND_CSR:
        FROM_INFO(csr);
    case KIND_SOLVER:
        FROM_INFO(solver);
    case KIND_OPERATOR:
        FROM_INFO(operator);
    case KIND_COMMUNICATOR:
    case KIND_SNAPSHOT:
    case KIND_COUNT:
        break;
    }
    return fail(GSH_INVALID_HANDLE, "handle 0x%" PRIx64 " names nothing on a device", id);
}

static const char *role_of(handle_kind kind) {
    return kind == KIND_DEVICE ? "work that was asked for" : handle_kind_name(kind);
}

typedef struct choice {
    device *home; /* that the work must run on, and the kind of handle that first said so */
    handle_kind reason;
    device *preferred; /* by the ends of a copy */
    gsh_stream named;
} choice;

static gsh_status consider(choice *self, uint64_t id, bool copies) {
    gsh_device handle;
    device *owner;
    TRY(find_home(id, &handle));
    TRY(device_resolve(handle, &owner));
    const handle_kind kind = handle_get_kind(id);
    if (kind == KIND_STREAM && !self->named.id)
        self->named.id = id;
    if (copies && kind == KIND_BUFFER) {
        if (!self->preferred || self->preferred->backend->is_host)
            self->preferred = owner;
    } else if (!self->home) {
        self->home = owner;
        self->reason = kind;
    } else if (owner != self->home) {
        return fail(GSH_WRONG_DEVICE,
                    "the %s is on %s, but %s %s is on %s; work cannot span different devices, so "
                    "upload the data to one",
                    role_of(self->reason), self->home->id, kind == self->reason ? "another" : "the",
                    role_of(kind), owner->id);
    }
    return GSH_OK;
}

gsh_status gsh_stream_choose(const uint64_t *handles, int64_t count, int32_t flags,
                             gsh_device *device, gsh_stream *stream) {
    if (device)
        *device = (gsh_device){0};
    if (stream)
        *stream = (gsh_stream){0};
    TRY(check_flags("gsh_stream_choose", flags, GSH_CHOOSE_FOR_COPY));
    if (count < 0)
        return fail(GSH_INVALID_ARGUMENT, "count is %" PRId64 ", but cannot be negative", count);
    if (count > 0)
        REQUIRE(handles);
    choice made = {0};
    for (int64_t i = 0; i < count; i++)
        TRY(consider(&made, handles[i], flags & GSH_CHOOSE_FOR_COPY));
    gsh_device home;
    if (count == 0)
        TRY(gsh_device_find(NULL, &home));
    else
        home = device_handle(made.home ? made.home : made.preferred);
    if (stream && !made.named.id)
        TRY(gsh_device_get_stream(home, &made.named));
    if (device)
        *device = home;
    if (stream)
        *stream = made.named;
    return GSH_OK;
}
