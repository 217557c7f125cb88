! The C API, as Fortran sees it. Generated from the headers by tools/bindgen; do not edit.
!
! A struct starts out zero, with its struct_size set. Leaving an argument out passes a null pointer.
module gpushim_raw
    use, intrinsic :: iso_c_binding
    implicit none
    private

    integer(c_int32_t), parameter, public :: GSH_VERSION_MAJOR = 1
    integer(c_int32_t), parameter, public :: GSH_VERSION_MINOR = 1
    integer(c_int32_t), parameter, public :: GSH_VERSION_PATCH = 0
    integer(c_int32_t), parameter, public :: GSH_OK = 0
    integer(c_int32_t), parameter, public :: GSH_INVALID_ARGUMENT = 1
    integer(c_int32_t), parameter, public :: GSH_INVALID_HANDLE = 2
    integer(c_int32_t), parameter, public :: GSH_OUT_OF_RANGE = 3
    integer(c_int32_t), parameter, public :: GSH_TYPE_MISMATCH = 4
    integer(c_int32_t), parameter, public :: GSH_SHAPE_MISMATCH = 5
    integer(c_int32_t), parameter, public :: GSH_READ_ONLY = 6
    integer(c_int32_t), parameter, public :: GSH_WRONG_DEVICE = 7
    integer(c_int32_t), parameter, public :: GSH_NOT_SUPPORTED = 8
    integer(c_int32_t), parameter, public :: GSH_OUT_OF_MEMORY = 9
    integer(c_int32_t), parameter, public :: GSH_NOT_FOUND = 10
    integer(c_int32_t), parameter, public :: GSH_NO_DRIVER = 11
    integer(c_int32_t), parameter, public :: GSH_DRIVER_TOO_OLD = 12
    integer(c_int32_t), parameter, public :: GSH_NO_DEVICE = 13
    integer(c_int32_t), parameter, public :: GSH_DEVICE_UNUSABLE = 14
    integer(c_int32_t), parameter, public :: GSH_DEVICE_LOST = 15
    integer(c_int32_t), parameter, public :: GSH_FORKED = 16
    integer(c_int32_t), parameter, public :: GSH_EXITING = 17
    integer(c_int32_t), parameter, public :: GSH_BACKEND_ERROR = 18
    integer(c_int32_t), parameter, public :: GSH_OVERRUN = 19
    integer(c_int32_t), parameter, public :: GSH_INVALID_IMAGE = 20
    integer(c_int32_t), parameter, public :: GSH_WRONG_ARCHITECTURE = 21
    integer(c_int32_t), parameter, public :: GSH_COMPILE_ERROR = 22
    integer(c_int32_t), parameter, public :: GSH_NO_COMPILER = 23
    integer(c_int32_t), parameter, public :: GSH_KERNEL_FAILED = 24
    integer(c_int32_t), parameter, public :: GSH_OUT_OF_ITERATIONS = 25
    integer(c_int32_t), parameter, public :: GSH_BREAKDOWN = 26
    integer(c_int32_t), parameter, public :: GSH_NOT_POSITIVE_DEFINITE = 27
    integer(c_int32_t), parameter, public :: GSH_STAGNATED = 28
    integer(c_int32_t), parameter, public :: GSH_CAPTURING = 29
    integer(c_int32_t), parameter, public :: GSH_INTERRUPTED = 30
    integer(c_int32_t), parameter, public :: GSH_BOOL = 1
    integer(c_int32_t), parameter, public :: GSH_INT8 = 2
    integer(c_int32_t), parameter, public :: GSH_INT16 = 3
    integer(c_int32_t), parameter, public :: GSH_INT32 = 4
    integer(c_int32_t), parameter, public :: GSH_INT64 = 5
    integer(c_int32_t), parameter, public :: GSH_UINT8 = 6
    integer(c_int32_t), parameter, public :: GSH_UINT16 = 7
    integer(c_int32_t), parameter, public :: GSH_UINT32 = 8
    integer(c_int32_t), parameter, public :: GSH_UINT64 = 9
    integer(c_int32_t), parameter, public :: GSH_FLOAT16 = 10
    integer(c_int32_t), parameter, public :: GSH_FLOAT32 = 11
    integer(c_int32_t), parameter, public :: GSH_FLOAT64 = 12
    integer(c_int32_t), parameter, public :: GSH_COMPLEX64 = 13
    integer(c_int32_t), parameter, public :: GSH_COMPLEX128 = 14
    integer(c_int32_t), parameter, public :: GSH_MAX_NDIM = 8
    integer(c_int32_t), parameter, public :: GSH_VIEW_READ_ONLY = 1
    integer(c_int32_t), parameter, public :: GSH_VIEW_BYTE_SWAPPED = 2
    integer(c_int32_t), parameter, public :: GSH_VIEW_STRIDED = 4
    integer(c_int32_t), parameter, public :: GSH_VIEW_FIELD = 8
    integer(c_int32_t), parameter, public :: GSH_AXES_C = 0
    integer(c_int32_t), parameter, public :: GSH_AXES_FORTRAN = 1
    integer(c_int32_t), parameter, public :: GSH_AXIS_FLAT = -1
    integer(c_int32_t), parameter, public :: GSH_ARRAY_PLAIN = 0
    integer(c_int32_t), parameter, public :: GSH_ARRAY_LAYERED = 1
    integer(c_int32_t), parameter, public :: GSH_ARRAY_CUBEMAP = 2
    integer(c_int32_t), parameter, public :: GSH_ARRAY_LAYERED_CUBEMAP = 3
    integer(c_int32_t), parameter, public :: GSH_MEMORY_POOLED = 0
    integer(c_int32_t), parameter, public :: GSH_MEMORY_PLAIN = 1
    integer(c_int32_t), parameter, public :: GSH_MEMORY_PINNED = 2
    integer(c_int32_t), parameter, public :: GSH_MEMORY_ARRAY = 3
    integer(c_int32_t), parameter, public :: GSH_MEMORY_IMPORTED = 4
    integer(c_int32_t), parameter, public :: GSH_MEMORY_REGISTERED = 5
    integer(c_int32_t), parameter, public :: GSH_BUFFER_READ_ONLY = 1
    integer(c_int32_t), parameter, public :: GSH_BUFFER_HOST_VISIBLE = 2
    integer(c_int32_t), parameter, public :: GSH_DLPACK_UNVERSIONED = 1
    integer(c_int32_t), parameter, public :: GSH_DLPACK_NO_WAIT = 2
    integer(c_int32_t), parameter, public :: GSH_DLPACK_COPIED = 4
    integer(c_int32_t), parameter, public :: GSH_DLPACK_AS_CPU = 8
    integer(c_int32_t), parameter, public :: GSH_COMMUNICATOR_DEVICE_POINTERS = 1
    integer(c_int32_t), parameter, public :: GSH_PROPERTY_INTEGER = 0
    integer(c_int32_t), parameter, public :: GSH_PROPERTY_BOOLEAN = 1
    integer(c_int32_t), parameter, public :: GSH_PROPERTY_TEXT = 2
    integer(c_int32_t), parameter, public :: GSH_EXTEND_CONSTANT = 0
    integer(c_int32_t), parameter, public :: GSH_EXTEND_GRID_CONSTANT = 1
    integer(c_int32_t), parameter, public :: GSH_EXTEND_NEAREST = 2
    integer(c_int32_t), parameter, public :: GSH_EXTEND_MIRROR = 3
    integer(c_int32_t), parameter, public :: GSH_EXTEND_REFLECT = 4
    integer(c_int32_t), parameter, public :: GSH_EXTEND_WRAP = 5
    integer(c_int32_t), parameter, public :: GSH_EXTEND_GRID_WRAP = 6
    integer(c_int32_t), parameter, public :: GSH_RESAMPLE_NO_PREFILTER = 1
    integer(c_int32_t), parameter, public :: GSH_RESAMPLE_ONE_BASED = 2
    integer(c_int32_t), parameter, public :: GSH_RESAMPLE_GRID_MODE = 4
    integer(c_int32_t), parameter, public :: GSH_APPLY_CORRELATE_1D = 1
    integer(c_int32_t), parameter, public :: GSH_APPLY_CONVOLVE_1D = 2
    integer(c_int32_t), parameter, public :: GSH_APPLY_CORRELATE = 3
    integer(c_int32_t), parameter, public :: GSH_APPLY_CONVOLVE = 4
    integer(c_int32_t), parameter, public :: GSH_APPLY_GAUSSIAN = 5
    integer(c_int32_t), parameter, public :: GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE = 6
    integer(c_int32_t), parameter, public :: GSH_APPLY_GAUSSIAN_LAPLACE = 7
    integer(c_int32_t), parameter, public :: GSH_APPLY_UNIFORM = 8
    integer(c_int32_t), parameter, public :: GSH_APPLY_SOBEL = 9
    integer(c_int32_t), parameter, public :: GSH_APPLY_PREWITT = 10
    integer(c_int32_t), parameter, public :: GSH_APPLY_LAPLACE = 11
    integer(c_int32_t), parameter, public :: GSH_APPLY_MINIMUM = 12
    integer(c_int32_t), parameter, public :: GSH_APPLY_MAXIMUM = 13
    integer(c_int32_t), parameter, public :: GSH_APPLY_MEDIAN = 14
    integer(c_int32_t), parameter, public :: GSH_APPLY_RANK = 15
    integer(c_int32_t), parameter, public :: GSH_APPLY_PERCENTILE = 16
    integer(c_int32_t), parameter, public :: GSH_NO_AXES = -1
    integer(c_int32_t), parameter, public :: GSH_FORMULA_MAX_LENGTH = 16384
    integer(c_int32_t), parameter, public :: GSH_FORMULA_MAX_DEPTH = 100
    integer(c_int32_t), parameter, public :: GSH_FORMULA_MAX_OPERANDS = 64
    integer(c_int32_t), parameter, public :: GSH_OPERAND_VIEW = 0
    integer(c_int32_t), parameter, public :: GSH_OPERAND_BOOL = 1
    integer(c_int32_t), parameter, public :: GSH_OPERAND_INTEGER = 2
    integer(c_int32_t), parameter, public :: GSH_OPERAND_REAL = 3
    integer(c_int32_t), parameter, public :: GSH_OPERAND_COMPLEX = 4
    integer(c_int32_t), parameter, public :: GSH_COMPILE_CHECK = 1
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_NULL = 0
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_BUFFER = 1
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_VIEW = 2
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_INTEGER = 3
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_UNSIGNED = 4
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_REAL = 5
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_COMPLEX = 6
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_SCALAR = 7
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_BYTES = 8
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_TEXTURE = 9
    integer(c_int32_t), parameter, public :: GSH_ARGUMENT_SURFACE = 10
    integer(c_int32_t), parameter, public :: GSH_ACCESS_READ = 1
    integer(c_int32_t), parameter, public :: GSH_ACCESS_WRITE = 2
    integer(c_int32_t), parameter, public :: GSH_ACCESS_READ_WRITE = 3
    integer(c_int32_t), parameter, public :: GSH_ENTRY_ORDER_GIVEN = 1
    integer(c_int32_t), parameter, public :: GSH_ENTRY_ORDER_STORED = 2
    integer(c_int32_t), parameter, public :: GSH_CSR_OFFSETS = 0
    integer(c_int32_t), parameter, public :: GSH_CSR_INDICES = 1
    integer(c_int32_t), parameter, public :: GSH_CSR_VALUES = 2
    integer(c_int32_t), parameter, public :: GSH_PRECONDITIONER_NONE = 1
    integer(c_int32_t), parameter, public :: GSH_PRECONDITIONER_JACOBI = 2
    integer(c_int32_t), parameter, public :: GSH_PRECONDITIONER_AINV = 3
    integer(c_int32_t), parameter, public :: GSH_PRECONDITIONER_AMG = 4
    integer(c_int32_t), parameter, public :: GSH_PRECONDITIONER_OPERATOR = 5
    integer(c_int32_t), parameter, public :: GSH_SCAN_INCLUSIVE = 0
    integer(c_int32_t), parameter, public :: GSH_SCAN_EXCLUSIVE = 1
    integer(c_int32_t), parameter, public :: GSH_REDUCE_SUM = 0
    integer(c_int32_t), parameter, public :: GSH_REDUCE_MIN = 1
    integer(c_int32_t), parameter, public :: GSH_REDUCE_MAX = 2
    integer(c_int32_t), parameter, public :: GSH_REDUCE_NORM = 3
    integer(c_int32_t), parameter, public :: GSH_HISTOGRAM_MAX_BINS = 268435456
    integer(c_int32_t), parameter, public :: GSH_METHOD_CG = 1
    integer(c_int32_t), parameter, public :: GSH_METHOD_BICGSTAB = 2
    integer(c_int32_t), parameter, public :: GSH_METHOD_GMRES = 3
    integer(c_int32_t), parameter, public :: GSH_METHOD_MINRES = 4
    integer(c_int32_t), parameter, public :: GSH_METHOD_FGMRES = 5
    integer(c_int32_t), parameter, public :: GSH_GIVEN_RTOL = 1
    integer(c_int32_t), parameter, public :: GSH_GIVEN_ATOL = 2
    integer(c_int32_t), parameter, public :: GSH_GIVEN_MAX_ITERATIONS = 4
    integer(c_int32_t), parameter, public :: GSH_OUTCOME_CONVERGED = 1
    integer(c_int32_t), parameter, public :: GSH_OUTCOME_ROUNDING_FLOOR = 2
    integer(c_int32_t), parameter, public :: GSH_OUTCOME_OUT_OF_ITERATIONS = 3
    integer(c_int32_t), parameter, public :: GSH_OUTCOME_BREAKDOWN = 4
    integer(c_int32_t), parameter, public :: GSH_OUTCOME_NOT_POSITIVE_DEFINITE = 5
    integer(c_int32_t), parameter, public :: GSH_OUTCOME_STAGNATED = 6
    integer(c_int32_t), parameter, public :: GSH_OUTCOME_INCOMPATIBLE = 7
    integer(c_int32_t), parameter, public :: GSH_REUSE_STRUCTURE = 1
    integer(c_int32_t), parameter, public :: GSH_REUSE_ALL = 2
    integer(c_int32_t), parameter, public :: GSH_ORDER_ASCENDING = 0
    integer(c_int32_t), parameter, public :: GSH_ORDER_DESCENDING = 1
    integer(c_int32_t), parameter, public :: GSH_SIDE_LEFT = 0
    integer(c_int32_t), parameter, public :: GSH_SIDE_RIGHT = 1
    integer(c_int32_t), parameter, public :: GSH_STREAM_NON_BLOCKING = 1
    integer(c_int32_t), parameter, public :: GSH_CHOOSE_FOR_COPY = 1
    integer(c_int32_t), parameter, public :: GSH_FILTER_POINT = 0
    integer(c_int32_t), parameter, public :: GSH_FILTER_LINEAR = 1
    integer(c_int32_t), parameter, public :: GSH_ADDRESS_CLAMP = 0
    integer(c_int32_t), parameter, public :: GSH_ADDRESS_BORDER = 1
    integer(c_int32_t), parameter, public :: GSH_ADDRESS_WRAP = 2
    integer(c_int32_t), parameter, public :: GSH_ADDRESS_MIRROR = 3
    integer(c_int32_t), parameter, public :: GSH_COORDS_TEXEL = 0
    integer(c_int32_t), parameter, public :: GSH_COORDS_NORMALIZED = 1
    integer(c_int32_t), parameter, public :: GSH_READ_AUTO = 0
    integer(c_int32_t), parameter, public :: GSH_READ_ELEMENT = 1
    integer(c_int32_t), parameter, public :: GSH_READ_NORMALIZED = 2

    type, bind(c), public :: gsh_device
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_stream
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_event
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_mapping
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_buffer
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_array
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_texture
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_surface
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_module
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_kernel
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_launch
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_graph
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_snapshot
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_csr
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_solver
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_operator
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_communicator
        integer(c_int64_t) :: id = 0
    end type

    type, bind(c), public :: gsh_view
        integer(c_int64_t) :: struct_size = 176
        type(gsh_buffer) :: buffer = gsh_buffer()
        type(c_ptr) :: host = c_null_ptr
        integer(c_int64_t) :: offset = 0
        integer(c_int32_t) :: dtype = 0
        integer(c_int32_t) :: ndim = 0
        integer(c_int32_t) :: flags = 0
        integer(c_int32_t) :: reserved = 0
        integer(c_int64_t) :: shape(8) = 0
        integer(c_int64_t) :: strides(8) = 0
    end type

    type, bind(c), public :: gsh_array_desc
        integer(c_int64_t) :: struct_size = 40
        type(c_ptr) :: label = c_null_ptr
        type(c_ptr) :: site = c_null_ptr
        integer(c_int32_t) :: kind = 0
        integer(c_int32_t) :: channels = 0
        integer(c_int32_t) :: writable = 0
        integer(c_int32_t) :: reserved = 0
    end type

    type, bind(c), public :: gsh_array_info
        integer(c_int64_t) :: struct_size = 112
        type(gsh_device) :: device = gsh_device()
        integer(c_int64_t) :: nbytes = 0
        integer(c_int32_t) :: dtype = 0
        integer(c_int32_t) :: ndim = 0
        integer(c_int64_t) :: shape(8) = 0
        integer(c_int32_t) :: kind = 0
        integer(c_int32_t) :: channels = 0
        integer(c_int32_t) :: writable = 0
        integer(c_int32_t) :: reserved = 0
    end type

    type, bind(c), public :: gsh_buffer_desc
        integer(c_int64_t) :: struct_size = 40
        type(c_ptr) :: label = c_null_ptr
        type(c_ptr) :: site = c_null_ptr
        integer(c_int32_t) :: memory = 0
        integer(c_int32_t) :: reserved = 0
        integer(c_int64_t) :: alignment = 0
    end type

    type, bind(c), public :: gsh_buffer_info
        integer(c_int64_t) :: struct_size = 32
        type(gsh_device) :: device = gsh_device()
        integer(c_int64_t) :: nbytes = 0
        integer(c_int32_t) :: memory = 0
        integer(c_int32_t) :: flags = 0
    end type

    type, bind(c), public :: gsh_import_desc
        integer(c_int64_t) :: struct_size = 24
        type(c_ptr) :: deleter = c_null_ptr
        type(c_ptr) :: context = c_null_ptr
    end type

    type, bind(c), public :: gsh_communicator_desc
        integer(c_int64_t) :: struct_size = 72
        type(c_ptr) :: sum = c_null_ptr
        type(c_ptr) :: send = c_null_ptr
        type(c_ptr) :: receive = c_null_ptr
        type(c_ptr) :: wait = c_null_ptr
        type(c_ptr) :: deleter = c_null_ptr
        type(c_ptr) :: context = c_null_ptr
        integer(c_int32_t) :: rank = 0
        integer(c_int32_t) :: size = 0
        integer(c_int32_t) :: flags = 0
        integer(c_int32_t) :: reserved = 0
    end type

    type, bind(c), public :: gsh_communicator_info
        integer(c_int64_t) :: struct_size = 56
        integer(c_int32_t) :: rank = 0
        integer(c_int32_t) :: size = 0
        integer(c_int32_t) :: flags = 0
        integer(c_int32_t) :: reserved = 0
        integer(c_int64_t) :: sums = 0
        integer(c_int64_t) :: summed_bytes = 0
        integer(c_int64_t) :: messages = 0
        integer(c_int64_t) :: message_bytes = 0
    end type

    type, bind(c), public :: gsh_property_info
        integer(c_int64_t) :: struct_size = 192
        character(kind=c_char) :: key(64) = c_null_char
        character(kind=c_char) :: name(96) = c_null_char
        character(kind=c_char) :: unit(20) = c_null_char
        integer(c_int32_t) :: type = 0
    end type

    type, bind(c), public :: gsh_number
        real(c_double) :: real = 0
        real(c_double) :: imaginary = 0
        real(c_double) :: rest = 0
    end type

    type, bind(c), public :: gsh_resample_desc
        integer(c_int64_t) :: struct_size = 64
        integer(c_int32_t) :: mode = 0
        integer(c_int32_t) :: flags = 0
        real(c_double) :: cval(2) = 0
        integer(c_int64_t) :: cval_magnitude = 0
        type(c_ptr) :: progress = c_null_ptr
        type(c_ptr) :: progress_context = c_null_ptr
        integer(c_int64_t) :: progress_bar = 0
    end type

    type, bind(c), public :: gsh_filter_desc
        integer(c_int64_t) :: struct_size = 384
        integer(c_int32_t) :: kind = 0
        integer(c_int32_t) :: numbering = 0
        integer(c_int32_t) :: isotropic = 0
        integer(c_int32_t) :: axis_count = 0
        integer(c_int32_t) :: axes(8) = 0
        integer(c_int32_t) :: mode(8) = 0
        integer(c_int32_t) :: order(8) = 0
        integer(c_int64_t) :: size(8) = 0
        integer(c_int64_t) :: origin(8) = 0
        real(c_double) :: sigma(8) = 0
        real(c_double) :: truncate = 0
        real(c_double) :: percentile = 0
        integer(c_int64_t) :: rank = 0
        real(c_double) :: cval(2) = 0
        integer(c_int64_t) :: cval_magnitude = 0
        type(c_ptr) :: progress = c_null_ptr
        type(c_ptr) :: progress_context = c_null_ptr
        integer(c_int64_t) :: progress_bar = 0
    end type

    type, bind(c), public :: gsh_operand
        type(c_ptr) :: name = c_null_ptr
        type(c_ptr) :: view = c_null_ptr
        integer(c_int32_t) :: kind = 0
        integer(c_int32_t) :: reserved = 0
        type(gsh_number) :: number = gsh_number()
    end type

    type, bind(c), public :: gsh_formula_desc
        integer(c_int64_t) :: struct_size = 32
        type(c_ptr) :: label = c_null_ptr
        type(c_ptr) :: site = c_null_ptr
        integer(c_int32_t) :: axes = 0
        integer(c_int32_t) :: reserved = 0
    end type

    type, bind(c), public :: gsh_compile_desc
        integer(c_int64_t) :: struct_size = 96
        type(c_ptr) :: file_name = c_null_ptr
        type(c_ptr) :: options = c_null_ptr
        integer(c_int64_t) :: option_count = 0
        type(c_ptr) :: include_dirs = c_null_ptr
        integer(c_int64_t) :: include_dir_count = 0
        type(c_ptr) :: header_names = c_null_ptr
        type(c_ptr) :: header_texts = c_null_ptr
        integer(c_int64_t) :: header_count = 0
        type(c_ptr) :: instances = c_null_ptr
        integer(c_int64_t) :: instance_count = 0
        integer(c_int32_t) :: flags = 0
        integer(c_int32_t) :: reserved = 0
    end type

    type, bind(c), public :: gsh_module_info
        integer(c_int64_t) :: struct_size = 32
        type(gsh_device) :: device = gsh_device()
        integer(c_int64_t) :: kernel_count = 0
        integer(c_int64_t) :: compilations = 0
    end type

    type, bind(c), public :: gsh_kernel_info
        integer(c_int64_t) :: struct_size = 64
        type(gsh_device) :: device = gsh_device()
        integer(c_int64_t) :: parameter_count = 0
        integer(c_int64_t) :: registers = 0
        integer(c_int64_t) :: local_bytes = 0
        integer(c_int64_t) :: shared_bytes = 0
        integer(c_int64_t) :: max_block_threads = 0
        integer(c_int64_t) :: best_block_threads = 0
    end type

    type, bind(c), public :: gsh_argument
        integer(c_int32_t) :: kind = 0
        integer(c_int32_t) :: dtype = 0
        integer(c_int64_t) :: handle = 0
        integer(c_int64_t) :: integer = 0
        real(c_double) :: real = 0
        type(c_ptr) :: data = c_null_ptr
    end type

    type, bind(c), public :: gsh_launch_desc
        integer(c_int64_t) :: struct_size = 96
        integer(c_int64_t) :: grid(3) = 0
        integer(c_int64_t) :: block(3) = 0
        integer(c_int64_t) :: threads(3) = 0
        integer(c_int64_t) :: thread_ndim = 0
        integer(c_int64_t) :: shared_bytes = 0
    end type

    type, bind(c), public :: gsh_csr_desc
        integer(c_int64_t) :: struct_size = 40
        integer(c_int32_t) :: base = 0
        integer(c_int32_t) :: reserved = 0
        type(c_ptr) :: label = c_null_ptr
        type(c_ptr) :: site = c_null_ptr
        type(gsh_communicator) :: communicator = gsh_communicator()
    end type

    type, bind(c), public :: gsh_csr_info
        integer(c_int64_t) :: struct_size = 64
        type(gsh_device) :: device = gsh_device()
        integer(c_int64_t) :: rows = 0
        integer(c_int64_t) :: columns = 0
        integer(c_int64_t) :: entries = 0
        integer(c_int64_t) :: given_entries = 0
        integer(c_int32_t) :: dtype = 0
        integer(c_int32_t) :: reordered = 0
        integer(c_int64_t) :: first_row = 0
    end type

    type, bind(c), public :: gsh_preconditioner_desc
        integer(c_int64_t) :: struct_size = 40
        integer(c_int32_t) :: kind = 0
        integer(c_int32_t) :: block_size = 0
        type(c_ptr) :: near_null = c_null_ptr
        type(c_ptr) :: label = c_null_ptr
        type(c_ptr) :: site = c_null_ptr
    end type

    type, bind(c), public :: gsh_operator_desc
        integer(c_int64_t) :: struct_size = 48
        type(c_ptr) :: function = c_null_ptr
        type(c_ptr) :: deleter = c_null_ptr
        type(c_ptr) :: context = c_null_ptr
        integer(c_int64_t) :: rows = 0
        integer(c_int32_t) :: dtype = 0
        integer(c_int32_t) :: base = 0
    end type

    type, bind(c), public :: gsh_operator_info
        integer(c_int64_t) :: struct_size = 32
        type(gsh_device) :: device = gsh_device()
        integer(c_int64_t) :: rows = 0
        integer(c_int32_t) :: dtype = 0
        integer(c_int32_t) :: kind = 0
    end type

    type, bind(c), public :: gsh_python_api
        integer(c_int64_t) :: struct_size = 104
        type(c_ptr) :: is_initialized = c_null_ptr
        type(c_ptr) :: gil_ensure = c_null_ptr
        type(c_ptr) :: gil_release = c_null_ptr
        type(c_ptr) :: decref = c_null_ptr
        type(c_ptr) :: error_fetch = c_null_ptr
        type(c_ptr) :: error_restore = c_null_ptr
        type(c_ptr) :: capsule_is_valid = c_null_ptr
        type(c_ptr) :: capsule_get_pointer = c_null_ptr
        type(c_ptr) :: call = c_null_ptr
        type(c_ptr) :: long_as_pointer = c_null_ptr
        type(c_ptr) :: check_signals = c_null_ptr
        type(c_ptr) :: call_with = c_null_ptr
    end type

    type, bind(c), public :: gsh_stopping_desc
        integer(c_int64_t) :: struct_size = 40
        real(c_double) :: rtol = 0
        real(c_double) :: atol = 0
        integer(c_int64_t) :: max_iterations = 0
        integer(c_int32_t) :: given = 0
        integer(c_int32_t) :: reserved = 0
    end type

    type, bind(c), public :: gsh_solver_desc
        integer(c_int64_t) :: struct_size = 88
        type(c_ptr) :: stopping = c_null_ptr
        type(c_ptr) :: options = c_null_ptr
        integer(c_int32_t) :: method = 0
        integer(c_int32_t) :: preconditioner = 0
        integer(c_int32_t) :: restart = 0
        integer(c_int32_t) :: monitor = 0
        type(c_ptr) :: label = c_null_ptr
        type(c_ptr) :: site = c_null_ptr
        type(gsh_operator) :: preconditioner_operator = gsh_operator()
        type(c_ptr) :: near_null = c_null_ptr
        integer(c_int32_t) :: block_size = 0
        integer(c_int32_t) :: reserved = 0
        type(gsh_communicator) :: communicator = gsh_communicator()
    end type

    type, bind(c), public :: gsh_solver_info
        integer(c_int64_t) :: struct_size = 80
        type(gsh_device) :: device = gsh_device()
        integer(c_int64_t) :: rows = 0
        real(c_double) :: rtol = 0
        real(c_double) :: atol = 0
        integer(c_int64_t) :: max_iterations = 0
        integer(c_int32_t) :: dtype = 0
        integer(c_int32_t) :: method = 0
        integer(c_int32_t) :: preconditioner = 0
        integer(c_int32_t) :: restart = 0
        integer(c_int32_t) :: monitor = 0
        integer(c_int32_t) :: reserved = 0
        integer(c_int64_t) :: total_rows = 0
    end type

    type, bind(c), public :: gsh_solve_report
        integer(c_int64_t) :: struct_size = 40
        integer(c_int64_t) :: iterations = 0
        real(c_double) :: residual = 0
        integer(c_int32_t) :: finished = 0
        integer(c_int32_t) :: converged = 0
        integer(c_int32_t) :: outcome = 0
        integer(c_int32_t) :: method = 0
    end type

    type, bind(c), public :: gsh_update_desc
        integer(c_int64_t) :: struct_size = 32
        type(gsh_csr) :: matrix = gsh_csr()
        type(c_ptr) :: values = c_null_ptr
        integer(c_int32_t) :: order = 0
        integer(c_int32_t) :: reuse = 0
    end type

    type, bind(c), public :: gsh_stream_desc
        integer(c_int64_t) :: struct_size = 16
        integer(c_int32_t) :: flags = 0
        integer(c_int32_t) :: reserved = 0
    end type

    type, bind(c), public :: gsh_texture_desc
        integer(c_int64_t) :: struct_size = 64
        integer(c_int32_t) :: filter = 0
        integer(c_int32_t) :: coords = 0
        integer(c_int32_t) :: read = 0
        integer(c_int32_t) :: address(3) = 0
        real(c_double) :: border(4) = 0
    end type

    type, bind(c), public :: gsh_texture_info
        integer(c_int64_t) :: struct_size = 168
        type(gsh_device) :: device = gsh_device()
        real(c_double) :: scale = 0
        integer(c_int32_t) :: sample_dtype = 0
        integer(c_int32_t) :: ndim = 0
        integer(c_int32_t) :: filter = 0
        integer(c_int32_t) :: coords = 0
        integer(c_int32_t) :: read = 0
        integer(c_int32_t) :: address(3) = 0
        real(c_double) :: border(4) = 0
        integer(c_int32_t) :: dtype = 0
        integer(c_int32_t) :: kind = 0
        integer(c_int32_t) :: channels = 0
        integer(c_int32_t) :: data_ndim = 0
        integer(c_int64_t) :: shape(8) = 0
    end type

    type, bind(c), public :: gsh_memory_stats
        integer(c_int64_t) :: struct_size = 48
        integer(c_int64_t) :: live_bytes = 0
        integer(c_int64_t) :: live_count = 0
        integer(c_int64_t) :: peak_bytes = 0
        integer(c_int64_t) :: pooled_bytes = 0
        integer(c_int64_t) :: limit_bytes = 0
    end type

    type, bind(c), public :: gsh_allocation_info
        integer(c_int64_t) :: struct_size = 24
        integer(c_int64_t) :: nbytes = 0
        integer(c_int32_t) :: memory = 0
        integer(c_int32_t) :: reserved = 0
    end type

    public :: gsh_library_get_version
    public :: gsh_library_count_handles
    public :: gsh_status_get_name
    public :: gsh_status_get_meaning
    public :: gsh_error_get_message
    public :: gsh_error_describe
    public :: gsh_dtype_get_name
    public :: gsh_dtype_get_size
    public :: gsh_view_copy
    public :: gsh_view_convert
    public :: gsh_view_fill
    public :: gsh_array_allocate
    public :: gsh_array_create
    public :: gsh_array_write
    public :: gsh_array_convert
    public :: gsh_array_read
    public :: gsh_array_get_info
    public :: gsh_array_get_native
    public :: gsh_array_release
    public :: gsh_memory_get_name
    public :: gsh_buffer_allocate
    public :: gsh_buffer_slice
    public :: gsh_buffer_get_info
    public :: gsh_buffer_get_pointer
    public :: gsh_buffer_poll
    public :: gsh_buffer_poll_with_stream
    public :: gsh_buffer_release
    public :: gsh_buffer_add_sharer
    public :: gsh_buffer_copy_sharers
    public :: gsh_pointer_get_device
    public :: gsh_view_import
    public :: gsh_view_register
    public :: gsh_dlpack_get_device
    public :: gsh_dlpack_export
    public :: gsh_dlpack_find_device
    public :: gsh_dlpack_import
    public :: gsh_communicator_create
    public :: gsh_communicator_begin
    public :: gsh_communicator_end
    public :: gsh_communicator_get_info
    public :: gsh_communicator_release
    public :: gsh_device_get_count
    public :: gsh_device_get
    public :: gsh_device_find
    public :: gsh_device_check
    public :: gsh_device_synchronize
    public :: gsh_device_poll
    public :: gsh_device_make_current
    public :: gsh_cuda_check
    public :: gsh_cuda_get_versions
    public :: gsh_capability_parse
    public :: gsh_device_has_capability
    public :: gsh_property_get_count
    public :: gsh_property_get_info
    public :: gsh_device_get_integer
    public :: gsh_device_get_text
    public :: gsh_number_convert
    public :: gsh_view_get_numbers
    public :: gsh_resample_set_cval
    public :: gsh_view_affine_transform
    public :: gsh_view_transform
    public :: gsh_view_map_coordinates
    public :: gsh_view_zoom
    public :: gsh_resample_zoomed_shape
    public :: gsh_view_shift
    public :: gsh_view_rotate
    public :: gsh_resample_rotated_shape
    public :: gsh_view_spline_filter
    public :: gsh_affine_check_last_row
    public :: gsh_filter_set_cval
    public :: gsh_view_filter
    public :: gsh_formula_describe
    public :: gsh_formula_run
    public :: gsh_formula_evaluate
    public :: gsh_graph_add_formula
    public :: gsh_module_load
    public :: gsh_module_load_file
    public :: gsh_module_compile
    public :: gsh_module_compile_file
    public :: gsh_device_get_compiler
    public :: gsh_module_get_info
    public :: gsh_module_get_kernel_name
    public :: gsh_module_get_log
    public :: gsh_module_get_variable
    public :: gsh_module_bind_texture
    public :: gsh_module_bind_view
    public :: gsh_module_bind_surface
    public :: gsh_module_unbind
    public :: gsh_module_get_native
    public :: gsh_module_release
    public :: gsh_kernel_find
    public :: gsh_kernel_get_info
    public :: gsh_kernel_get_name
    public :: gsh_kernel_get_parameter
    public :: gsh_kernel_get_native
    public :: gsh_kernel_release
    public :: gsh_kernel_launch
    public :: gsh_launch_create
    public :: gsh_launch_set_argument
    public :: gsh_launch_run
    public :: gsh_launch_get_device
    public :: gsh_launch_release
    public :: gsh_graph_create
    public :: gsh_graph_add_launch
    public :: gsh_graph_add_copy
    public :: gsh_graph_add_fill
    public :: gsh_graph_run
    public :: gsh_graph_get_device
    public :: gsh_graph_release
    public :: gsh_mapping_create
    public :: gsh_mapping_get_view
    public :: gsh_mapping_unmap
    public :: gsh_mapping_get_device
    public :: gsh_mapping_release
    public :: gsh_csr_create
    public :: gsh_csr_create_like_ordered
    public :: gsh_csr_create_like
    public :: gsh_csr_multiply
    public :: gsh_csr_get_info
    public :: gsh_csr_get_view
    public :: gsh_csr_release
    public :: gsh_preconditioner_create
    public :: gsh_operator_create
    public :: gsh_operator_apply
    public :: gsh_operator_get_info
    public :: gsh_operator_release
    public :: gsh_nodes_get_rigid_modes
    public :: gsh_python_connect
    public :: gsh_python_get_stream
    public :: gsh_python_check_signals
    public :: gsh_python_apply
    public :: gsh_python_raise
    public :: gsh_python_release
    public :: gsh_view_scan
    public :: gsh_view_scan_axis
    public :: gsh_view_diff
    public :: gsh_view_diff_axis
    public :: gsh_view_diff_adjacent
    public :: gsh_reduction_get_dtype
    public :: gsh_view_reduce
    public :: gsh_view_dot
    public :: gsh_view_take
    public :: gsh_view_compress
    public :: gsh_view_find_nonzero
    public :: gsh_view_histogram
    public :: gsh_view_histogram_between
    public :: gsh_view_arange
    public :: gsh_view_linspace
    public :: gsh_solver_create
    public :: gsh_solver_create_matrix_free
    public :: gsh_solver_update
    public :: gsh_solver_set_values
    public :: gsh_solver_set_values_ordered
    public :: gsh_solver_set_matrix
    public :: gsh_solver_solve
    public :: gsh_solver_begin
    public :: gsh_solver_advance
    public :: gsh_solver_get_solution
    public :: gsh_solver_get_history
    public :: gsh_solver_get_info
    public :: gsh_solver_release
    public :: gsh_view_sort
    public :: gsh_view_argsort
    public :: gsh_view_sort_axis
    public :: gsh_view_argsort_axis
    public :: gsh_view_sort_by_key
    public :: gsh_view_searchsorted
    public :: gsh_view_search_numbers
    public :: gsh_device_get_stream
    public :: gsh_stream_choose
    public :: gsh_stream_create
    public :: gsh_stream_adopt
    public :: gsh_stream_get_device
    public :: gsh_stream_get_native
    public :: gsh_stream_synchronize
    public :: gsh_stream_poll
    public :: gsh_stream_wait_event
    public :: gsh_stream_wait_buffer
    public :: gsh_stream_release
    public :: gsh_event_record
    public :: gsh_event_get_device
    public :: gsh_event_get_native
    public :: gsh_event_synchronize
    public :: gsh_event_poll
    public :: gsh_event_measure
    public :: gsh_event_release
    public :: gsh_surface_create
    public :: gsh_surface_get_array
    public :: gsh_surface_get_native
    public :: gsh_surface_get_device
    public :: gsh_surface_release
    public :: gsh_texture_set_border
    public :: gsh_texture_create
    public :: gsh_texture_wrap
    public :: gsh_view_allocate_pitched
    public :: gsh_texture_upload
    public :: gsh_texture_get_array
    public :: gsh_texture_get_info
    public :: gsh_texture_get_native
    public :: gsh_texture_sample
    public :: gsh_texture_resample
    public :: gsh_texture_transform
    public :: gsh_texture_release
    public :: gsh_device_get_memory_stats
    public :: gsh_device_trim
    public :: gsh_device_set_memory_limit
    public :: gsh_device_report_memory
    public :: gsh_snapshot_create
    public :: gsh_snapshot_get_info
    public :: gsh_snapshot_get_label
    public :: gsh_snapshot_get_site
    public :: gsh_snapshot_release

    interface
        subroutine gsh_library_get_version(major, minor, patch) bind(c)
            import
            integer(c_int32_t), intent(inout), optional :: major
            integer(c_int32_t), intent(inout), optional :: minor
            integer(c_int32_t), intent(inout), optional :: patch
        end subroutine
        function gsh_library_count_handles() bind(c)
            import
            integer(c_int64_t) :: gsh_library_count_handles
        end function
        function gsh_status_get_name(status, text, capacity, length) bind(c)
            import
            integer(c_int32_t), value :: status
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_status_get_name
        end function
        function gsh_status_get_meaning(status, text, capacity, length) bind(c)
            import
            integer(c_int32_t), value :: status
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_status_get_meaning
        end function
        function gsh_error_get_message(text, capacity) bind(c)
            import
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t) :: gsh_error_get_message
        end function
        function gsh_error_describe(axes, text, capacity) bind(c)
            import
            integer(c_int32_t), value :: axes
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t) :: gsh_error_describe
        end function
        function gsh_dtype_get_name(dtype, text, capacity, length) bind(c)
            import
            integer(c_int32_t), value :: dtype
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_dtype_get_name
        end function
        function gsh_dtype_get_size(dtype, nbytes) bind(c)
            import
            integer(c_int32_t), value :: dtype
            integer(c_int64_t), intent(inout), optional :: nbytes
            integer(c_int32_t) :: gsh_dtype_get_size
        end function
        function gsh_view_copy(stream, target, source) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: target
            type(gsh_view), intent(in), optional :: source
            integer(c_int32_t) :: gsh_view_copy
        end function
        function gsh_view_convert(stream, target, source, overflowed) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: target
            type(gsh_view), intent(in), optional :: source
            integer(c_int32_t), intent(inout), optional :: overflowed
            integer(c_int32_t) :: gsh_view_convert
        end function
        function gsh_view_fill(stream, target, element) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: target
            type(c_ptr), value :: element
            integer(c_int32_t) :: gsh_view_fill
        end function
        function gsh_array_allocate(stream, dtype, ndim, shape, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            integer(c_int32_t), value :: dtype
            integer(c_int32_t), value :: ndim
            integer(c_int64_t), intent(in), optional :: shape(*)
            type(gsh_array_desc), intent(in), optional :: desc
            type(gsh_array), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_array_allocate
        end function
        function gsh_array_create(stream, source, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: source
            type(gsh_array_desc), intent(in), optional :: desc
            type(gsh_array), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_array_create
        end function
        function gsh_array_write(stream, array, origin, source) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_array), value :: array
            integer(c_int64_t), intent(in), optional :: origin(*)
            type(gsh_view), intent(in), optional :: source
            integer(c_int32_t) :: gsh_array_write
        end function
        function gsh_array_convert(stream, array, origin, source, overflowed) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_array), value :: array
            integer(c_int64_t), intent(in), optional :: origin(*)
            type(gsh_view), intent(in), optional :: source
            integer(c_int32_t), intent(inout), optional :: overflowed
            integer(c_int32_t) :: gsh_array_convert
        end function
        function gsh_array_read(stream, array, origin, target) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_array), value :: array
            integer(c_int64_t), intent(in), optional :: origin(*)
            type(gsh_view), intent(in), optional :: target
            integer(c_int32_t) :: gsh_array_read
        end function
        function gsh_array_get_info(array, info) bind(c)
            import
            type(gsh_array), value :: array
            type(gsh_array_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_array_get_info
        end function
        function gsh_array_get_native(array, native) bind(c)
            import
            type(gsh_array), value :: array
            type(c_ptr), intent(inout), optional :: native
            integer(c_int32_t) :: gsh_array_get_native
        end function
        function gsh_array_release(array) bind(c)
            import
            type(gsh_array), value :: array
            integer(c_int32_t) :: gsh_array_release
        end function
        function gsh_memory_get_name(memory, text, capacity, length) bind(c)
            import
            integer(c_int32_t), value :: memory
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_memory_get_name
        end function
        function gsh_buffer_allocate(stream, nbytes, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            integer(c_int64_t), value :: nbytes
            type(gsh_buffer_desc), intent(in), optional :: desc
            type(gsh_buffer), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_buffer_allocate
        end function
        function gsh_buffer_slice(parent, offset, nbytes, out) bind(c)
            import
            type(gsh_buffer), value :: parent
            integer(c_int64_t), value :: offset
            integer(c_int64_t), value :: nbytes
            type(gsh_buffer), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_buffer_slice
        end function
        function gsh_buffer_get_info(buffer, info) bind(c)
            import
            type(gsh_buffer), value :: buffer
            type(gsh_buffer_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_buffer_get_info
        end function
        function gsh_buffer_get_pointer(buffer, pointer) bind(c)
            import
            type(gsh_buffer), value :: buffer
            type(c_ptr), intent(inout), optional :: pointer
            integer(c_int32_t) :: gsh_buffer_get_pointer
        end function
        function gsh_buffer_poll(buffer, timeout_seconds, done) bind(c)
            import
            type(gsh_buffer), value :: buffer
            real(c_double), value :: timeout_seconds
            integer(c_int32_t), intent(inout), optional :: done
            integer(c_int32_t) :: gsh_buffer_poll
        end function
        function gsh_buffer_poll_with_stream(buffer, stream, timeout_seconds, done) bind(c)
            import
            type(gsh_buffer), value :: buffer
            type(gsh_stream), value :: stream
            real(c_double), value :: timeout_seconds
            integer(c_int32_t), intent(inout), optional :: done
            integer(c_int32_t) :: gsh_buffer_poll_with_stream
        end function
        function gsh_buffer_release(buffer) bind(c)
            import
            type(gsh_buffer), value :: buffer
            integer(c_int32_t) :: gsh_buffer_release
        end function
        function gsh_buffer_add_sharer(buffer, getter, context) bind(c)
            import
            type(gsh_buffer), value :: buffer
            type(c_ptr), value :: getter
            type(c_ptr), value :: context
            integer(c_int32_t) :: gsh_buffer_add_sharer
        end function
        function gsh_buffer_copy_sharers(target, source) bind(c)
            import
            type(gsh_buffer), value :: target
            type(gsh_buffer), value :: source
            integer(c_int32_t) :: gsh_buffer_copy_sharers
        end function
        function gsh_pointer_get_device(pointer, out) bind(c)
            import
            type(c_ptr), value :: pointer
            type(gsh_device), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_pointer_get_device
        end function
        function gsh_view_import(stream, foreign, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: foreign
            type(gsh_import_desc), intent(in), optional :: desc
            type(gsh_view), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_view_import
        end function
        function gsh_view_register(stream, host, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: host
            type(gsh_import_desc), intent(in), optional :: desc
            type(gsh_view), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_view_register
        end function
        function gsh_dlpack_get_device(buffer, type, number) bind(c)
            import
            type(gsh_buffer), value :: buffer
            integer(c_int32_t), intent(inout), optional :: type
            integer(c_int32_t), intent(inout), optional :: number
            integer(c_int32_t) :: gsh_dlpack_get_device
        end function
        function gsh_dlpack_export(stream, view, flags, tensor) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: view
            integer(c_int32_t), value :: flags
            type(c_ptr), intent(inout), optional :: tensor
            integer(c_int32_t) :: gsh_dlpack_export
        end function
        function gsh_dlpack_find_device(tensor, flags, out) bind(c)
            import
            type(c_ptr), value :: tensor
            integer(c_int32_t), value :: flags
            type(gsh_device), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_dlpack_find_device
        end function
        function gsh_dlpack_import(stream, tensor, flags, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(c_ptr), value :: tensor
            integer(c_int32_t), value :: flags
            type(gsh_view), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_dlpack_import
        end function
        function gsh_communicator_create(desc, out) bind(c)
            import
            type(gsh_communicator_desc), intent(in), optional :: desc
            type(gsh_communicator), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_communicator_create
        end function
        function gsh_communicator_begin(communicator) bind(c)
            import
            type(gsh_communicator), value :: communicator
            integer(c_int32_t) :: gsh_communicator_begin
        end function
        function gsh_communicator_end(communicator, status, message) bind(c)
            import
            type(gsh_communicator), value :: communicator
            integer(c_int32_t), value :: status
            character(kind=c_char), intent(in), optional :: message(*)
            integer(c_int32_t) :: gsh_communicator_end
        end function
        function gsh_communicator_get_info(communicator, info) bind(c)
            import
            type(gsh_communicator), value :: communicator
            type(gsh_communicator_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_communicator_get_info
        end function
        function gsh_communicator_release(communicator) bind(c)
            import
            type(gsh_communicator), value :: communicator
            integer(c_int32_t) :: gsh_communicator_release
        end function
        function gsh_device_get_count(count) bind(c)
            import
            integer(c_int32_t), intent(inout), optional :: count
            integer(c_int32_t) :: gsh_device_get_count
        end function
        function gsh_device_get(index, out) bind(c)
            import
            integer(c_int32_t), value :: index
            type(gsh_device), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_device_get
        end function
        function gsh_device_find(name, out) bind(c)
            import
            character(kind=c_char), intent(in), optional :: name(*)
            type(gsh_device), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_device_find
        end function
        function gsh_device_check(device) bind(c)
            import
            type(gsh_device), value :: device
            integer(c_int32_t) :: gsh_device_check
        end function
        function gsh_device_synchronize(device) bind(c)
            import
            type(gsh_device), value :: device
            integer(c_int32_t) :: gsh_device_synchronize
        end function
        function gsh_device_poll(device, timeout_seconds, done) bind(c)
            import
            type(gsh_device), value :: device
            real(c_double), value :: timeout_seconds
            integer(c_int32_t), intent(inout), optional :: done
            integer(c_int32_t) :: gsh_device_poll
        end function
        function gsh_device_make_current(device) bind(c)
            import
            type(gsh_device), value :: device
            integer(c_int32_t) :: gsh_device_make_current
        end function
        function gsh_cuda_check() bind(c)
            import
            integer(c_int32_t) :: gsh_cuda_check
        end function
        subroutine gsh_cuda_get_versions(toolkit, driver) bind(c)
            import
            integer(c_int32_t), intent(inout), optional :: toolkit
            integer(c_int32_t), intent(inout), optional :: driver
        end subroutine
        function gsh_capability_parse(text, major, minor) bind(c)
            import
            character(kind=c_char), intent(in), optional :: text(*)
            integer(c_int32_t), intent(inout), optional :: major
            integer(c_int32_t), intent(inout), optional :: minor
            integer(c_int32_t) :: gsh_capability_parse
        end function
        function gsh_device_has_capability(device, major, minor, answer) bind(c)
            import
            type(gsh_device), value :: device
            integer(c_int32_t), value :: major
            integer(c_int32_t), value :: minor
            integer(c_int32_t), intent(inout), optional :: answer
            integer(c_int32_t) :: gsh_device_has_capability
        end function
        function gsh_property_get_count() bind(c)
            import
            integer(c_int32_t) :: gsh_property_get_count
        end function
        function gsh_property_get_info(index, info) bind(c)
            import
            integer(c_int32_t), value :: index
            type(gsh_property_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_property_get_info
        end function
        function gsh_device_get_integer(device, key, value) bind(c)
            import
            type(gsh_device), value :: device
            character(kind=c_char), intent(in), optional :: key(*)
            integer(c_int64_t), intent(inout), optional :: value
            integer(c_int32_t) :: gsh_device_get_integer
        end function
        function gsh_device_get_text(device, key, text, capacity, length) bind(c)
            import
            type(gsh_device), value :: device
            character(kind=c_char), intent(in), optional :: key(*)
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_device_get_text
        end function
        function gsh_number_convert(value, dtype, element) bind(c)
            import
            type(gsh_number), intent(in), optional :: value
            integer(c_int32_t), value :: dtype
            type(c_ptr), value :: element
            integer(c_int32_t) :: gsh_number_convert
        end function
        function gsh_view_get_numbers(view, count, numbers) bind(c)
            import
            type(gsh_view), intent(in), optional :: view
            integer(c_int64_t), value :: count
            type(gsh_number), intent(inout), optional :: numbers(*)
            integer(c_int32_t) :: gsh_view_get_numbers
        end function
        function gsh_resample_set_cval(desc, value) bind(c)
            import
            type(gsh_resample_desc), intent(inout), optional :: desc
            type(gsh_number), intent(in), optional :: value
            integer(c_int32_t) :: gsh_resample_set_cval
        end function
        function gsh_view_affine_transform(stream, input, matrix, offset, order, desc, out) &
                bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: input
            real(c_double), intent(in), optional :: matrix(*)
            real(c_double), intent(in), optional :: offset(*)
            integer(c_int32_t), value :: order
            type(gsh_resample_desc), intent(in), optional :: desc
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_affine_transform
        end function
        function gsh_view_transform(stream, input, matrix, offset, axes, order, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: input
            type(gsh_view), intent(in), optional :: matrix
            type(gsh_view), intent(in), optional :: offset
            integer(c_int32_t), value :: axes
            integer(c_int32_t), value :: order
            type(gsh_resample_desc), intent(in), optional :: desc
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_transform
        end function
        function gsh_view_map_coordinates(stream, input, coordinates, order, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: input
            type(gsh_view), intent(in), optional :: coordinates
            integer(c_int32_t), value :: order
            type(gsh_resample_desc), intent(in), optional :: desc
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_map_coordinates
        end function
        function gsh_view_zoom(stream, input, order, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: input
            integer(c_int32_t), value :: order
            type(gsh_resample_desc), intent(in), optional :: desc
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_zoom
        end function
        function gsh_resample_zoomed_shape(ndim, shape, factors, zoomed) bind(c)
            import
            integer(c_int32_t), value :: ndim
            integer(c_int64_t), intent(in), optional :: shape(*)
            real(c_double), intent(in), optional :: factors(*)
            integer(c_int64_t), intent(inout), optional :: zoomed
            integer(c_int32_t) :: gsh_resample_zoomed_shape
        end function
        function gsh_view_shift(stream, input, shift, order, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: input
            real(c_double), intent(in), optional :: shift(*)
            integer(c_int32_t), value :: order
            type(gsh_resample_desc), intent(in), optional :: desc
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_shift
        end function
        function gsh_view_rotate(stream, input, degrees, axis, other_axis, order, desc, out) &
                bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: input
            real(c_double), value :: degrees
            integer(c_int32_t), value :: axis
            integer(c_int32_t), value :: other_axis
            integer(c_int32_t), value :: order
            type(gsh_resample_desc), intent(in), optional :: desc
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_rotate
        end function
        function gsh_resample_rotated_shape(ndim, shape, degrees, axis, other_axis, rotated) &
                bind(c)
            import
            integer(c_int32_t), value :: ndim
            integer(c_int64_t), intent(in), optional :: shape(*)
            real(c_double), value :: degrees
            integer(c_int32_t), value :: axis
            integer(c_int32_t), value :: other_axis
            integer(c_int64_t), intent(inout), optional :: rotated
            integer(c_int32_t) :: gsh_resample_rotated_shape
        end function
        function gsh_view_spline_filter(stream, input, axes, order, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: input
            integer(c_int32_t), value :: axes
            integer(c_int32_t), value :: order
            type(gsh_resample_desc), intent(in), optional :: desc
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_spline_filter
        end function
        function gsh_affine_check_last_row(ndim, row, shape) bind(c)
            import
            integer(c_int32_t), value :: ndim
            real(c_double), intent(in), optional :: row(*)
            integer(c_int64_t), intent(in), optional :: shape(*)
            integer(c_int32_t) :: gsh_affine_check_last_row
        end function
        function gsh_filter_set_cval(desc, value) bind(c)
            import
            type(gsh_filter_desc), intent(inout), optional :: desc
            type(gsh_number), intent(in), optional :: value
            integer(c_int32_t) :: gsh_filter_set_cval
        end function
        function gsh_view_filter(stream, input, weights, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: input
            type(gsh_view), intent(in), optional :: weights
            type(gsh_filter_desc), intent(in), optional :: desc
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_filter
        end function
        function gsh_formula_describe(text, operands, count, desc, out) bind(c)
            import
            character(kind=c_char), intent(in), optional :: text(*)
            type(gsh_operand), intent(in), optional :: operands(*)
            integer(c_int64_t), value :: count
            type(gsh_formula_desc), intent(in), optional :: desc
            type(gsh_view), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_formula_describe
        end function
        function gsh_formula_run(stream, text, operands, count, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            character(kind=c_char), intent(in), optional :: text(*)
            type(gsh_operand), intent(in), optional :: operands(*)
            integer(c_int64_t), value :: count
            type(gsh_formula_desc), intent(in), optional :: desc
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_formula_run
        end function
        function gsh_formula_evaluate(stream, text, operands, count, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            character(kind=c_char), intent(in), optional :: text(*)
            type(gsh_operand), intent(in), optional :: operands(*)
            integer(c_int64_t), value :: count
            type(gsh_formula_desc), intent(in), optional :: desc
            type(gsh_view), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_formula_evaluate
        end function
        function gsh_graph_add_formula(graph, text, operands, count, desc, out) bind(c)
            import
            type(gsh_graph), value :: graph
            character(kind=c_char), intent(in), optional :: text(*)
            type(gsh_operand), intent(in), optional :: operands(*)
            integer(c_int64_t), value :: count
            type(gsh_formula_desc), intent(in), optional :: desc
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_graph_add_formula
        end function
        function gsh_module_load(device, image, nbytes, out) bind(c)
            import
            type(gsh_device), value :: device
            type(c_ptr), value :: image
            integer(c_int64_t), value :: nbytes
            type(gsh_module), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_module_load
        end function
        function gsh_module_load_file(device, path, out) bind(c)
            import
            type(gsh_device), value :: device
            character(kind=c_char), intent(in), optional :: path(*)
            type(gsh_module), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_module_load_file
        end function
        function gsh_module_compile(device, source, desc, out) bind(c)
            import
            type(gsh_device), value :: device
            character(kind=c_char), intent(in), optional :: source(*)
            type(gsh_compile_desc), intent(in), optional :: desc
            type(gsh_module), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_module_compile
        end function
        function gsh_module_compile_file(device, path, desc, out) bind(c)
            import
            type(gsh_device), value :: device
            character(kind=c_char), intent(in), optional :: path(*)
            type(gsh_compile_desc), intent(in), optional :: desc
            type(gsh_module), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_module_compile_file
        end function
        function gsh_device_get_compiler(device, text, capacity, length) bind(c)
            import
            type(gsh_device), value :: device
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_device_get_compiler
        end function
        function gsh_module_get_info(module, info) bind(c)
            import
            type(gsh_module), value :: module
            type(gsh_module_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_module_get_info
        end function
        function gsh_module_get_kernel_name(module, index, text, capacity, length) bind(c)
            import
            type(gsh_module), value :: module
            integer(c_int64_t), value :: index
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_module_get_kernel_name
        end function
        function gsh_module_get_log(module, text, capacity, length) bind(c)
            import
            type(gsh_module), value :: module
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_module_get_log
        end function
        function gsh_module_get_variable(module, name, out) bind(c)
            import
            type(gsh_module), value :: module
            character(kind=c_char), intent(in), optional :: name(*)
            type(gsh_view), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_module_get_variable
        end function
        function gsh_module_bind_texture(module, name, texture) bind(c)
            import
            type(gsh_module), value :: module
            character(kind=c_char), intent(in), optional :: name(*)
            type(gsh_texture), value :: texture
            integer(c_int32_t) :: gsh_module_bind_texture
        end function
        function gsh_module_bind_view(module, name, view) bind(c)
            import
            type(gsh_module), value :: module
            character(kind=c_char), intent(in), optional :: name(*)
            type(gsh_view), intent(in), optional :: view
            integer(c_int32_t) :: gsh_module_bind_view
        end function
        function gsh_module_bind_surface(module, name, surface) bind(c)
            import
            type(gsh_module), value :: module
            character(kind=c_char), intent(in), optional :: name(*)
            type(gsh_surface), value :: surface
            integer(c_int32_t) :: gsh_module_bind_surface
        end function
        function gsh_module_unbind(module, name) bind(c)
            import
            type(gsh_module), value :: module
            character(kind=c_char), intent(in), optional :: name(*)
            integer(c_int32_t) :: gsh_module_unbind
        end function
        function gsh_module_get_native(module, native) bind(c)
            import
            type(gsh_module), value :: module
            type(c_ptr), intent(inout), optional :: native
            integer(c_int32_t) :: gsh_module_get_native
        end function
        function gsh_module_release(module) bind(c)
            import
            type(gsh_module), value :: module
            integer(c_int32_t) :: gsh_module_release
        end function
        function gsh_kernel_find(module, name, types, out) bind(c)
            import
            type(gsh_module), value :: module
            character(kind=c_char), intent(in), optional :: name(*)
            character(kind=c_char), intent(in), optional :: types(*)
            type(gsh_kernel), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_kernel_find
        end function
        function gsh_kernel_get_info(kernel, info) bind(c)
            import
            type(gsh_kernel), value :: kernel
            type(gsh_kernel_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_kernel_get_info
        end function
        function gsh_kernel_get_name(kernel, text, capacity, length) bind(c)
            import
            type(gsh_kernel), value :: kernel
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_kernel_get_name
        end function
        function gsh_kernel_get_parameter(kernel, index, text, capacity, length) bind(c)
            import
            type(gsh_kernel), value :: kernel
            integer(c_int64_t), value :: index
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_kernel_get_parameter
        end function
        function gsh_kernel_get_native(kernel, native) bind(c)
            import
            type(gsh_kernel), value :: kernel
            type(c_ptr), intent(inout), optional :: native
            integer(c_int32_t) :: gsh_kernel_get_native
        end function
        function gsh_kernel_release(kernel) bind(c)
            import
            type(gsh_kernel), value :: kernel
            integer(c_int32_t) :: gsh_kernel_release
        end function
        function gsh_kernel_launch(stream, kernel, desc, arguments, count) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_kernel), value :: kernel
            type(gsh_launch_desc), intent(in), optional :: desc
            type(gsh_argument), intent(in), optional :: arguments(*)
            integer(c_int64_t), value :: count
            integer(c_int32_t) :: gsh_kernel_launch
        end function
        function gsh_launch_create(kernel, desc, arguments, count, out) bind(c)
            import
            type(gsh_kernel), value :: kernel
            type(gsh_launch_desc), intent(in), optional :: desc
            type(gsh_argument), intent(in), optional :: arguments(*)
            integer(c_int64_t), value :: count
            type(gsh_launch), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_launch_create
        end function
        function gsh_launch_set_argument(launch, index, argument) bind(c)
            import
            type(gsh_launch), value :: launch
            integer(c_int64_t), value :: index
            type(gsh_argument), intent(in), optional :: argument
            integer(c_int32_t) :: gsh_launch_set_argument
        end function
        function gsh_launch_run(stream, launch) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_launch), value :: launch
            integer(c_int32_t) :: gsh_launch_run
        end function
        function gsh_launch_get_device(launch, out) bind(c)
            import
            type(gsh_launch), value :: launch
            type(gsh_device), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_launch_get_device
        end function
        function gsh_launch_release(launch) bind(c)
            import
            type(gsh_launch), value :: launch
            integer(c_int32_t) :: gsh_launch_release
        end function
        function gsh_graph_create(device, out) bind(c)
            import
            type(gsh_device), value :: device
            type(gsh_graph), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_graph_create
        end function
        function gsh_graph_add_launch(graph, launch) bind(c)
            import
            type(gsh_graph), value :: graph
            type(gsh_launch), value :: launch
            integer(c_int32_t) :: gsh_graph_add_launch
        end function
        function gsh_graph_add_copy(graph, target, source) bind(c)
            import
            type(gsh_graph), value :: graph
            type(gsh_view), intent(in), optional :: target
            type(gsh_view), intent(in), optional :: source
            integer(c_int32_t) :: gsh_graph_add_copy
        end function
        function gsh_graph_add_fill(graph, target, element) bind(c)
            import
            type(gsh_graph), value :: graph
            type(gsh_view), intent(in), optional :: target
            type(c_ptr), value :: element
            integer(c_int32_t) :: gsh_graph_add_fill
        end function
        function gsh_graph_run(stream, graph) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_graph), value :: graph
            integer(c_int32_t) :: gsh_graph_run
        end function
        function gsh_graph_get_device(graph, out) bind(c)
            import
            type(gsh_graph), value :: graph
            type(gsh_device), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_graph_get_device
        end function
        function gsh_graph_release(graph) bind(c)
            import
            type(gsh_graph), value :: graph
            integer(c_int32_t) :: gsh_graph_release
        end function
        function gsh_mapping_create(stream, view, access, ready, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: view
            integer(c_int32_t), value :: access
            type(gsh_event), intent(inout), optional :: ready
            type(gsh_mapping), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_mapping_create
        end function
        function gsh_mapping_get_view(mapping, host) bind(c)
            import
            type(gsh_mapping), value :: mapping
            type(gsh_view), intent(inout), optional :: host
            integer(c_int32_t) :: gsh_mapping_get_view
        end function
        function gsh_mapping_unmap(stream, mapping, done) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_mapping), value :: mapping
            type(gsh_event), intent(inout), optional :: done
            integer(c_int32_t) :: gsh_mapping_unmap
        end function
        function gsh_mapping_get_device(mapping, out) bind(c)
            import
            type(gsh_mapping), value :: mapping
            type(gsh_device), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_mapping_get_device
        end function
        function gsh_mapping_release(mapping) bind(c)
            import
            type(gsh_mapping), value :: mapping
            integer(c_int32_t) :: gsh_mapping_release
        end function
        function gsh_csr_create(stream, rows, columns, offsets, indices, values, desc, out) &
                bind(c)
            import
            type(gsh_stream), value :: stream
            integer(c_int64_t), value :: rows
            integer(c_int64_t), value :: columns
            type(gsh_view), intent(in), optional :: offsets
            type(gsh_view), intent(in), optional :: indices
            type(gsh_view), intent(in), optional :: values
            type(gsh_csr_desc), intent(in), optional :: desc
            type(gsh_csr), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_csr_create
        end function
        function gsh_csr_create_like_ordered(stream, pattern, values, order, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_csr), value :: pattern
            type(gsh_view), intent(in), optional :: values
            integer(c_int32_t), value :: order
            type(gsh_csr), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_csr_create_like_ordered
        end function
        function gsh_csr_create_like(stream, pattern, values, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_csr), value :: pattern
            type(gsh_view), intent(in), optional :: values
            type(gsh_csr), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_csr_create_like
        end function
        function gsh_csr_multiply(stream, matrix, alpha, x, beta, y) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_csr), value :: matrix
            real(c_double), value :: alpha
            type(gsh_view), intent(in), optional :: x
            real(c_double), value :: beta
            type(gsh_view), intent(in), optional :: y
            integer(c_int32_t) :: gsh_csr_multiply
        end function
        function gsh_csr_get_info(matrix, info) bind(c)
            import
            type(gsh_csr), value :: matrix
            type(gsh_csr_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_csr_get_info
        end function
        function gsh_csr_get_view(matrix, which, out) bind(c)
            import
            type(gsh_csr), value :: matrix
            integer(c_int32_t), value :: which
            type(gsh_view), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_csr_get_view
        end function
        function gsh_csr_release(matrix) bind(c)
            import
            type(gsh_csr), value :: matrix
            integer(c_int32_t) :: gsh_csr_release
        end function
        function gsh_preconditioner_create(stream, matrix, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_csr), value :: matrix
            type(gsh_preconditioner_desc), intent(in), optional :: desc
            type(gsh_operator), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_preconditioner_create
        end function
        function gsh_operator_create(device, desc, out) bind(c)
            import
            type(gsh_device), value :: device
            type(gsh_operator_desc), intent(in), optional :: desc
            type(gsh_operator), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_operator_create
        end function
        function gsh_operator_apply(stream, op, x, y) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_operator), value :: op
            type(gsh_view), intent(in), optional :: x
            type(gsh_view), intent(in), optional :: y
            integer(c_int32_t) :: gsh_operator_apply
        end function
        function gsh_operator_get_info(op, info) bind(c)
            import
            type(gsh_operator), value :: op
            type(gsh_operator_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_operator_get_info
        end function
        function gsh_operator_release(op) bind(c)
            import
            type(gsh_operator), value :: op
            integer(c_int32_t) :: gsh_operator_release
        end function
        function gsh_nodes_get_rigid_modes(stream, coordinates, modes) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: coordinates
            type(gsh_view), intent(in), optional :: modes
            integer(c_int32_t) :: gsh_nodes_get_rigid_modes
        end function
        function gsh_python_connect(api, object_deleter, capsule_destructor) bind(c)
            import
            type(gsh_python_api), intent(in), optional :: api
            type(c_ptr), intent(inout), optional :: object_deleter
            type(c_ptr), intent(inout), optional :: capsule_destructor
            integer(c_int32_t) :: gsh_python_connect
        end function
        function gsh_python_get_stream(callable, native) bind(c)
            import
            type(c_ptr), value :: callable
            type(c_ptr), intent(inout), optional :: native
            integer(c_int32_t) :: gsh_python_get_stream
        end function
        function gsh_python_check_signals(unused, done) bind(c)
            import
            type(c_ptr), value :: unused
            real(c_double), value :: done
            integer(c_int32_t) :: gsh_python_check_signals
        end function
        function gsh_python_apply(callable, x, y) bind(c)
            import
            type(c_ptr), value :: callable
            type(gsh_view), intent(in), optional :: x
            type(gsh_view), intent(in), optional :: y
            integer(c_int32_t) :: gsh_python_apply
        end function
        subroutine gsh_python_raise() bind(c)
            import
        end subroutine
        subroutine gsh_python_release(id) bind(c)
            import
            integer(c_int64_t), value :: id
        end subroutine
        function gsh_view_scan(stream, values, kind, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: values
            integer(c_int32_t), value :: kind
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_scan
        end function
        function gsh_view_scan_axis(stream, values, kind, axis, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: values
            integer(c_int32_t), value :: kind
            integer(c_int32_t), value :: axis
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_scan_axis
        end function
        function gsh_view_diff(stream, values, order, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: values
            integer(c_int64_t), value :: order
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_diff
        end function
        function gsh_view_diff_axis(stream, values, order, axis, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: values
            integer(c_int64_t), value :: order
            integer(c_int32_t), value :: axis
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_diff_axis
        end function
        function gsh_view_diff_adjacent(stream, values, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: values
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_diff_adjacent
        end function
        function gsh_reduction_get_dtype(reduction, dtype, result) bind(c)
            import
            integer(c_int32_t), value :: reduction
            integer(c_int32_t), value :: dtype
            integer(c_int32_t), intent(inout), optional :: result
            integer(c_int32_t) :: gsh_reduction_get_dtype
        end function
        function gsh_view_reduce(stream, values, reduction, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: values
            integer(c_int32_t), value :: reduction
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_reduce
        end function
        function gsh_view_dot(stream, a, b, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: a
            type(gsh_view), intent(in), optional :: b
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_dot
        end function
        function gsh_view_take(stream, values, indices, axis, axes, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: values
            type(gsh_view), intent(in), optional :: indices
            integer(c_int32_t), value :: axis
            integer(c_int32_t), value :: axes
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_take
        end function
        function gsh_view_compress(stream, values, mask, axis, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: values
            type(gsh_view), intent(in), optional :: mask
            integer(c_int32_t), value :: axis
            type(gsh_buffer_desc), intent(in), optional :: desc
            type(gsh_view), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_view_compress
        end function
        function gsh_view_find_nonzero(stream, mask, base, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: mask
            integer(c_int32_t), value :: base
            type(gsh_buffer_desc), intent(in), optional :: desc
            type(gsh_view), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_view_find_nonzero
        end function
        function gsh_view_histogram(stream, values, range, edges, counts) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: values
            type(gsh_view), intent(in), optional :: range
            type(gsh_view), intent(in), optional :: edges
            type(gsh_view), intent(in), optional :: counts
            integer(c_int32_t) :: gsh_view_histogram
        end function
        function gsh_view_histogram_between(stream, values, edges, counts) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: values
            type(gsh_view), intent(in), optional :: edges
            type(gsh_view), intent(in), optional :: counts
            integer(c_int32_t) :: gsh_view_histogram_between
        end function
        function gsh_view_arange(stream, start, step, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_number), intent(in), optional :: start
            type(gsh_number), intent(in), optional :: step
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_arange
        end function
        function gsh_view_linspace(stream, ends, endpoint, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: ends
            integer(c_int32_t), value :: endpoint
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_linspace
        end function
        function gsh_solver_create(stream, matrix, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_csr), value :: matrix
            type(gsh_solver_desc), intent(in), optional :: desc
            type(gsh_solver), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_solver_create
        end function
        function gsh_solver_create_matrix_free(stream, op, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_operator), value :: op
            type(gsh_solver_desc), intent(in), optional :: desc
            type(gsh_solver), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_solver_create_matrix_free
        end function
        function gsh_solver_update(stream, solver, desc) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_solver), value :: solver
            type(gsh_update_desc), intent(in), optional :: desc
            integer(c_int32_t) :: gsh_solver_update
        end function
        function gsh_solver_set_values(stream, solver, values) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_solver), value :: solver
            type(gsh_view), intent(in), optional :: values
            integer(c_int32_t) :: gsh_solver_set_values
        end function
        function gsh_solver_set_values_ordered(stream, solver, values, order) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_solver), value :: solver
            type(gsh_view), intent(in), optional :: values
            integer(c_int32_t), value :: order
            integer(c_int32_t) :: gsh_solver_set_values_ordered
        end function
        function gsh_solver_set_matrix(stream, solver, matrix) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_solver), value :: solver
            type(gsh_csr), value :: matrix
            integer(c_int32_t) :: gsh_solver_set_matrix
        end function
        function gsh_solver_solve(stream, solver, b, x0, stopping, x, report) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_solver), value :: solver
            type(gsh_view), intent(in), optional :: b
            type(gsh_view), intent(in), optional :: x0
            type(gsh_stopping_desc), intent(in), optional :: stopping
            type(gsh_view), intent(in), optional :: x
            type(gsh_solve_report), intent(inout), optional :: report
            integer(c_int32_t) :: gsh_solver_solve
        end function
        function gsh_solver_begin(stream, solver, b, x0, stopping) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_solver), value :: solver
            type(gsh_view), intent(in), optional :: b
            type(gsh_view), intent(in), optional :: x0
            type(gsh_stopping_desc), intent(in), optional :: stopping
            integer(c_int32_t) :: gsh_solver_begin
        end function
        function gsh_solver_advance(stream, solver, seconds, report) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_solver), value :: solver
            real(c_double), value :: seconds
            type(gsh_solve_report), intent(inout), optional :: report
            integer(c_int32_t) :: gsh_solver_advance
        end function
        function gsh_solver_get_solution(stream, solver, x) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_solver), value :: solver
            type(gsh_view), intent(in), optional :: x
            integer(c_int32_t) :: gsh_solver_get_solution
        end function
        function gsh_solver_get_history(solver, first, count, residuals) bind(c)
            import
            type(gsh_solver), value :: solver
            integer(c_int64_t), value :: first
            integer(c_int64_t), value :: count
            real(c_double), intent(inout), optional :: residuals(*)
            integer(c_int32_t) :: gsh_solver_get_history
        end function
        function gsh_solver_get_info(solver, info) bind(c)
            import
            type(gsh_solver), value :: solver
            type(gsh_solver_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_solver_get_info
        end function
        function gsh_solver_release(solver) bind(c)
            import
            type(gsh_solver), value :: solver
            integer(c_int32_t) :: gsh_solver_release
        end function
        function gsh_view_sort(stream, keys, order, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: keys
            integer(c_int32_t), value :: order
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_sort
        end function
        function gsh_view_argsort(stream, keys, order, base, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: keys
            integer(c_int32_t), value :: order
            integer(c_int32_t), value :: base
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_argsort
        end function
        function gsh_view_sort_axis(stream, keys, order, axis, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: keys
            integer(c_int32_t), value :: order
            integer(c_int32_t), value :: axis
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_sort_axis
        end function
        function gsh_view_argsort_axis(stream, keys, order, base, axis, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: keys
            integer(c_int32_t), value :: order
            integer(c_int32_t), value :: base
            integer(c_int32_t), value :: axis
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_argsort_axis
        end function
        function gsh_view_sort_by_key(stream, keys, values, order, out_keys, out_values) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: keys
            type(gsh_view), intent(in), optional :: values
            integer(c_int32_t), value :: order
            type(gsh_view), intent(in), optional :: out_keys
            type(gsh_view), intent(in), optional :: out_values
            integer(c_int32_t) :: gsh_view_sort_by_key
        end function
        function gsh_view_searchsorted(stream, keys, queries, order, side, base, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: keys
            type(gsh_view), intent(in), optional :: queries
            integer(c_int32_t), value :: order
            integer(c_int32_t), value :: side
            integer(c_int32_t), value :: base
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_searchsorted
        end function
        function gsh_view_search_numbers(stream, keys, queries, ndim, shape, order, side, base, &
                out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: keys
            type(gsh_number), intent(in), optional :: queries(*)
            integer(c_int32_t), value :: ndim
            integer(c_int64_t), intent(in), optional :: shape(*)
            integer(c_int32_t), value :: order
            integer(c_int32_t), value :: side
            integer(c_int32_t), value :: base
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_view_search_numbers
        end function
        function gsh_device_get_stream(device, out) bind(c)
            import
            type(gsh_device), value :: device
            type(gsh_stream), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_device_get_stream
        end function
        function gsh_stream_choose(handles, count, flags, device, stream) bind(c)
            import
            integer(c_int64_t), intent(in), optional :: handles(*)
            integer(c_int64_t), value :: count
            integer(c_int32_t), value :: flags
            type(gsh_device), intent(inout), optional :: device
            type(gsh_stream), intent(inout), optional :: stream
            integer(c_int32_t) :: gsh_stream_choose
        end function
        function gsh_stream_create(device, desc, out) bind(c)
            import
            type(gsh_device), value :: device
            type(gsh_stream_desc), intent(in), optional :: desc
            type(gsh_stream), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_stream_create
        end function
        function gsh_stream_adopt(device, native, out) bind(c)
            import
            type(gsh_device), value :: device
            type(c_ptr), value :: native
            type(gsh_stream), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_stream_adopt
        end function
        function gsh_stream_get_device(stream, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_device), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_stream_get_device
        end function
        function gsh_stream_get_native(stream, native) bind(c)
            import
            type(gsh_stream), value :: stream
            type(c_ptr), intent(inout), optional :: native
            integer(c_int32_t) :: gsh_stream_get_native
        end function
        function gsh_stream_synchronize(stream) bind(c)
            import
            type(gsh_stream), value :: stream
            integer(c_int32_t) :: gsh_stream_synchronize
        end function
        function gsh_stream_poll(stream, timeout_seconds, done) bind(c)
            import
            type(gsh_stream), value :: stream
            real(c_double), value :: timeout_seconds
            integer(c_int32_t), intent(inout), optional :: done
            integer(c_int32_t) :: gsh_stream_poll
        end function
        function gsh_stream_wait_event(stream, event) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_event), value :: event
            integer(c_int32_t) :: gsh_stream_wait_event
        end function
        function gsh_stream_wait_buffer(stream, buffer) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_buffer), value :: buffer
            integer(c_int32_t) :: gsh_stream_wait_buffer
        end function
        function gsh_stream_release(stream) bind(c)
            import
            type(gsh_stream), value :: stream
            integer(c_int32_t) :: gsh_stream_release
        end function
        function gsh_event_record(stream, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_event), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_event_record
        end function
        function gsh_event_get_device(event, out) bind(c)
            import
            type(gsh_event), value :: event
            type(gsh_device), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_event_get_device
        end function
        function gsh_event_get_native(event, native) bind(c)
            import
            type(gsh_event), value :: event
            type(c_ptr), intent(inout), optional :: native
            integer(c_int32_t) :: gsh_event_get_native
        end function
        function gsh_event_synchronize(event) bind(c)
            import
            type(gsh_event), value :: event
            integer(c_int32_t) :: gsh_event_synchronize
        end function
        function gsh_event_poll(event, timeout_seconds, done) bind(c)
            import
            type(gsh_event), value :: event
            real(c_double), value :: timeout_seconds
            integer(c_int32_t), intent(inout), optional :: done
            integer(c_int32_t) :: gsh_event_poll
        end function
        function gsh_event_measure(start, end, seconds) bind(c)
            import
            type(gsh_event), value :: start
            type(gsh_event), value :: end
            real(c_double), intent(inout), optional :: seconds
            integer(c_int32_t) :: gsh_event_measure
        end function
        function gsh_event_release(event) bind(c)
            import
            type(gsh_event), value :: event
            integer(c_int32_t) :: gsh_event_release
        end function
        function gsh_surface_create(array, out) bind(c)
            import
            type(gsh_array), value :: array
            type(gsh_surface), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_surface_create
        end function
        function gsh_surface_get_array(surface, out) bind(c)
            import
            type(gsh_surface), value :: surface
            type(gsh_array), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_surface_get_array
        end function
        function gsh_surface_get_native(surface, native) bind(c)
            import
            type(gsh_surface), value :: surface
            integer(c_int64_t), intent(inout), optional :: native
            integer(c_int32_t) :: gsh_surface_get_native
        end function
        function gsh_surface_get_device(surface, out) bind(c)
            import
            type(gsh_surface), value :: surface
            type(gsh_device), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_surface_get_device
        end function
        function gsh_surface_release(surface) bind(c)
            import
            type(gsh_surface), value :: surface
            integer(c_int32_t) :: gsh_surface_release
        end function
        function gsh_texture_set_border(desc, dtype, channels, values, count) bind(c)
            import
            type(gsh_texture_desc), intent(inout), optional :: desc
            integer(c_int32_t), value :: dtype
            integer(c_int32_t), value :: channels
            type(gsh_number), intent(in), optional :: values(*)
            integer(c_int64_t), value :: count
            integer(c_int32_t) :: gsh_texture_set_border
        end function
        function gsh_texture_create(array, desc, out) bind(c)
            import
            type(gsh_array), value :: array
            type(gsh_texture_desc), intent(in), optional :: desc
            type(gsh_texture), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_texture_create
        end function
        function gsh_texture_wrap(view, channels, desc, out) bind(c)
            import
            type(gsh_view), intent(in), optional :: view
            integer(c_int32_t), value :: channels
            type(gsh_texture_desc), intent(in), optional :: desc
            type(gsh_texture), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_texture_wrap
        end function
        function gsh_view_allocate_pitched(stream, dtype, ndim, shape, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            integer(c_int32_t), value :: dtype
            integer(c_int32_t), value :: ndim
            integer(c_int64_t), intent(in), optional :: shape(*)
            type(gsh_buffer_desc), intent(in), optional :: desc
            type(gsh_view), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_view_allocate_pitched
        end function
        function gsh_texture_upload(stream, source, array_desc, desc, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_view), intent(in), optional :: source
            type(gsh_array_desc), intent(in), optional :: array_desc
            type(gsh_texture_desc), intent(in), optional :: desc
            type(gsh_texture), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_texture_upload
        end function
        function gsh_texture_get_array(texture, out) bind(c)
            import
            type(gsh_texture), value :: texture
            type(gsh_array), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_texture_get_array
        end function
        function gsh_texture_get_info(texture, info) bind(c)
            import
            type(gsh_texture), value :: texture
            type(gsh_texture_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_texture_get_info
        end function
        function gsh_texture_get_native(texture, native) bind(c)
            import
            type(gsh_texture), value :: texture
            integer(c_int64_t), intent(inout), optional :: native
            integer(c_int32_t) :: gsh_texture_get_native
        end function
        function gsh_texture_sample(stream, texture, points, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_texture), value :: texture
            type(gsh_view), intent(in), optional :: points
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_texture_sample
        end function
        function gsh_texture_resample(stream, texture, matrix, offset, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_texture), value :: texture
            real(c_double), intent(in), optional :: matrix(*)
            real(c_double), intent(in), optional :: offset(*)
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_texture_resample
        end function
        function gsh_texture_transform(stream, texture, matrix, offset, axes, out) bind(c)
            import
            type(gsh_stream), value :: stream
            type(gsh_texture), value :: texture
            type(gsh_view), intent(in), optional :: matrix
            type(gsh_view), intent(in), optional :: offset
            integer(c_int32_t), value :: axes
            type(gsh_view), intent(in), optional :: out
            integer(c_int32_t) :: gsh_texture_transform
        end function
        function gsh_texture_release(texture) bind(c)
            import
            type(gsh_texture), value :: texture
            integer(c_int32_t) :: gsh_texture_release
        end function
        function gsh_device_get_memory_stats(device, stats) bind(c)
            import
            type(gsh_device), value :: device
            type(gsh_memory_stats), intent(inout), optional :: stats
            integer(c_int32_t) :: gsh_device_get_memory_stats
        end function
        function gsh_device_trim(device) bind(c)
            import
            type(gsh_device), value :: device
            integer(c_int32_t) :: gsh_device_trim
        end function
        function gsh_device_set_memory_limit(device, nbytes) bind(c)
            import
            type(gsh_device), value :: device
            integer(c_int64_t), value :: nbytes
            integer(c_int32_t) :: gsh_device_set_memory_limit
        end function
        function gsh_device_report_memory(device, text, capacity, length) bind(c)
            import
            type(gsh_device), value :: device
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_device_report_memory
        end function
        function gsh_snapshot_create(device, count, out) bind(c)
            import
            type(gsh_device), value :: device
            integer(c_int64_t), intent(inout), optional :: count
            type(gsh_snapshot), intent(inout), optional :: out
            integer(c_int32_t) :: gsh_snapshot_create
        end function
        function gsh_snapshot_get_info(snapshot, index, info) bind(c)
            import
            type(gsh_snapshot), value :: snapshot
            integer(c_int64_t), value :: index
            type(gsh_allocation_info), intent(inout), optional :: info
            integer(c_int32_t) :: gsh_snapshot_get_info
        end function
        function gsh_snapshot_get_label(snapshot, index, text, capacity, length) bind(c)
            import
            type(gsh_snapshot), value :: snapshot
            integer(c_int64_t), value :: index
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_snapshot_get_label
        end function
        function gsh_snapshot_get_site(snapshot, index, text, capacity, length) bind(c)
            import
            type(gsh_snapshot), value :: snapshot
            integer(c_int64_t), value :: index
            character(kind=c_char), intent(inout), optional :: text(*)
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(inout), optional :: length
            integer(c_int32_t) :: gsh_snapshot_get_site
        end function
        function gsh_snapshot_release(snapshot) bind(c)
            import
            type(gsh_snapshot), value :: snapshot
            integer(c_int32_t) :: gsh_snapshot_release
        end function
    end interface
end module
