/* Both sides of the limits in docs/limits.md that no topic's own tests reach. */
#include "../kernels.h"

#include <stdlib.h>

TEST(an_alignment_may_be_2_to_the_30_but_no_more) {
    gsh_buffer_desc desc = {sizeof desc, .memory = GSH_MEMORY_PLAIN, .alignment = 1 << 30};
    gsh_buffer *buffer = kept_buffer();
    OK(gsh_buffer_allocate(stream, 8, &desc, buffer));
    ck_assert_uint_eq((uintptr_t)pointer_of(*buffer) % (1 << 30), 0);
    desc.alignment++;
    REFUSED_MAKING(GSH_OUT_OF_RANGE, gsh_buffer, gsh_buffer_allocate(stream, 8, &desc, &out));
    MESSAGE_HAS("1073741824");
}

TEST(a_descriptor_may_have_4096_bytes_but_no_more) {
    gsh_buffer_desc *desc = new_host(4100);
    desc->struct_size = 4096;
    OK(gsh_buffer_allocate(stream, 8, desc, kept_buffer()));
    desc->struct_size = 4100;
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_buffer, gsh_buffer_allocate(stream, 8, desc, &out));
}

static int64_t length_of_message_about(int64_t path_length) {
    char *path = memset(new_host(path_length + 1), 'p', (size_t)path_length);
    REFUSED_MAKING(GSH_NOT_FOUND, gsh_module, gsh_module_load_file(device, path, &out));
    return gsh_error_get_message(NULL, 0);
}

TEST(a_message_is_whole_up_to_8191_bytes_and_then_cut) {
    const int64_t fitting = 8191 - (length_of_message_about(5000) - 5000);
    ck_assert_int_eq(length_of_message_about(fitting - 1), 8190);
    ck_assert_int_eq(length_of_message_about(fitting), 8191);
    ck_assert_int_eq(length_of_message_about(fitting + 1), 8191);
}

TEST(a_message_quotes_200_bytes_of_a_label) {
    char label[202] = {0};
    memset(label, 'l', 199);
    label[199] = 'y';
    label[200] = 'z';
    const gsh_buffer_desc desc = {sizeof desc, .label = label};
    OK(gsh_buffer_allocate(stream, 8, &desc, kept_buffer()));
    OK(gsh_device_set_memory_limit(device, 8));
    REFUSED_MAKING(GSH_OUT_OF_MEMORY, gsh_buffer, gsh_buffer_allocate(stream, 8, NULL, &out));
    MESSAGE_HAS("ly\"");
}

/* The views repeat one element, so anything but an early refusal would need 8 GiB or more. */
TEST(a_matrix_of_2_to_the_31_rows_or_entries_is_refused_before_it_is_read) {
    const int64_t many = INT64_C(1) << 31, zero = 0, ends[] = {0, many};
    const double one = 1;
    OK(gsh_device_set_memory_limit(device, MIB));
    REFUSED_MAKING(GSH_OUT_OF_RANGE, gsh_csr,
                   gsh_csr_create(stream, many, 1,
                                  AT(STRIDED(HOST(&zero, GSH_INT64, many + 1), 0, 0)),
                                  AT(DENSE(GSH_INT64, 0)), AT(DENSE(GSH_FLOAT64, 0)), NULL, &out));
    MESSAGE_HAS("2147483647");
    REFUSED_MAKING(GSH_OUT_OF_RANGE, gsh_csr,
                   gsh_csr_create(stream, 1, 1, AT(HOST(ends, GSH_INT64, 2)),
                                  AT(STRIDED(HOST(&zero, GSH_INT64, many), 0, 0)),
                                  AT(STRIDED(HOST(&one, GSH_FLOAT64, many), 0, 0)), NULL, &out));
    MESSAGE_HAS("2147483647");
}

TEST(a_graph_takes_thousands_of_steps_over_thousands_of_buffers) {
    enum { STEPS = 4000 };
    const gsh_view all = BUFFER(new_buffer(4 * STEPS), GSH_INT32, STEPS);
    int32_t *expected = new_host(4 * STEPS), *got = new_host(4 * STEPS);
    gsh_graph *graph = kept_graph();
    OK(gsh_graph_create(device, graph));
    for (int32_t i = 0; i < STEPS; i++) {
        gsh_view own = DENSE(GSH_INT32, 1), place = BUFFER(all.buffer, GSH_INT32, 1);
        place.offset = 4 * i;
        expected[i] = i;
        OK(gsh_buffer_allocate(stream, 4, NULL, &own.buffer));
        OK(gsh_graph_add_fill(*graph, &own, &i));
        OK(gsh_graph_add_copy(*graph, &place, &own));
        OK(gsh_buffer_release(own.buffer));
    }
    OK(gsh_graph_run(stream, *graph));
    OK(copy(HOST(got, GSH_INT32, STEPS), all));
    SAME_BYTES(got, expected, 4 * STEPS);
}
