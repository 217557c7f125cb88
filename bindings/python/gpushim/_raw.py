"""The C API, as ctypes sees it. Generated from the headers by tools/bindgen; do not edit."""

# fmt: off
import ctypes as c

from ._library import declare

P = c.POINTER

# A handle is a struct of one 64-bit field. That is passed exactly as the bare integer is, which
# ctypes converts much faster.
gsh_device = c.c_uint64
gsh_stream = c.c_uint64
gsh_event = c.c_uint64
gsh_mapping = c.c_uint64
gsh_buffer = c.c_uint64
gsh_array = c.c_uint64
gsh_texture = c.c_uint64
gsh_surface = c.c_uint64
gsh_module = c.c_uint64
gsh_kernel = c.c_uint64
gsh_launch = c.c_uint64
gsh_graph = c.c_uint64
gsh_snapshot = c.c_uint64
gsh_csr = c.c_uint64
gsh_solver = c.c_uint64
gsh_operator = c.c_uint64
gsh_communicator = c.c_uint64

GSH_VERSION_MAJOR = 1
GSH_VERSION_MINOR = 1
GSH_VERSION_PATCH = 0
GSH_OK = 0
GSH_INVALID_ARGUMENT = 1
GSH_INVALID_HANDLE = 2
GSH_OUT_OF_RANGE = 3
GSH_TYPE_MISMATCH = 4
GSH_SHAPE_MISMATCH = 5
GSH_READ_ONLY = 6
GSH_WRONG_DEVICE = 7
GSH_NOT_SUPPORTED = 8
GSH_OUT_OF_MEMORY = 9
GSH_NOT_FOUND = 10
GSH_NO_DRIVER = 11
GSH_DRIVER_TOO_OLD = 12
GSH_NO_DEVICE = 13
GSH_DEVICE_UNUSABLE = 14
GSH_DEVICE_LOST = 15
GSH_FORKED = 16
GSH_EXITING = 17
GSH_BACKEND_ERROR = 18
GSH_OVERRUN = 19
GSH_INVALID_IMAGE = 20
GSH_WRONG_ARCHITECTURE = 21
GSH_COMPILE_ERROR = 22
GSH_NO_COMPILER = 23
GSH_KERNEL_FAILED = 24
GSH_OUT_OF_ITERATIONS = 25
GSH_BREAKDOWN = 26
GSH_NOT_POSITIVE_DEFINITE = 27
GSH_STAGNATED = 28
GSH_CAPTURING = 29
GSH_INTERRUPTED = 30
GSH_BOOL = 1
GSH_INT8 = 2
GSH_INT16 = 3
GSH_INT32 = 4
GSH_INT64 = 5
GSH_UINT8 = 6
GSH_UINT16 = 7
GSH_UINT32 = 8
GSH_UINT64 = 9
GSH_FLOAT16 = 10
GSH_FLOAT32 = 11
GSH_FLOAT64 = 12
GSH_COMPLEX64 = 13
GSH_COMPLEX128 = 14
GSH_MAX_NDIM = 8
GSH_VIEW_READ_ONLY = 1
GSH_VIEW_BYTE_SWAPPED = 2
GSH_VIEW_STRIDED = 4
GSH_VIEW_FIELD = 8
GSH_AXES_C = 0
GSH_AXES_FORTRAN = 1
GSH_AXIS_FLAT = -1
GSH_ARRAY_PLAIN = 0
GSH_ARRAY_LAYERED = 1
GSH_ARRAY_CUBEMAP = 2
GSH_ARRAY_LAYERED_CUBEMAP = 3
GSH_MEMORY_POOLED = 0
GSH_MEMORY_PLAIN = 1
GSH_MEMORY_PINNED = 2
GSH_MEMORY_ARRAY = 3
GSH_MEMORY_IMPORTED = 4
GSH_MEMORY_REGISTERED = 5
GSH_BUFFER_READ_ONLY = 1
GSH_BUFFER_HOST_VISIBLE = 2
GSH_DLPACK_UNVERSIONED = 1
GSH_DLPACK_NO_WAIT = 2
GSH_DLPACK_COPIED = 4
GSH_DLPACK_AS_CPU = 8
GSH_COMMUNICATOR_DEVICE_POINTERS = 1
GSH_PROPERTY_INTEGER = 0
GSH_PROPERTY_BOOLEAN = 1
GSH_PROPERTY_TEXT = 2
GSH_EXTEND_CONSTANT = 0
GSH_EXTEND_GRID_CONSTANT = 1
GSH_EXTEND_NEAREST = 2
GSH_EXTEND_MIRROR = 3
GSH_EXTEND_REFLECT = 4
GSH_EXTEND_WRAP = 5
GSH_EXTEND_GRID_WRAP = 6
GSH_RESAMPLE_NO_PREFILTER = 1
GSH_RESAMPLE_ONE_BASED = 2
GSH_RESAMPLE_GRID_MODE = 4
GSH_APPLY_CORRELATE_1D = 1
GSH_APPLY_CONVOLVE_1D = 2
GSH_APPLY_CORRELATE = 3
GSH_APPLY_CONVOLVE = 4
GSH_APPLY_GAUSSIAN = 5
GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE = 6
GSH_APPLY_GAUSSIAN_LAPLACE = 7
GSH_APPLY_UNIFORM = 8
GSH_APPLY_SOBEL = 9
GSH_APPLY_PREWITT = 10
GSH_APPLY_LAPLACE = 11
GSH_APPLY_MINIMUM = 12
GSH_APPLY_MAXIMUM = 13
GSH_APPLY_MEDIAN = 14
GSH_APPLY_RANK = 15
GSH_APPLY_PERCENTILE = 16
GSH_NO_AXES = -1
GSH_FORMULA_MAX_LENGTH = 16384
GSH_FORMULA_MAX_DEPTH = 100
GSH_FORMULA_MAX_OPERANDS = 64
GSH_OPERAND_VIEW = 0
GSH_OPERAND_BOOL = 1
GSH_OPERAND_INTEGER = 2
GSH_OPERAND_REAL = 3
GSH_OPERAND_COMPLEX = 4
GSH_COMPILE_CHECK = 1
GSH_ARGUMENT_NULL = 0
GSH_ARGUMENT_BUFFER = 1
GSH_ARGUMENT_VIEW = 2
GSH_ARGUMENT_INTEGER = 3
GSH_ARGUMENT_UNSIGNED = 4
GSH_ARGUMENT_REAL = 5
GSH_ARGUMENT_COMPLEX = 6
GSH_ARGUMENT_SCALAR = 7
GSH_ARGUMENT_BYTES = 8
GSH_ARGUMENT_TEXTURE = 9
GSH_ARGUMENT_SURFACE = 10
GSH_ACCESS_READ = 1
GSH_ACCESS_WRITE = 2
GSH_ACCESS_READ_WRITE = 3
GSH_ENTRY_ORDER_GIVEN = 1
GSH_ENTRY_ORDER_STORED = 2
GSH_CSR_OFFSETS = 0
GSH_CSR_INDICES = 1
GSH_CSR_VALUES = 2
GSH_PRECONDITIONER_NONE = 1
GSH_PRECONDITIONER_JACOBI = 2
GSH_PRECONDITIONER_AINV = 3
GSH_PRECONDITIONER_AMG = 4
GSH_PRECONDITIONER_OPERATOR = 5
GSH_SCAN_INCLUSIVE = 0
GSH_SCAN_EXCLUSIVE = 1
GSH_REDUCE_SUM = 0
GSH_REDUCE_MIN = 1
GSH_REDUCE_MAX = 2
GSH_REDUCE_NORM = 3
GSH_HISTOGRAM_MAX_BINS = 268435456
GSH_METHOD_CG = 1
GSH_METHOD_BICGSTAB = 2
GSH_METHOD_GMRES = 3
GSH_METHOD_MINRES = 4
GSH_METHOD_FGMRES = 5
GSH_GIVEN_RTOL = 1
GSH_GIVEN_ATOL = 2
GSH_GIVEN_MAX_ITERATIONS = 4
GSH_OUTCOME_CONVERGED = 1
GSH_OUTCOME_ROUNDING_FLOOR = 2
GSH_OUTCOME_OUT_OF_ITERATIONS = 3
GSH_OUTCOME_BREAKDOWN = 4
GSH_OUTCOME_NOT_POSITIVE_DEFINITE = 5
GSH_OUTCOME_STAGNATED = 6
GSH_OUTCOME_INCOMPATIBLE = 7
GSH_REUSE_STRUCTURE = 1
GSH_REUSE_ALL = 2
GSH_ORDER_ASCENDING = 0
GSH_ORDER_DESCENDING = 1
GSH_SIDE_LEFT = 0
GSH_SIDE_RIGHT = 1
GSH_STREAM_NON_BLOCKING = 1
GSH_CHOOSE_FOR_COPY = 1
GSH_FILTER_POINT = 0
GSH_FILTER_LINEAR = 1
GSH_ADDRESS_CLAMP = 0
GSH_ADDRESS_BORDER = 1
GSH_ADDRESS_WRAP = 2
GSH_ADDRESS_MIRROR = 3
GSH_COORDS_TEXEL = 0
GSH_COORDS_NORMALIZED = 1
GSH_READ_AUTO = 0
GSH_READ_ELEMENT = 1
GSH_READ_NORMALIZED = 2


class gsh_view(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("buffer", gsh_buffer), ("host", c.c_void_p),
        ("offset", c.c_int64), ("dtype", c.c_int32), ("ndim", c.c_int32), ("flags", c.c_int32),
        ("reserved", c.c_int32), ("shape", c.c_int64 * 8), ("strides", c.c_int64 * 8)]


class gsh_array_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("label", c.c_char_p), ("site", c.c_char_p),
        ("kind", c.c_int32), ("channels", c.c_int32), ("writable", c.c_int32),
        ("reserved", c.c_int32)]


class gsh_array_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("device", gsh_device), ("nbytes", c.c_int64),
        ("dtype", c.c_int32), ("ndim", c.c_int32), ("shape", c.c_int64 * 8), ("kind", c.c_int32),
        ("channels", c.c_int32), ("writable", c.c_int32), ("reserved", c.c_int32)]


class gsh_buffer_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("label", c.c_char_p), ("site", c.c_char_p),
        ("memory", c.c_int32), ("reserved", c.c_int32), ("alignment", c.c_int64)]


class gsh_buffer_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("device", gsh_device), ("nbytes", c.c_int64),
        ("memory", c.c_int32), ("flags", c.c_int32)]


class gsh_import_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("deleter", c.c_void_p), ("context", c.c_void_p)]


class gsh_communicator_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("sum", c.c_void_p), ("send", c.c_void_p),
        ("receive", c.c_void_p), ("wait", c.c_void_p), ("deleter", c.c_void_p),
        ("context", c.c_void_p), ("rank", c.c_int32), ("size", c.c_int32), ("flags", c.c_int32),
        ("reserved", c.c_int32)]


class gsh_communicator_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("rank", c.c_int32), ("size", c.c_int32),
        ("flags", c.c_int32), ("reserved", c.c_int32), ("sums", c.c_int64),
        ("summed_bytes", c.c_int64), ("messages", c.c_int64), ("message_bytes", c.c_int64)]


class gsh_property_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("key", c.c_char * 64), ("name", c.c_char * 96),
        ("unit", c.c_char * 20), ("type", c.c_int32)]


class gsh_number(c.Structure):
    _fields_ = [("real", c.c_double), ("imaginary", c.c_double), ("rest", c.c_double)]


class gsh_resample_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("mode", c.c_int32), ("flags", c.c_int32),
        ("cval", c.c_double * 2), ("cval_magnitude", c.c_uint64), ("progress", c.c_void_p),
        ("progress_context", c.c_void_p), ("progress_bar", c.c_int64)]


class gsh_filter_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("kind", c.c_int32), ("numbering", c.c_int32),
        ("isotropic", c.c_int32), ("axis_count", c.c_int32), ("axes", c.c_int32 * 8),
        ("mode", c.c_int32 * 8), ("order", c.c_int32 * 8), ("size", c.c_int64 * 8),
        ("origin", c.c_int64 * 8), ("sigma", c.c_double * 8), ("truncate", c.c_double),
        ("percentile", c.c_double), ("rank", c.c_int64), ("cval", c.c_double * 2),
        ("cval_magnitude", c.c_uint64), ("progress", c.c_void_p), ("progress_context", c.c_void_p),
        ("progress_bar", c.c_int64)]


class gsh_operand(c.Structure):
    _fields_ = [("name", c.c_char_p), ("view", P(gsh_view)), ("kind", c.c_int32),
        ("reserved", c.c_int32), ("number", gsh_number)]


class gsh_formula_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("label", c.c_char_p), ("site", c.c_char_p),
        ("axes", c.c_int32), ("reserved", c.c_int32)]


class gsh_compile_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("file_name", c.c_char_p), ("options", P(c.c_char_p)),
        ("option_count", c.c_int64), ("include_dirs", P(c.c_char_p)),
        ("include_dir_count", c.c_int64), ("header_names", P(c.c_char_p)),
        ("header_texts", P(c.c_char_p)), ("header_count", c.c_int64), ("instances", P(c.c_char_p)),
        ("instance_count", c.c_int64), ("flags", c.c_int32), ("reserved", c.c_int32)]


class gsh_module_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("device", gsh_device), ("kernel_count", c.c_int64),
        ("compilations", c.c_int64)]


class gsh_kernel_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("device", gsh_device), ("parameter_count", c.c_int64),
        ("registers", c.c_int64), ("local_bytes", c.c_int64), ("shared_bytes", c.c_int64),
        ("max_block_threads", c.c_int64), ("best_block_threads", c.c_int64)]


class gsh_argument(c.Structure):
    _fields_ = [("kind", c.c_int32), ("dtype", c.c_int32), ("handle", c.c_uint64),
        ("integer", c.c_int64), ("real", c.c_double), ("data", c.c_void_p)]


class gsh_launch_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("grid", c.c_int64 * 3), ("block", c.c_int64 * 3),
        ("threads", c.c_int64 * 3), ("thread_ndim", c.c_int64), ("shared_bytes", c.c_int64)]


class gsh_csr_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("base", c.c_int32), ("reserved", c.c_int32),
        ("label", c.c_char_p), ("site", c.c_char_p), ("communicator", gsh_communicator)]


class gsh_csr_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("device", gsh_device), ("rows", c.c_int64),
        ("columns", c.c_int64), ("entries", c.c_int64), ("given_entries", c.c_int64),
        ("dtype", c.c_int32), ("reordered", c.c_int32), ("first_row", c.c_int64)]


class gsh_preconditioner_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("kind", c.c_int32), ("block_size", c.c_int32),
        ("near_null", P(gsh_view)), ("label", c.c_char_p), ("site", c.c_char_p)]


class gsh_operator_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("function", c.c_void_p), ("deleter", c.c_void_p),
        ("context", c.c_void_p), ("rows", c.c_int64), ("dtype", c.c_int32), ("base", c.c_int32)]


class gsh_operator_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("device", gsh_device), ("rows", c.c_int64),
        ("dtype", c.c_int32), ("kind", c.c_int32)]


class gsh_python_api(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("is_initialized", c.c_void_p),
        ("gil_ensure", c.c_void_p), ("gil_release", c.c_void_p), ("decref", c.c_void_p),
        ("error_fetch", c.c_void_p), ("error_restore", c.c_void_p),
        ("capsule_is_valid", c.c_void_p), ("capsule_get_pointer", c.c_void_p), ("call", c.c_void_p),
        ("long_as_pointer", c.c_void_p), ("check_signals", c.c_void_p), ("call_with", c.c_void_p)]


class gsh_stopping_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("rtol", c.c_double), ("atol", c.c_double),
        ("max_iterations", c.c_int64), ("given", c.c_int32), ("reserved", c.c_int32)]


class gsh_solver_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("stopping", P(gsh_stopping_desc)),
        ("options", c.c_char_p), ("method", c.c_int32), ("preconditioner", c.c_int32),
        ("restart", c.c_int32), ("monitor", c.c_int32), ("label", c.c_char_p), ("site", c.c_char_p),
        ("preconditioner_operator", gsh_operator), ("near_null", P(gsh_view)),
        ("block_size", c.c_int32), ("reserved", c.c_int32), ("communicator", gsh_communicator)]


class gsh_solver_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("device", gsh_device), ("rows", c.c_int64),
        ("rtol", c.c_double), ("atol", c.c_double), ("max_iterations", c.c_int64),
        ("dtype", c.c_int32), ("method", c.c_int32), ("preconditioner", c.c_int32),
        ("restart", c.c_int32), ("monitor", c.c_int32), ("reserved", c.c_int32),
        ("total_rows", c.c_int64)]


class gsh_solve_report(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("iterations", c.c_int64), ("residual", c.c_double),
        ("finished", c.c_int32), ("converged", c.c_int32), ("outcome", c.c_int32),
        ("method", c.c_int32)]


class gsh_update_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("matrix", gsh_csr), ("values", P(gsh_view)),
        ("order", c.c_int32), ("reuse", c.c_int32)]


class gsh_stream_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("flags", c.c_int32), ("reserved", c.c_int32)]


class gsh_texture_desc(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("filter", c.c_int32), ("coords", c.c_int32),
        ("read", c.c_int32), ("address", c.c_int32 * 3), ("border", c.c_double * 4)]


class gsh_texture_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("device", gsh_device), ("scale", c.c_double),
        ("sample_dtype", c.c_int32), ("ndim", c.c_int32), ("filter", c.c_int32),
        ("coords", c.c_int32), ("read", c.c_int32), ("address", c.c_int32 * 3),
        ("border", c.c_double * 4), ("dtype", c.c_int32), ("kind", c.c_int32),
        ("channels", c.c_int32), ("data_ndim", c.c_int32), ("shape", c.c_int64 * 8)]


class gsh_memory_stats(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("live_bytes", c.c_int64), ("live_count", c.c_int64),
        ("peak_bytes", c.c_int64), ("pooled_bytes", c.c_int64), ("limit_bytes", c.c_int64)]


class gsh_allocation_info(c.Structure):
    _fields_ = [("struct_size", c.c_int64), ("nbytes", c.c_int64), ("memory", c.c_int32),
        ("reserved", c.c_int32)]


gsh_library_get_version = declare("gsh_library_get_version", None, P(c.c_int32), P(c.c_int32),
    P(c.c_int32))
gsh_library_count_handles = declare("gsh_library_count_handles", c.c_int64)
gsh_status_get_name = declare("gsh_status_get_name", c.c_int32, c.c_int32, c.c_char_p, c.c_int64,
    P(c.c_int64))
gsh_status_get_meaning = declare("gsh_status_get_meaning", c.c_int32, c.c_int32, c.c_char_p,
    c.c_int64, P(c.c_int64))
gsh_error_get_message = declare("gsh_error_get_message", c.c_int64, c.c_char_p, c.c_int64)
gsh_error_describe = declare("gsh_error_describe", c.c_int64, c.c_int32, c.c_char_p, c.c_int64)
gsh_dtype_get_name = declare("gsh_dtype_get_name", c.c_int32, c.c_int32, c.c_char_p, c.c_int64,
    P(c.c_int64))
gsh_dtype_get_size = declare("gsh_dtype_get_size", c.c_int32, c.c_int32, P(c.c_int64))
gsh_view_copy = declare("gsh_view_copy", c.c_int32, gsh_stream, P(gsh_view), P(gsh_view))
gsh_view_convert = declare("gsh_view_convert", c.c_int32, gsh_stream, P(gsh_view), P(gsh_view),
    P(c.c_int32))
gsh_view_fill = declare("gsh_view_fill", c.c_int32, gsh_stream, P(gsh_view), c.c_void_p)
gsh_array_allocate = declare("gsh_array_allocate", c.c_int32, gsh_stream, c.c_int32, c.c_int32,
    P(c.c_int64), P(gsh_array_desc), P(gsh_array))
gsh_array_create = declare("gsh_array_create", c.c_int32, gsh_stream, P(gsh_view),
    P(gsh_array_desc), P(gsh_array))
gsh_array_write = declare("gsh_array_write", c.c_int32, gsh_stream, gsh_array, P(c.c_int64),
    P(gsh_view))
gsh_array_convert = declare("gsh_array_convert", c.c_int32, gsh_stream, gsh_array, P(c.c_int64),
    P(gsh_view), P(c.c_int32))
gsh_array_read = declare("gsh_array_read", c.c_int32, gsh_stream, gsh_array, P(c.c_int64),
    P(gsh_view))
gsh_array_get_info = declare("gsh_array_get_info", c.c_int32, gsh_array, P(gsh_array_info))
gsh_array_get_native = declare("gsh_array_get_native", c.c_int32, gsh_array, P(c.c_void_p))
gsh_array_release = declare("gsh_array_release", c.c_int32, gsh_array)
gsh_memory_get_name = declare("gsh_memory_get_name", c.c_int32, c.c_int32, c.c_char_p, c.c_int64,
    P(c.c_int64))
gsh_buffer_allocate = declare("gsh_buffer_allocate", c.c_int32, gsh_stream, c.c_int64,
    P(gsh_buffer_desc), P(gsh_buffer))
gsh_buffer_slice = declare("gsh_buffer_slice", c.c_int32, gsh_buffer, c.c_int64, c.c_int64,
    P(gsh_buffer))
gsh_buffer_get_info = declare("gsh_buffer_get_info", c.c_int32, gsh_buffer, P(gsh_buffer_info))
gsh_buffer_get_pointer = declare("gsh_buffer_get_pointer", c.c_int32, gsh_buffer, P(c.c_void_p))
gsh_buffer_poll = declare("gsh_buffer_poll", c.c_int32, gsh_buffer, c.c_double, P(c.c_int32))
gsh_buffer_poll_with_stream = declare("gsh_buffer_poll_with_stream", c.c_int32, gsh_buffer,
    gsh_stream, c.c_double, P(c.c_int32))
gsh_buffer_release = declare("gsh_buffer_release", c.c_int32, gsh_buffer)
gsh_buffer_add_sharer = declare("gsh_buffer_add_sharer", c.c_int32, gsh_buffer, c.c_void_p,
    c.c_void_p)
gsh_buffer_copy_sharers = declare("gsh_buffer_copy_sharers", c.c_int32, gsh_buffer, gsh_buffer)
gsh_pointer_get_device = declare("gsh_pointer_get_device", c.c_int32, c.c_void_p, P(gsh_device))
gsh_view_import = declare("gsh_view_import", c.c_int32, gsh_stream, P(gsh_view), P(gsh_import_desc),
    P(gsh_view))
gsh_view_register = declare("gsh_view_register", c.c_int32, gsh_stream, P(gsh_view),
    P(gsh_import_desc), P(gsh_view))
gsh_dlpack_get_device = declare("gsh_dlpack_get_device", c.c_int32, gsh_buffer, P(c.c_int32),
    P(c.c_int32))
gsh_dlpack_export = declare("gsh_dlpack_export", c.c_int32, gsh_stream, P(gsh_view), c.c_int32,
    P(c.c_void_p))
gsh_dlpack_find_device = declare("gsh_dlpack_find_device", c.c_int32, c.c_void_p, c.c_int32,
    P(gsh_device))
gsh_dlpack_import = declare("gsh_dlpack_import", c.c_int32, gsh_stream, c.c_void_p, c.c_int32,
    P(gsh_view))
gsh_communicator_create = declare("gsh_communicator_create", c.c_int32, P(gsh_communicator_desc),
    P(gsh_communicator))
gsh_communicator_begin = declare("gsh_communicator_begin", c.c_int32, gsh_communicator)
gsh_communicator_end = declare("gsh_communicator_end", c.c_int32, gsh_communicator, c.c_int32,
    c.c_char_p)
gsh_communicator_get_info = declare("gsh_communicator_get_info", c.c_int32, gsh_communicator,
    P(gsh_communicator_info))
gsh_communicator_release = declare("gsh_communicator_release", c.c_int32, gsh_communicator)
gsh_device_get_count = declare("gsh_device_get_count", c.c_int32, P(c.c_int32))
gsh_device_get = declare("gsh_device_get", c.c_int32, c.c_int32, P(gsh_device))
gsh_device_find = declare("gsh_device_find", c.c_int32, c.c_char_p, P(gsh_device))
gsh_device_check = declare("gsh_device_check", c.c_int32, gsh_device)
gsh_device_synchronize = declare("gsh_device_synchronize", c.c_int32, gsh_device)
gsh_device_poll = declare("gsh_device_poll", c.c_int32, gsh_device, c.c_double, P(c.c_int32))
gsh_device_make_current = declare("gsh_device_make_current", c.c_int32, gsh_device)
gsh_cuda_check = declare("gsh_cuda_check", c.c_int32)
gsh_cuda_get_versions = declare("gsh_cuda_get_versions", None, P(c.c_int32), P(c.c_int32))
gsh_capability_parse = declare("gsh_capability_parse", c.c_int32, c.c_char_p, P(c.c_int32),
    P(c.c_int32))
gsh_device_has_capability = declare("gsh_device_has_capability", c.c_int32, gsh_device, c.c_int32,
    c.c_int32, P(c.c_int32))
gsh_property_get_count = declare("gsh_property_get_count", c.c_int32)
gsh_property_get_info = declare("gsh_property_get_info", c.c_int32, c.c_int32, P(gsh_property_info))
gsh_device_get_integer = declare("gsh_device_get_integer", c.c_int32, gsh_device, c.c_char_p,
    P(c.c_int64))
gsh_device_get_text = declare("gsh_device_get_text", c.c_int32, gsh_device, c.c_char_p, c.c_char_p,
    c.c_int64, P(c.c_int64))
gsh_number_convert = declare("gsh_number_convert", c.c_int32, P(gsh_number), c.c_int32, c.c_void_p)
gsh_view_get_numbers = declare("gsh_view_get_numbers", c.c_int32, P(gsh_view), c.c_int64,
    P(gsh_number))
gsh_resample_set_cval = declare("gsh_resample_set_cval", c.c_int32, P(gsh_resample_desc),
    P(gsh_number))
gsh_view_affine_transform = declare("gsh_view_affine_transform", c.c_int32, gsh_stream, P(gsh_view),
    P(c.c_double), P(c.c_double), c.c_int32, P(gsh_resample_desc), P(gsh_view))
gsh_view_transform = declare("gsh_view_transform", c.c_int32, gsh_stream, P(gsh_view), P(gsh_view),
    P(gsh_view), c.c_int32, c.c_int32, P(gsh_resample_desc), P(gsh_view))
gsh_view_map_coordinates = declare("gsh_view_map_coordinates", c.c_int32, gsh_stream, P(gsh_view),
    P(gsh_view), c.c_int32, P(gsh_resample_desc), P(gsh_view))
gsh_view_zoom = declare("gsh_view_zoom", c.c_int32, gsh_stream, P(gsh_view), c.c_int32,
    P(gsh_resample_desc), P(gsh_view))
gsh_resample_zoomed_shape = declare("gsh_resample_zoomed_shape", c.c_int32, c.c_int32, P(c.c_int64),
    P(c.c_double), P(c.c_int64))
gsh_view_shift = declare("gsh_view_shift", c.c_int32, gsh_stream, P(gsh_view), P(c.c_double),
    c.c_int32, P(gsh_resample_desc), P(gsh_view))
gsh_view_rotate = declare("gsh_view_rotate", c.c_int32, gsh_stream, P(gsh_view), c.c_double,
    c.c_int32, c.c_int32, c.c_int32, P(gsh_resample_desc), P(gsh_view))
gsh_resample_rotated_shape = declare("gsh_resample_rotated_shape", c.c_int32, c.c_int32,
    P(c.c_int64), c.c_double, c.c_int32, c.c_int32, P(c.c_int64))
gsh_view_spline_filter = declare("gsh_view_spline_filter", c.c_int32, gsh_stream, P(gsh_view),
    c.c_uint32, c.c_int32, P(gsh_resample_desc), P(gsh_view))
gsh_affine_check_last_row = declare("gsh_affine_check_last_row", c.c_int32, c.c_int32,
    P(c.c_double), P(c.c_int64))
gsh_filter_set_cval = declare("gsh_filter_set_cval", c.c_int32, P(gsh_filter_desc), P(gsh_number))
gsh_view_filter = declare("gsh_view_filter", c.c_int32, gsh_stream, P(gsh_view), P(gsh_view),
    P(gsh_filter_desc), P(gsh_view))
gsh_formula_describe = declare("gsh_formula_describe", c.c_int32, c.c_char_p, P(gsh_operand),
    c.c_int64, P(gsh_formula_desc), P(gsh_view))
gsh_formula_run = declare("gsh_formula_run", c.c_int32, gsh_stream, c.c_char_p, P(gsh_operand),
    c.c_int64, P(gsh_formula_desc), P(gsh_view))
gsh_formula_evaluate = declare("gsh_formula_evaluate", c.c_int32, gsh_stream, c.c_char_p,
    P(gsh_operand), c.c_int64, P(gsh_formula_desc), P(gsh_view))
gsh_graph_add_formula = declare("gsh_graph_add_formula", c.c_int32, gsh_graph, c.c_char_p,
    P(gsh_operand), c.c_int64, P(gsh_formula_desc), P(gsh_view))
gsh_module_load = declare("gsh_module_load", c.c_int32, gsh_device, c.c_void_p, c.c_int64,
    P(gsh_module))
gsh_module_load_file = declare("gsh_module_load_file", c.c_int32, gsh_device, c.c_char_p,
    P(gsh_module))
gsh_module_compile = declare("gsh_module_compile", c.c_int32, gsh_device, c.c_char_p,
    P(gsh_compile_desc), P(gsh_module))
gsh_module_compile_file = declare("gsh_module_compile_file", c.c_int32, gsh_device, c.c_char_p,
    P(gsh_compile_desc), P(gsh_module))
gsh_device_get_compiler = declare("gsh_device_get_compiler", c.c_int32, gsh_device, c.c_char_p,
    c.c_int64, P(c.c_int64))
gsh_module_get_info = declare("gsh_module_get_info", c.c_int32, gsh_module, P(gsh_module_info))
gsh_module_get_kernel_name = declare("gsh_module_get_kernel_name", c.c_int32, gsh_module, c.c_int64,
    c.c_char_p, c.c_int64, P(c.c_int64))
gsh_module_get_log = declare("gsh_module_get_log", c.c_int32, gsh_module, c.c_char_p, c.c_int64,
    P(c.c_int64))
gsh_module_get_variable = declare("gsh_module_get_variable", c.c_int32, gsh_module, c.c_char_p,
    P(gsh_view))
gsh_module_bind_texture = declare("gsh_module_bind_texture", c.c_int32, gsh_module, c.c_char_p,
    gsh_texture)
gsh_module_bind_view = declare("gsh_module_bind_view", c.c_int32, gsh_module, c.c_char_p,
    P(gsh_view))
gsh_module_bind_surface = declare("gsh_module_bind_surface", c.c_int32, gsh_module, c.c_char_p,
    gsh_surface)
gsh_module_unbind = declare("gsh_module_unbind", c.c_int32, gsh_module, c.c_char_p)
gsh_module_get_native = declare("gsh_module_get_native", c.c_int32, gsh_module, P(c.c_void_p))
gsh_module_release = declare("gsh_module_release", c.c_int32, gsh_module)
gsh_kernel_find = declare("gsh_kernel_find", c.c_int32, gsh_module, c.c_char_p, c.c_char_p,
    P(gsh_kernel))
gsh_kernel_get_info = declare("gsh_kernel_get_info", c.c_int32, gsh_kernel, P(gsh_kernel_info))
gsh_kernel_get_name = declare("gsh_kernel_get_name", c.c_int32, gsh_kernel, c.c_char_p, c.c_int64,
    P(c.c_int64))
gsh_kernel_get_parameter = declare("gsh_kernel_get_parameter", c.c_int32, gsh_kernel, c.c_int64,
    c.c_char_p, c.c_int64, P(c.c_int64))
gsh_kernel_get_native = declare("gsh_kernel_get_native", c.c_int32, gsh_kernel, P(c.c_void_p))
gsh_kernel_release = declare("gsh_kernel_release", c.c_int32, gsh_kernel)
gsh_kernel_launch = declare("gsh_kernel_launch", c.c_int32, gsh_stream, gsh_kernel,
    P(gsh_launch_desc), P(gsh_argument), c.c_int64)
gsh_launch_create = declare("gsh_launch_create", c.c_int32, gsh_kernel, P(gsh_launch_desc),
    P(gsh_argument), c.c_int64, P(gsh_launch))
gsh_launch_set_argument = declare("gsh_launch_set_argument", c.c_int32, gsh_launch, c.c_int64,
    P(gsh_argument))
gsh_launch_run = declare("gsh_launch_run", c.c_int32, gsh_stream, gsh_launch)
gsh_launch_get_device = declare("gsh_launch_get_device", c.c_int32, gsh_launch, P(gsh_device))
gsh_launch_release = declare("gsh_launch_release", c.c_int32, gsh_launch)
gsh_graph_create = declare("gsh_graph_create", c.c_int32, gsh_device, P(gsh_graph))
gsh_graph_add_launch = declare("gsh_graph_add_launch", c.c_int32, gsh_graph, gsh_launch)
gsh_graph_add_copy = declare("gsh_graph_add_copy", c.c_int32, gsh_graph, P(gsh_view), P(gsh_view))
gsh_graph_add_fill = declare("gsh_graph_add_fill", c.c_int32, gsh_graph, P(gsh_view), c.c_void_p)
gsh_graph_run = declare("gsh_graph_run", c.c_int32, gsh_stream, gsh_graph)
gsh_graph_get_device = declare("gsh_graph_get_device", c.c_int32, gsh_graph, P(gsh_device))
gsh_graph_release = declare("gsh_graph_release", c.c_int32, gsh_graph)
gsh_mapping_create = declare("gsh_mapping_create", c.c_int32, gsh_stream, P(gsh_view), c.c_int32,
    P(gsh_event), P(gsh_mapping))
gsh_mapping_get_view = declare("gsh_mapping_get_view", c.c_int32, gsh_mapping, P(gsh_view))
gsh_mapping_unmap = declare("gsh_mapping_unmap", c.c_int32, gsh_stream, gsh_mapping, P(gsh_event))
gsh_mapping_get_device = declare("gsh_mapping_get_device", c.c_int32, gsh_mapping, P(gsh_device))
gsh_mapping_release = declare("gsh_mapping_release", c.c_int32, gsh_mapping)
gsh_csr_create = declare("gsh_csr_create", c.c_int32, gsh_stream, c.c_int64, c.c_int64, P(gsh_view),
    P(gsh_view), P(gsh_view), P(gsh_csr_desc), P(gsh_csr))
gsh_csr_create_like_ordered = declare("gsh_csr_create_like_ordered", c.c_int32, gsh_stream, gsh_csr,
    P(gsh_view), c.c_int32, P(gsh_csr))
gsh_csr_create_like = declare("gsh_csr_create_like", c.c_int32, gsh_stream, gsh_csr, P(gsh_view),
    P(gsh_csr))
gsh_csr_multiply = declare("gsh_csr_multiply", c.c_int32, gsh_stream, gsh_csr, c.c_double,
    P(gsh_view), c.c_double, P(gsh_view))
gsh_csr_get_info = declare("gsh_csr_get_info", c.c_int32, gsh_csr, P(gsh_csr_info))
gsh_csr_get_view = declare("gsh_csr_get_view", c.c_int32, gsh_csr, c.c_int32, P(gsh_view))
gsh_csr_release = declare("gsh_csr_release", c.c_int32, gsh_csr)
gsh_preconditioner_create = declare("gsh_preconditioner_create", c.c_int32, gsh_stream, gsh_csr,
    P(gsh_preconditioner_desc), P(gsh_operator))
gsh_operator_create = declare("gsh_operator_create", c.c_int32, gsh_device, P(gsh_operator_desc),
    P(gsh_operator))
gsh_operator_apply = declare("gsh_operator_apply", c.c_int32, gsh_stream, gsh_operator, P(gsh_view),
    P(gsh_view))
gsh_operator_get_info = declare("gsh_operator_get_info", c.c_int32, gsh_operator,
    P(gsh_operator_info))
gsh_operator_release = declare("gsh_operator_release", c.c_int32, gsh_operator)
gsh_nodes_get_rigid_modes = declare("gsh_nodes_get_rigid_modes", c.c_int32, gsh_stream, P(gsh_view),
    P(gsh_view))
gsh_python_connect = declare("gsh_python_connect", c.c_int32, P(gsh_python_api), P(c.c_void_p),
    P(c.c_void_p))
gsh_python_get_stream = declare("gsh_python_get_stream", c.c_int32, c.c_void_p, P(c.c_void_p))
gsh_python_check_signals = declare("gsh_python_check_signals", c.c_int32, c.c_void_p, c.c_double)
gsh_python_apply = declare("gsh_python_apply", c.c_int32, c.c_void_p, P(gsh_view), P(gsh_view))
gsh_python_raise = declare("gsh_python_raise", None)
gsh_python_release = declare("gsh_python_release", None, c.c_uint64)
gsh_view_scan = declare("gsh_view_scan", c.c_int32, gsh_stream, P(gsh_view), c.c_int32, P(gsh_view))
gsh_view_scan_axis = declare("gsh_view_scan_axis", c.c_int32, gsh_stream, P(gsh_view), c.c_int32,
    c.c_int32, P(gsh_view))
gsh_view_diff = declare("gsh_view_diff", c.c_int32, gsh_stream, P(gsh_view), c.c_int64, P(gsh_view))
gsh_view_diff_axis = declare("gsh_view_diff_axis", c.c_int32, gsh_stream, P(gsh_view), c.c_int64,
    c.c_int32, P(gsh_view))
gsh_view_diff_adjacent = declare("gsh_view_diff_adjacent", c.c_int32, gsh_stream, P(gsh_view),
    P(gsh_view))
gsh_reduction_get_dtype = declare("gsh_reduction_get_dtype", c.c_int32, c.c_int32, c.c_int32,
    P(c.c_int32))
gsh_view_reduce = declare("gsh_view_reduce", c.c_int32, gsh_stream, P(gsh_view), c.c_int32,
    P(gsh_view))
gsh_view_dot = declare("gsh_view_dot", c.c_int32, gsh_stream, P(gsh_view), P(gsh_view), P(gsh_view))
gsh_view_take = declare("gsh_view_take", c.c_int32, gsh_stream, P(gsh_view), P(gsh_view), c.c_int32,
    c.c_int32, P(gsh_view))
gsh_view_compress = declare("gsh_view_compress", c.c_int32, gsh_stream, P(gsh_view), P(gsh_view),
    c.c_int32, P(gsh_buffer_desc), P(gsh_view))
gsh_view_find_nonzero = declare("gsh_view_find_nonzero", c.c_int32, gsh_stream, P(gsh_view),
    c.c_int32, P(gsh_buffer_desc), P(gsh_view))
gsh_view_histogram = declare("gsh_view_histogram", c.c_int32, gsh_stream, P(gsh_view), P(gsh_view),
    P(gsh_view), P(gsh_view))
gsh_view_histogram_between = declare("gsh_view_histogram_between", c.c_int32, gsh_stream,
    P(gsh_view), P(gsh_view), P(gsh_view))
gsh_view_arange = declare("gsh_view_arange", c.c_int32, gsh_stream, P(gsh_number), P(gsh_number),
    P(gsh_view))
gsh_view_linspace = declare("gsh_view_linspace", c.c_int32, gsh_stream, P(gsh_view), c.c_int32,
    P(gsh_view))
gsh_solver_create = declare("gsh_solver_create", c.c_int32, gsh_stream, gsh_csr, P(gsh_solver_desc),
    P(gsh_solver))
gsh_solver_create_matrix_free = declare("gsh_solver_create_matrix_free", c.c_int32, gsh_stream,
    gsh_operator, P(gsh_solver_desc), P(gsh_solver))
gsh_solver_update = declare("gsh_solver_update", c.c_int32, gsh_stream, gsh_solver,
    P(gsh_update_desc))
gsh_solver_set_values = declare("gsh_solver_set_values", c.c_int32, gsh_stream, gsh_solver,
    P(gsh_view))
gsh_solver_set_values_ordered = declare("gsh_solver_set_values_ordered", c.c_int32, gsh_stream,
    gsh_solver, P(gsh_view), c.c_int32)
gsh_solver_set_matrix = declare("gsh_solver_set_matrix", c.c_int32, gsh_stream, gsh_solver, gsh_csr)
gsh_solver_solve = declare("gsh_solver_solve", c.c_int32, gsh_stream, gsh_solver, P(gsh_view),
    P(gsh_view), P(gsh_stopping_desc), P(gsh_view), P(gsh_solve_report))
gsh_solver_begin = declare("gsh_solver_begin", c.c_int32, gsh_stream, gsh_solver, P(gsh_view),
    P(gsh_view), P(gsh_stopping_desc))
gsh_solver_advance = declare("gsh_solver_advance", c.c_int32, gsh_stream, gsh_solver, c.c_double,
    P(gsh_solve_report))
gsh_solver_get_solution = declare("gsh_solver_get_solution", c.c_int32, gsh_stream, gsh_solver,
    P(gsh_view))
gsh_solver_get_history = declare("gsh_solver_get_history", c.c_int32, gsh_solver, c.c_int64,
    c.c_int64, P(c.c_double))
gsh_solver_get_info = declare("gsh_solver_get_info", c.c_int32, gsh_solver, P(gsh_solver_info))
gsh_solver_release = declare("gsh_solver_release", c.c_int32, gsh_solver)
gsh_view_sort = declare("gsh_view_sort", c.c_int32, gsh_stream, P(gsh_view), c.c_int32, P(gsh_view))
gsh_view_argsort = declare("gsh_view_argsort", c.c_int32, gsh_stream, P(gsh_view), c.c_int32,
    c.c_int32, P(gsh_view))
gsh_view_sort_axis = declare("gsh_view_sort_axis", c.c_int32, gsh_stream, P(gsh_view), c.c_int32,
    c.c_int32, P(gsh_view))
gsh_view_argsort_axis = declare("gsh_view_argsort_axis", c.c_int32, gsh_stream, P(gsh_view),
    c.c_int32, c.c_int32, c.c_int32, P(gsh_view))
gsh_view_sort_by_key = declare("gsh_view_sort_by_key", c.c_int32, gsh_stream, P(gsh_view),
    P(gsh_view), c.c_int32, P(gsh_view), P(gsh_view))
gsh_view_searchsorted = declare("gsh_view_searchsorted", c.c_int32, gsh_stream, P(gsh_view),
    P(gsh_view), c.c_int32, c.c_int32, c.c_int32, P(gsh_view))
gsh_view_search_numbers = declare("gsh_view_search_numbers", c.c_int32, gsh_stream, P(gsh_view),
    P(gsh_number), c.c_int32, P(c.c_int64), c.c_int32, c.c_int32, c.c_int32, P(gsh_view))
gsh_device_get_stream = declare("gsh_device_get_stream", c.c_int32, gsh_device, P(gsh_stream))
gsh_stream_choose = declare("gsh_stream_choose", c.c_int32, P(c.c_uint64), c.c_int64, c.c_int32,
    P(gsh_device), P(gsh_stream))
gsh_stream_create = declare("gsh_stream_create", c.c_int32, gsh_device, P(gsh_stream_desc),
    P(gsh_stream))
gsh_stream_adopt = declare("gsh_stream_adopt", c.c_int32, gsh_device, c.c_void_p, P(gsh_stream))
gsh_stream_get_device = declare("gsh_stream_get_device", c.c_int32, gsh_stream, P(gsh_device))
gsh_stream_get_native = declare("gsh_stream_get_native", c.c_int32, gsh_stream, P(c.c_void_p))
gsh_stream_synchronize = declare("gsh_stream_synchronize", c.c_int32, gsh_stream)
gsh_stream_poll = declare("gsh_stream_poll", c.c_int32, gsh_stream, c.c_double, P(c.c_int32))
gsh_stream_wait_event = declare("gsh_stream_wait_event", c.c_int32, gsh_stream, gsh_event)
gsh_stream_wait_buffer = declare("gsh_stream_wait_buffer", c.c_int32, gsh_stream, gsh_buffer)
gsh_stream_release = declare("gsh_stream_release", c.c_int32, gsh_stream)
gsh_event_record = declare("gsh_event_record", c.c_int32, gsh_stream, P(gsh_event))
gsh_event_get_device = declare("gsh_event_get_device", c.c_int32, gsh_event, P(gsh_device))
gsh_event_get_native = declare("gsh_event_get_native", c.c_int32, gsh_event, P(c.c_void_p))
gsh_event_synchronize = declare("gsh_event_synchronize", c.c_int32, gsh_event)
gsh_event_poll = declare("gsh_event_poll", c.c_int32, gsh_event, c.c_double, P(c.c_int32))
gsh_event_measure = declare("gsh_event_measure", c.c_int32, gsh_event, gsh_event, P(c.c_double))
gsh_event_release = declare("gsh_event_release", c.c_int32, gsh_event)
gsh_surface_create = declare("gsh_surface_create", c.c_int32, gsh_array, P(gsh_surface))
gsh_surface_get_array = declare("gsh_surface_get_array", c.c_int32, gsh_surface, P(gsh_array))
gsh_surface_get_native = declare("gsh_surface_get_native", c.c_int32, gsh_surface, P(c.c_uint64))
gsh_surface_get_device = declare("gsh_surface_get_device", c.c_int32, gsh_surface, P(gsh_device))
gsh_surface_release = declare("gsh_surface_release", c.c_int32, gsh_surface)
gsh_texture_set_border = declare("gsh_texture_set_border", c.c_int32, P(gsh_texture_desc),
    c.c_int32, c.c_int32, P(gsh_number), c.c_int64)
gsh_texture_create = declare("gsh_texture_create", c.c_int32, gsh_array, P(gsh_texture_desc),
    P(gsh_texture))
gsh_texture_wrap = declare("gsh_texture_wrap", c.c_int32, P(gsh_view), c.c_int32,
    P(gsh_texture_desc), P(gsh_texture))
gsh_view_allocate_pitched = declare("gsh_view_allocate_pitched", c.c_int32, gsh_stream, c.c_int32,
    c.c_int32, P(c.c_int64), P(gsh_buffer_desc), P(gsh_view))
gsh_texture_upload = declare("gsh_texture_upload", c.c_int32, gsh_stream, P(gsh_view),
    P(gsh_array_desc), P(gsh_texture_desc), P(gsh_texture))
gsh_texture_get_array = declare("gsh_texture_get_array", c.c_int32, gsh_texture, P(gsh_array))
gsh_texture_get_info = declare("gsh_texture_get_info", c.c_int32, gsh_texture, P(gsh_texture_info))
gsh_texture_get_native = declare("gsh_texture_get_native", c.c_int32, gsh_texture, P(c.c_uint64))
gsh_texture_sample = declare("gsh_texture_sample", c.c_int32, gsh_stream, gsh_texture, P(gsh_view),
    P(gsh_view))
gsh_texture_resample = declare("gsh_texture_resample", c.c_int32, gsh_stream, gsh_texture,
    P(c.c_double), P(c.c_double), P(gsh_view))
gsh_texture_transform = declare("gsh_texture_transform", c.c_int32, gsh_stream, gsh_texture,
    P(gsh_view), P(gsh_view), c.c_int32, P(gsh_view))
gsh_texture_release = declare("gsh_texture_release", c.c_int32, gsh_texture)
gsh_device_get_memory_stats = declare("gsh_device_get_memory_stats", c.c_int32, gsh_device,
    P(gsh_memory_stats))
gsh_device_trim = declare("gsh_device_trim", c.c_int32, gsh_device)
gsh_device_set_memory_limit = declare("gsh_device_set_memory_limit", c.c_int32, gsh_device,
    c.c_int64)
gsh_device_report_memory = declare("gsh_device_report_memory", c.c_int32, gsh_device, c.c_char_p,
    c.c_int64, P(c.c_int64))
gsh_snapshot_create = declare("gsh_snapshot_create", c.c_int32, gsh_device, P(c.c_int64),
    P(gsh_snapshot))
gsh_snapshot_get_info = declare("gsh_snapshot_get_info", c.c_int32, gsh_snapshot, c.c_int64,
    P(gsh_allocation_info))
gsh_snapshot_get_label = declare("gsh_snapshot_get_label", c.c_int32, gsh_snapshot, c.c_int64,
    c.c_char_p, c.c_int64, P(c.c_int64))
gsh_snapshot_get_site = declare("gsh_snapshot_get_site", c.c_int32, gsh_snapshot, c.c_int64,
    c.c_char_p, c.c_int64, P(c.c_int64))
gsh_snapshot_release = declare("gsh_snapshot_release", c.c_int32, gsh_snapshot)
