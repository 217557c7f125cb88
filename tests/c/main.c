/* Runs every enrolled test on the default device. */
#include "kernels.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

static Suite *suite;

/* Impossible allocations are tested, and must fail as they do without a sanitizer. */
#define MAY_RETURN_NULL "allocator_may_return_null=1"
__attribute__((visibility("default"))) const char *__asan_default_options(void);
__attribute__((visibility("default"))) const char *__tsan_default_options(void);
__attribute__((visibility("default"))) const char *__ubsan_default_options(void);

const char *__asan_default_options(void) {
    return MAY_RETURN_NULL;
}

/* It is called before ThreadSanitizer has started. */
__attribute__((no_sanitize("thread"))) const char *__tsan_default_options(void) {
    return MAY_RETURN_NULL;
}

const char *__ubsan_default_options(void) {
    return "halt_on_error=1";
}

void enrol(const TTest *test, int count) {
    static char topics[64][32];
    static int topic_count;
    static const char *file;
    static TCase *tcase;
    if (!suite)
        suite = suite_create("gpushim");
    if (!file || strcmp(file, test->file) != 0) {
        file = test->file;
        const char *slash = strrchr(file, '/');
        if (topic_count == COUNT(topics) ||
            sscanf(slash ? slash + 1 : file, "test_%31[^.]", topics[topic_count]) != 1) {
            fprintf(stderr, "%s: tests go in at most %d files named test_TOPIC.c\n", file,
                    COUNT(topics));
            exit(EXIT_FAILURE);
        }
        tcase = tcase_create(topics[topic_count++]);
        tcase_set_tags(tcase, topics[topic_count - 1]);
        tcase_add_checked_fixture(tcase, begin_test, end_test);
        suite_add_tcase(suite, tcase);
    }
    tcase_add_loop_test(tcase, test, 0, count);
}

int main(void) {
    char id[32], name[256];
    if (gsh_device_find(NULL, &device) || gsh_device_check(device) ||
        gsh_device_get_stream(device, &stream) || gsh_device_find("cpu", &cpu) ||
        gsh_device_get_stream(cpu, &cpu_stream) ||
        gsh_device_get_text(device, "id", id, sizeof id, NULL) ||
        gsh_device_get_text(device, "name", name, sizeof name, NULL)) {
        fprintf(stderr, "no device to test: %s\n", message());
        return EXIT_FAILURE;
    }
    printf("Testing %s (%s)\n", id, name);

    /* As in a Fortran program built with -ffpe-trap=invalid,zero,overflow. */
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    open_scratch();
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK); /* CUDA does not survive a fork. */
    /* The library reads this variable once, so test_guard.c needs a process that starts with it. */
    const char *check = getenv("GPUSHIM_CHECK");
    bool guarded = check && strcmp(check, "1") == 0;
    /* Faults in a compilation are slow to try, so only a plain build does, on a real device. */
#ifdef __SANITIZE_ADDRESS__
    const char *left_out = "guard compilation";
#else
    const char *left_out = strcmp(name, "Simulated GPU") == 0 ? "guard compilation" : "guard";
#endif
    srunner_run_tagged(runner, NULL, NULL, NULL, guarded ? NULL : left_out, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    remove_scratch();
    return passed && gsh_library_count_handles() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
