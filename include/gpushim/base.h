/* Handle types and the library's version. */
#ifndef GPUSHIM_BASE_H
#define GPUSHIM_BASE_H

#include <stdint.h>

#ifdef __cplusplus
#define GSH_LINKAGE extern "C"
#else
#define GSH_LINKAGE extern
#endif

#ifndef GSH_API
#define GSH_API GSH_LINKAGE __attribute__((visibility("default")))
#endif

/* Turns a row of one of the headers' tables into a constant. */
#define GSH_TABLE_CONSTANT(constant, value, ...) constant = (value),

#define GSH_QUOTE_TOKEN(token) #token
#define GSH_QUOTE(macro) GSH_QUOTE_TOKEN(macro)

/* "file.c:12", for the `site` field of a descriptor. */
#define GSH_SITE __FILE__ ":" GSH_QUOTE(__LINE__)

/* The version of these headers. */
enum { GSH_VERSION_MAJOR = 1, GSH_VERSION_MINOR = 1, GSH_VERSION_PATCH = 0 };

/* Handles are passed by value. An id of 0 is null. */
/* clang-format off */
typedef struct gsh_device { uint64_t id; } gsh_device;
typedef struct gsh_stream { uint64_t id; } gsh_stream;
typedef struct gsh_event { uint64_t id; } gsh_event;
typedef struct gsh_mapping { uint64_t id; } gsh_mapping;
typedef struct gsh_buffer { uint64_t id; } gsh_buffer;
typedef struct gsh_array { uint64_t id; } gsh_array;
typedef struct gsh_texture { uint64_t id; } gsh_texture;
typedef struct gsh_surface { uint64_t id; } gsh_surface;
typedef struct gsh_module { uint64_t id; } gsh_module;
typedef struct gsh_kernel { uint64_t id; } gsh_kernel;
typedef struct gsh_launch { uint64_t id; } gsh_launch;
typedef struct gsh_graph { uint64_t id; } gsh_graph;
typedef struct gsh_snapshot { uint64_t id; } gsh_snapshot;
typedef struct gsh_csr { uint64_t id; } gsh_csr;
typedef struct gsh_solver { uint64_t id; } gsh_solver;
typedef struct gsh_operator { uint64_t id; } gsh_operator;
typedef struct gsh_communicator { uint64_t id; } gsh_communicator;
/* clang-format on */

/* Gives the version of the loaded library. Any of the pointers may be null. */
GSH_API void gsh_library_get_version(int32_t *major, int32_t *minor, int32_t *patch);

/* Counts the handles that the process has been given and has not released. Devices and their
 * default streams are not counted. A test can end by checking that this is 0. */
GSH_API int64_t gsh_library_count_handles(void);

#endif
