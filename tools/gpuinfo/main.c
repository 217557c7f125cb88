/* gpuinfo: describes the devices that gpushim can use, and answers scripts' questions on them. */
#include "gpuinfo.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_OK = 0, STATUS_UNMET = 1, STATUS_USAGE = 2, STATUS_FAILED = 3 };

static const char usage[] =
    "Usage: gpuinfo [OPTION]...\n"
    "Describe the GPUs and the CPU, or say why no GPU can be used.\n"
    "\n"
    "  -a, --all                 show every property\n"
    "  -j, --json                show every property, as JSON\n"
    "  -d, --device NAME         only this device: cpu, cuda or cuda:N\n"
    "  -r, --require X.Y         succeed only with a usable GPU of compute capability\n"
    "                            X.Y or later\n"
    "  -c, --compute-capability  print just the compute capability, such as 9.0\n"
    "  -V, --version             print the versions of gpushim, CUDA and the driver\n"
    "  -h, --help                print this help\n"
    "\n"
    "--require and --compute-capability judge the --device, or else the GPU that \"cuda\" picks.\n"
    "\n"
    "Exit status: 0 success, 1 no such device or requirement not met, 2 bad usage,\n"
    "3 any other failure.\n";

typedef struct options {
    bool all, json, capability, version, help, require;
    const char *device;
    int32_t required_major, required_minor;
} options;

__attribute__((format(printf, 2, 3))) static int fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "gpuinfo: ");
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\n%s", status == STATUS_USAGE ? "Try 'gpuinfo --help'.\n" : "");
    va_end(arguments);
    return status;
}

static int fail_as_library(int status) {
    text message = last_error();
    return fail(status, "%s", message.chars);
}

/* Of several, the highest counts. */
static bool add_requirement(const char *capability, options *given) {
    int32_t major, minor;
    if (gsh_capability_parse(capability, &major, &minor) != GSH_OK)
        return false;
    if (major > given->required_major ||
        (major == given->required_major && minor > given->required_minor)) {
        given->required_major = major;
        given->required_minor = minor;
    }
    given->require = true;
    return true;
}

static int parse_options(int argc, char **argv, options *given) {
    static const struct option known[] = {{"all", no_argument, NULL, 'a'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"device", required_argument, NULL, 'd'},
                                          {"require", required_argument, NULL, 'r'},
                                          {"compute-capability", no_argument, NULL, 'c'},
                                          {"version", no_argument, NULL, 'V'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
    for (int letter; (letter = getopt_long(argc, argv, "ajd:r:cVh", known, NULL)) != -1;) {
        switch (letter) {
        case 'a':
            given->all = true;
            break;
        case 'j':
            given->json = true;
            break;
        case 'd':
            if (given->device && strcmp(given->device, optarg) != 0)
                return fail(STATUS_USAGE, "give one --device, or none for all");
            given->device = optarg;
            break;
        case 'r':
            if (!add_requirement(optarg, given))
                return fail_as_library(STATUS_USAGE);
            break;
        case 'c':
            given->capability = true;
            break;
        case 'V':
            given->version = true;
            break;
        case 'h':
            given->help = true;
            break;
        default:
            return fail(STATUS_USAGE, "cannot read the options");
        }
    }
    if (optind < argc)
        return fail(STATUS_USAGE, "unexpected argument \"%s\"", argv[optind]);
    /* To the library a blank name is the default device; here it is a script's unset variable. */
    if (given->device && !given->device[strspn(given->device, " \t\r\n")])
        return fail(STATUS_USAGE, "--device is empty; give cpu, cuda or cuda:N");
    if (given->capability && (given->all || given->json))
        return fail(STATUS_USAGE, "--compute-capability does not go with --all or --json");
    return STATUS_OK;
}

static int find_device(const char *name, gsh_device *device) {
    gsh_status status = gsh_device_find(name, device);
    if (status == GSH_OK)
        return STATUS_OK;
    bool misspelt = status == GSH_INVALID_ARGUMENT || status == GSH_NOT_FOUND;
    return fail_as_library(misspelt ? STATUS_USAGE : STATUS_UNMET);
}

/* Answers --require and --compute-capability. */
static int judge(const options *given) {
    gsh_device device;
    int status = find_device(given->device ? given->device : "cuda", &device);
    if (status != STATUS_OK)
        return status;
    property id = property_named(device, "id");
    text capability = compute_capability(device);
    if (!*capability.chars)
        return fail(STATUS_UNMET, "%s has no compute capability", id.words.chars);
    if (given->require) {
        int32_t major = given->required_major, minor = given->required_minor, met = 0;
        if (gsh_device_check(device) != GSH_OK)
            return fail_as_library(STATUS_UNMET);
        if (gsh_device_has_capability(device, major, minor, &met) != GSH_OK)
            return fail_as_library(STATUS_FAILED);
        if (!met)
            return fail(STATUS_UNMET, "%s has compute capability %s, but %d.%d is required",
                        id.words.chars, capability.chars, major, minor);
    }
    if (given->capability)
        puts(capability.chars);
    return STATUS_OK;
}

/* --help and --version take the report's place, but leave every check to be made. */
static void print_survey(const survey *found, const options *given) {
    if (given->help || given->version)
        return;
    if (given->json)
        print_json(found);
    else
        print_text(found, given->all);
}

static int describe_one(const options *given) {
    gsh_device device;
    int status = find_device(given->device, &device);
    if (status == STATUS_OK)
        print_survey(&(survey){.devices = &device, .device_count = 1}, given);
    return status;
}

static int describe_all(const options *given) {
    survey found = {.cuda_checked = true, .cuda_status = gsh_cuda_check()};
    if (found.cuda_status != GSH_OK)
        found.cuda_problem = last_error();
    if (gsh_device_get_count(&found.device_count) != GSH_OK)
        return fail_as_library(STATUS_FAILED);
    gsh_device *devices = calloc((size_t)found.device_count, sizeof *devices);
    if (!devices)
        return fail(STATUS_FAILED, "out of memory");
    int status = STATUS_OK;
    for (int32_t i = 0; i < found.device_count && status == STATUS_OK; i++)
        if (gsh_device_get(i, &devices[i]) != GSH_OK)
            status = fail_as_library(STATUS_FAILED);
    found.devices = devices;
    if (status == STATUS_OK)
        print_survey(&found, given);
    free(devices);
    return status;
}

static int run(const options *given) {
    if (given->help)
        printf("%s", usage);
    else if (given->version)
        print_versions();
    int verdict = STATUS_OK;
    if (given->require || given->capability) {
        verdict = judge(given);
        bool report_wanted = given->all || given->json;
        if (!report_wanted || (verdict != STATUS_OK && given->device))
            return verdict;
    }
    if (!given->device && (given->help || given->version))
        return verdict;
    int status = given->device ? describe_one(given) : describe_all(given);
    return status != STATUS_OK ? status : verdict;
}

int main(int argc, char **argv) {
    options given = {0};
    int status = parse_options(argc, argv, &given);
    if (status == STATUS_OK)
        status = run(&given);
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail(STATUS_FAILED, "cannot write the output: %s", strerror(errno));
    return status;
}
