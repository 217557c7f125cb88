/* Releases, names, devices, streams, events and tracking. */
#include "walk.h"

static void try_release(kind of) {
    const entity *victim = subject[of];
    if (spoils(BAD_HANDLE))
        judge_release(release(of, bad_handle(of)));
    else if (victim->permanent || chance(2))
        judge_release(release(of, 0));
    else if (judge_release(release(of, victim->id)))
        bury(of, victim->id);
}

#define RELEASE_MOVE(name)                                                                         \
    MOVE(release_##name, NEEDS(name)) {                                                            \
        try_release(KIND_##name);                                                                  \
    }
RELEASED_KINDS(RELEASE_MOVE)

PLAIN_MOVE(0, gsh_status_get_name, spoils(WRONG) ? INT32_MIN : GSH_BREAKDOWN, TEXT)
PLAIN_MOVE(0, gsh_status_get_meaning, choice(GSH_INTERRUPTED), TEXT)
PLAIN_MOVE(0, gsh_dtype_get_name, constant(any_dtype(), LAST_DTYPE), TEXT)
PLAIN_MOVE(0, gsh_dtype_get_size, constant(any_dtype(), LAST_DTYPE), OUT(int64_t))
PLAIN_MOVE(0, gsh_memory_get_name, choice(GSH_MEMORY_REGISTERED), TEXT)
PLAIN_MOVE(0, gsh_capability_parse, pointer(words("sm_86")), OUT(int32_t), OUT(int32_t))
PLAIN_MOVE(0, gsh_property_get_info, choice(gsh_property_get_count() - 1), INFO(gsh_property_info))
PLAIN_MOVE(0, gsh_device_get_count, OUT(int32_t))

MOVE(ask_about_the_library, ONE_SIDED) {
    gsh_library_get_version(chance(2) ? NULL : room(4), NULL, room(4));
    gsh_cuda_get_versions(room(4), chance(2) ? NULL : room(4));
    EXPECT(gsh_error_get_message(chance(2) ? NULL : room(3), ANY_OF(int64_t, INT64_MIN, 0, 3)) > 0);
    EXPECT(gsh_error_describe(ANY_OF(int32_t, GSH_AXES_FORTRAN, -1), room(3), 3) > 0);
    if (!is_gpu(device))
        may_fail();
    judge(gsh_cuda_check());
}

MOVE(find_device, 0) {
    gsh_device *found = OUT(gsh_device);
    if (judge(gsh_device_find(words(" CPU"), found)))
        EXPECT(found->id == cpu.id);
}

PLAIN_MOVE(0, gsh_device_get, spoils(WRONG) ? ANY_OF(int32_t, -1, INT32_MAX) : 0, OUT(gsh_device))
PLAIN_MOVE(0, gsh_device_check, A(device))
PLAIN_MOVE(0, gsh_device_synchronize, A(device))
PLAIN_MOVE(0, gsh_device_poll, A(device), timeout(), OUT(int32_t))
PLAIN_MOVE(0, gsh_device_trim, A(device))
PLAIN_MOVE(0, gsh_device_has_capability, A(device), (int32_t)number(8), (int32_t)number(6),
           OUT(int32_t))
PLAIN_MOVE(0, gsh_device_get_integer, A(device), pointer(words("total_memory")), OUT(int64_t))
PLAIN_MOVE(0, gsh_device_get_text, A(device), pointer(words("name")), TEXT)
PLAIN_MOVE(0, gsh_device_get_stream, A(device), OUT(gsh_stream))
PLAIN_MOVE(0, gsh_device_get_memory_stats, A(device), INFO(gsh_memory_stats))
PLAIN_MOVE(0, gsh_device_report_memory, A(device), TEXT)
PLAIN_MOVE(0, gsh_device_set_memory_limit, A(device), spoils(WRONG) ? INT64_MIN : MEMORY_LIMIT)

/* The CPU, since a GPU would stay current for the tests that follow. */
PLAIN_MOVE(0, gsh_device_make_current,
           spoils(BAD_HANDLE) ? (gsh_device){bad_handle(KIND_device)} : cpu)

MOVE(create_snapshot, 0) {
    int64_t *count = OUT(int64_t);
    if (judge(gsh_snapshot_create(A(device), count, NEW(snapshot))))
        made->count = *count;
}

#define ALLOCATION LOCAL(snapshot), index_below(subject[KIND_snapshot]->count)
PLAIN_MOVE(NEEDS(snapshot), gsh_snapshot_get_info, ALLOCATION, INFO(gsh_allocation_info))
PLAIN_MOVE(NEEDS(snapshot), gsh_snapshot_get_label, ALLOCATION, TEXT)
PLAIN_MOVE(NEEDS(snapshot), gsh_snapshot_get_site, ALLOCATION, TEXT)

PLAIN_MOVE(0, gsh_stream_create, LOCAL(device),
           DESC(gsh_stream_desc, bits(chance(2), GSH_STREAM_NON_BLOCKING), reserved()), NEW(stream))

MOVE(adopt_stream, 0) {
    void *native = lent[side].native_stream;
    if (native)
        judge(gsh_stream_adopt(LOCAL(device), native, NEW(stream)));
    else
        judge(gsh_stream_adopt(A(device), (void *)random_below(2), OUT(gsh_stream)));
}

MOVE(ask_for_streams_device, 0) {
    gsh_device *owner = OUT(gsh_device);
    if (judge(gsh_stream_get_device(LOCAL(stream), owner)))
        EXPECT(owner->id == GOOD(device).id);
}

PLAIN_MOVE(0, gsh_stream_get_native, A(stream), OUT(void *))
PLAIN_MOVE(0, gsh_stream_synchronize, A(stream))
PLAIN_MOVE(0, gsh_stream_poll, A(stream), timeout(), OUT(int32_t))
PLAIN_MOVE(NEEDS(event), gsh_stream_wait_event, A(stream), A(event))
PLAIN_MOVE(0, gsh_stream_wait_buffer, A(stream), A(buffer))

PLAIN_MOVE(0, gsh_event_record, LOCAL(stream), NEW(event))
PLAIN_MOVE(NEEDS(event), gsh_event_get_device, A(event), OUT(gsh_device))
PLAIN_MOVE(NEEDS(event), gsh_event_get_native, A(event), OUT(void *))
PLAIN_MOVE(NEEDS(event), gsh_event_synchronize, A(event))
PLAIN_MOVE(NEEDS(event), gsh_event_poll, A(event), timeout(), OUT(int32_t))
PLAIN_MOVE(NEEDS(event), gsh_event_measure, A(event), (gsh_event){pick(KIND_event, side)->id},
           OUT(double))

MOVE(connect_no_python, ONE_SIDED) {
    must_fail();
    EXPECT(
        !judge(gsh_python_connect(DESC(gsh_python_api, .decref = NULL), OUT(void *), OUT(void *))));
}
