# The C API, as ccall sees it. Generated from the headers by tools/bindgen; do not edit.

abstract type gsh_handle end

struct gsh_device <: gsh_handle; id::UInt64; end
struct gsh_stream <: gsh_handle; id::UInt64; end
struct gsh_event <: gsh_handle; id::UInt64; end
struct gsh_mapping <: gsh_handle; id::UInt64; end
struct gsh_buffer <: gsh_handle; id::UInt64; end
struct gsh_array <: gsh_handle; id::UInt64; end
struct gsh_texture <: gsh_handle; id::UInt64; end
struct gsh_surface <: gsh_handle; id::UInt64; end
struct gsh_module <: gsh_handle; id::UInt64; end
struct gsh_kernel <: gsh_handle; id::UInt64; end
struct gsh_launch <: gsh_handle; id::UInt64; end
struct gsh_graph <: gsh_handle; id::UInt64; end
struct gsh_snapshot <: gsh_handle; id::UInt64; end
struct gsh_csr <: gsh_handle; id::UInt64; end
struct gsh_solver <: gsh_handle; id::UInt64; end
struct gsh_operator <: gsh_handle; id::UInt64; end
struct gsh_communicator <: gsh_handle; id::UInt64; end

const GSH_VERSION_MAJOR = Int32(1)
const GSH_VERSION_MINOR = Int32(1)
const GSH_VERSION_PATCH = Int32(0)
const GSH_OK = Int32(0)
const GSH_INVALID_ARGUMENT = Int32(1)
const GSH_INVALID_HANDLE = Int32(2)
const GSH_OUT_OF_RANGE = Int32(3)
const GSH_TYPE_MISMATCH = Int32(4)
const GSH_SHAPE_MISMATCH = Int32(5)
const GSH_READ_ONLY = Int32(6)
const GSH_WRONG_DEVICE = Int32(7)
const GSH_NOT_SUPPORTED = Int32(8)
const GSH_OUT_OF_MEMORY = Int32(9)
const GSH_NOT_FOUND = Int32(10)
const GSH_NO_DRIVER = Int32(11)
const GSH_DRIVER_TOO_OLD = Int32(12)
const GSH_NO_DEVICE = Int32(13)
const GSH_DEVICE_UNUSABLE = Int32(14)
const GSH_DEVICE_LOST = Int32(15)
const GSH_FORKED = Int32(16)
const GSH_EXITING = Int32(17)
const GSH_BACKEND_ERROR = Int32(18)
const GSH_OVERRUN = Int32(19)
const GSH_INVALID_IMAGE = Int32(20)
const GSH_WRONG_ARCHITECTURE = Int32(21)
const GSH_COMPILE_ERROR = Int32(22)
const GSH_NO_COMPILER = Int32(23)
const GSH_KERNEL_FAILED = Int32(24)
const GSH_OUT_OF_ITERATIONS = Int32(25)
const GSH_BREAKDOWN = Int32(26)
const GSH_NOT_POSITIVE_DEFINITE = Int32(27)
const GSH_STAGNATED = Int32(28)
const GSH_CAPTURING = Int32(29)
const GSH_INTERRUPTED = Int32(30)
const GSH_BOOL = Int32(1)
const GSH_INT8 = Int32(2)
const GSH_INT16 = Int32(3)
const GSH_INT32 = Int32(4)
const GSH_INT64 = Int32(5)
const GSH_UINT8 = Int32(6)
const GSH_UINT16 = Int32(7)
const GSH_UINT32 = Int32(8)
const GSH_UINT64 = Int32(9)
const GSH_FLOAT16 = Int32(10)
const GSH_FLOAT32 = Int32(11)
const GSH_FLOAT64 = Int32(12)
const GSH_COMPLEX64 = Int32(13)
const GSH_COMPLEX128 = Int32(14)
const GSH_MAX_NDIM = Int32(8)
const GSH_VIEW_READ_ONLY = Int32(1)
const GSH_VIEW_BYTE_SWAPPED = Int32(2)
const GSH_VIEW_STRIDED = Int32(4)
const GSH_VIEW_FIELD = Int32(8)
const GSH_AXES_C = Int32(0)
const GSH_AXES_FORTRAN = Int32(1)
const GSH_AXIS_FLAT = Int32(-1)
const GSH_ARRAY_PLAIN = Int32(0)
const GSH_ARRAY_LAYERED = Int32(1)
const GSH_ARRAY_CUBEMAP = Int32(2)
const GSH_ARRAY_LAYERED_CUBEMAP = Int32(3)
const GSH_MEMORY_POOLED = Int32(0)
const GSH_MEMORY_PLAIN = Int32(1)
const GSH_MEMORY_PINNED = Int32(2)
const GSH_MEMORY_ARRAY = Int32(3)
const GSH_MEMORY_IMPORTED = Int32(4)
const GSH_MEMORY_REGISTERED = Int32(5)
const GSH_BUFFER_READ_ONLY = Int32(1)
const GSH_BUFFER_HOST_VISIBLE = Int32(2)
const GSH_DLPACK_UNVERSIONED = Int32(1)
const GSH_DLPACK_NO_WAIT = Int32(2)
const GSH_DLPACK_COPIED = Int32(4)
const GSH_DLPACK_AS_CPU = Int32(8)
const GSH_COMMUNICATOR_DEVICE_POINTERS = Int32(1)
const GSH_PROPERTY_INTEGER = Int32(0)
const GSH_PROPERTY_BOOLEAN = Int32(1)
const GSH_PROPERTY_TEXT = Int32(2)
const GSH_EXTEND_CONSTANT = Int32(0)
const GSH_EXTEND_GRID_CONSTANT = Int32(1)
const GSH_EXTEND_NEAREST = Int32(2)
const GSH_EXTEND_MIRROR = Int32(3)
const GSH_EXTEND_REFLECT = Int32(4)
const GSH_EXTEND_WRAP = Int32(5)
const GSH_EXTEND_GRID_WRAP = Int32(6)
const GSH_RESAMPLE_NO_PREFILTER = Int32(1)
const GSH_RESAMPLE_ONE_BASED = Int32(2)
const GSH_RESAMPLE_GRID_MODE = Int32(4)
const GSH_APPLY_CORRELATE_1D = Int32(1)
const GSH_APPLY_CONVOLVE_1D = Int32(2)
const GSH_APPLY_CORRELATE = Int32(3)
const GSH_APPLY_CONVOLVE = Int32(4)
const GSH_APPLY_GAUSSIAN = Int32(5)
const GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE = Int32(6)
const GSH_APPLY_GAUSSIAN_LAPLACE = Int32(7)
const GSH_APPLY_UNIFORM = Int32(8)
const GSH_APPLY_SOBEL = Int32(9)
const GSH_APPLY_PREWITT = Int32(10)
const GSH_APPLY_LAPLACE = Int32(11)
const GSH_APPLY_MINIMUM = Int32(12)
const GSH_APPLY_MAXIMUM = Int32(13)
const GSH_APPLY_MEDIAN = Int32(14)
const GSH_APPLY_RANK = Int32(15)
const GSH_APPLY_PERCENTILE = Int32(16)
const GSH_NO_AXES = Int32(-1)
const GSH_FORMULA_MAX_LENGTH = Int32(16384)
const GSH_FORMULA_MAX_DEPTH = Int32(100)
const GSH_FORMULA_MAX_OPERANDS = Int32(64)
const GSH_OPERAND_VIEW = Int32(0)
const GSH_OPERAND_BOOL = Int32(1)
const GSH_OPERAND_INTEGER = Int32(2)
const GSH_OPERAND_REAL = Int32(3)
const GSH_OPERAND_COMPLEX = Int32(4)
const GSH_COMPILE_CHECK = Int32(1)
const GSH_ARGUMENT_NULL = Int32(0)
const GSH_ARGUMENT_BUFFER = Int32(1)
const GSH_ARGUMENT_VIEW = Int32(2)
const GSH_ARGUMENT_INTEGER = Int32(3)
const GSH_ARGUMENT_UNSIGNED = Int32(4)
const GSH_ARGUMENT_REAL = Int32(5)
const GSH_ARGUMENT_COMPLEX = Int32(6)
const GSH_ARGUMENT_SCALAR = Int32(7)
const GSH_ARGUMENT_BYTES = Int32(8)
const GSH_ARGUMENT_TEXTURE = Int32(9)
const GSH_ARGUMENT_SURFACE = Int32(10)
const GSH_ACCESS_READ = Int32(1)
const GSH_ACCESS_WRITE = Int32(2)
const GSH_ACCESS_READ_WRITE = Int32(3)
const GSH_ENTRY_ORDER_GIVEN = Int32(1)
const GSH_ENTRY_ORDER_STORED = Int32(2)
const GSH_CSR_OFFSETS = Int32(0)
const GSH_CSR_INDICES = Int32(1)
const GSH_CSR_VALUES = Int32(2)
const GSH_PRECONDITIONER_NONE = Int32(1)
const GSH_PRECONDITIONER_JACOBI = Int32(2)
const GSH_PRECONDITIONER_AINV = Int32(3)
const GSH_PRECONDITIONER_AMG = Int32(4)
const GSH_PRECONDITIONER_OPERATOR = Int32(5)
const GSH_SCAN_INCLUSIVE = Int32(0)
const GSH_SCAN_EXCLUSIVE = Int32(1)
const GSH_REDUCE_SUM = Int32(0)
const GSH_REDUCE_MIN = Int32(1)
const GSH_REDUCE_MAX = Int32(2)
const GSH_REDUCE_NORM = Int32(3)
const GSH_HISTOGRAM_MAX_BINS = Int32(268435456)
const GSH_METHOD_CG = Int32(1)
const GSH_METHOD_BICGSTAB = Int32(2)
const GSH_METHOD_GMRES = Int32(3)
const GSH_METHOD_MINRES = Int32(4)
const GSH_METHOD_FGMRES = Int32(5)
const GSH_GIVEN_RTOL = Int32(1)
const GSH_GIVEN_ATOL = Int32(2)
const GSH_GIVEN_MAX_ITERATIONS = Int32(4)
const GSH_OUTCOME_CONVERGED = Int32(1)
const GSH_OUTCOME_ROUNDING_FLOOR = Int32(2)
const GSH_OUTCOME_OUT_OF_ITERATIONS = Int32(3)
const GSH_OUTCOME_BREAKDOWN = Int32(4)
const GSH_OUTCOME_NOT_POSITIVE_DEFINITE = Int32(5)
const GSH_OUTCOME_STAGNATED = Int32(6)
const GSH_OUTCOME_INCOMPATIBLE = Int32(7)
const GSH_REUSE_STRUCTURE = Int32(1)
const GSH_REUSE_ALL = Int32(2)
const GSH_ORDER_ASCENDING = Int32(0)
const GSH_ORDER_DESCENDING = Int32(1)
const GSH_SIDE_LEFT = Int32(0)
const GSH_SIDE_RIGHT = Int32(1)
const GSH_STREAM_NON_BLOCKING = Int32(1)
const GSH_CHOOSE_FOR_COPY = Int32(1)
const GSH_FILTER_POINT = Int32(0)
const GSH_FILTER_LINEAR = Int32(1)
const GSH_ADDRESS_CLAMP = Int32(0)
const GSH_ADDRESS_BORDER = Int32(1)
const GSH_ADDRESS_WRAP = Int32(2)
const GSH_ADDRESS_MIRROR = Int32(3)
const GSH_COORDS_TEXEL = Int32(0)
const GSH_COORDS_NORMALIZED = Int32(1)
const GSH_READ_AUTO = Int32(0)
const GSH_READ_ELEMENT = Int32(1)
const GSH_READ_NORMALIZED = Int32(2)

Base.@kwdef struct gsh_view
    struct_size::Int64 = sizeof(gsh_view)
    buffer::gsh_buffer = blank(gsh_buffer)
    host::Ptr{Cvoid} = C_NULL
    offset::Int64 = 0
    dtype::Int32 = 0
    ndim::Int32 = 0
    flags::Int32 = 0
    reserved::Int32 = 0
    shape::NTuple{8,Int64} = ntuple(Returns(0), Val(8))
    strides::NTuple{8,Int64} = ntuple(Returns(0), Val(8))
end

Base.@kwdef struct gsh_array_desc
    struct_size::Int64 = sizeof(gsh_array_desc)
    label::Cstring = C_NULL
    site::Cstring = C_NULL
    kind::Int32 = 0
    channels::Int32 = 0
    writable::Int32 = 0
    reserved::Int32 = 0
end

Base.@kwdef struct gsh_array_info
    struct_size::Int64 = sizeof(gsh_array_info)
    device::gsh_device = blank(gsh_device)
    nbytes::Int64 = 0
    dtype::Int32 = 0
    ndim::Int32 = 0
    shape::NTuple{8,Int64} = ntuple(Returns(0), Val(8))
    kind::Int32 = 0
    channels::Int32 = 0
    writable::Int32 = 0
    reserved::Int32 = 0
end

Base.@kwdef struct gsh_buffer_desc
    struct_size::Int64 = sizeof(gsh_buffer_desc)
    label::Cstring = C_NULL
    site::Cstring = C_NULL
    memory::Int32 = 0
    reserved::Int32 = 0
    alignment::Int64 = 0
end

Base.@kwdef struct gsh_buffer_info
    struct_size::Int64 = sizeof(gsh_buffer_info)
    device::gsh_device = blank(gsh_device)
    nbytes::Int64 = 0
    memory::Int32 = 0
    flags::Int32 = 0
end

Base.@kwdef struct gsh_import_desc
    struct_size::Int64 = sizeof(gsh_import_desc)
    deleter::Ptr{Cvoid} = C_NULL
    context::Ptr{Cvoid} = C_NULL
end

Base.@kwdef struct gsh_communicator_desc
    struct_size::Int64 = sizeof(gsh_communicator_desc)
    sum::Ptr{Cvoid} = C_NULL
    send::Ptr{Cvoid} = C_NULL
    receive::Ptr{Cvoid} = C_NULL
    wait::Ptr{Cvoid} = C_NULL
    deleter::Ptr{Cvoid} = C_NULL
    context::Ptr{Cvoid} = C_NULL
    rank::Int32 = 0
    size::Int32 = 0
    flags::Int32 = 0
    reserved::Int32 = 0
end

Base.@kwdef struct gsh_communicator_info
    struct_size::Int64 = sizeof(gsh_communicator_info)
    rank::Int32 = 0
    size::Int32 = 0
    flags::Int32 = 0
    reserved::Int32 = 0
    sums::Int64 = 0
    summed_bytes::Int64 = 0
    messages::Int64 = 0
    message_bytes::Int64 = 0
end

Base.@kwdef struct gsh_property_info
    struct_size::Int64 = sizeof(gsh_property_info)
    key::NTuple{64,UInt8} = ntuple(Returns(0), Val(64))
    name::NTuple{96,UInt8} = ntuple(Returns(0), Val(96))
    unit::NTuple{20,UInt8} = ntuple(Returns(0), Val(20))
    type::Int32 = 0
end

Base.@kwdef struct gsh_number
    real::Float64 = 0
    imaginary::Float64 = 0
    rest::Float64 = 0
end

Base.@kwdef struct gsh_resample_desc
    struct_size::Int64 = sizeof(gsh_resample_desc)
    mode::Int32 = 0
    flags::Int32 = 0
    cval::NTuple{2,Float64} = ntuple(Returns(0), Val(2))
    cval_magnitude::UInt64 = 0
    progress::Ptr{Cvoid} = C_NULL
    progress_context::Ptr{Cvoid} = C_NULL
    progress_bar::Int64 = 0
end

Base.@kwdef struct gsh_filter_desc
    struct_size::Int64 = sizeof(gsh_filter_desc)
    kind::Int32 = 0
    numbering::Int32 = 0
    isotropic::Int32 = 0
    axis_count::Int32 = 0
    axes::NTuple{8,Int32} = ntuple(Returns(0), Val(8))
    mode::NTuple{8,Int32} = ntuple(Returns(0), Val(8))
    order::NTuple{8,Int32} = ntuple(Returns(0), Val(8))
    size::NTuple{8,Int64} = ntuple(Returns(0), Val(8))
    origin::NTuple{8,Int64} = ntuple(Returns(0), Val(8))
    sigma::NTuple{8,Float64} = ntuple(Returns(0), Val(8))
    truncate::Float64 = 0
    percentile::Float64 = 0
    rank::Int64 = 0
    cval::NTuple{2,Float64} = ntuple(Returns(0), Val(2))
    cval_magnitude::UInt64 = 0
    progress::Ptr{Cvoid} = C_NULL
    progress_context::Ptr{Cvoid} = C_NULL
    progress_bar::Int64 = 0
end

Base.@kwdef struct gsh_operand
    name::Cstring = C_NULL
    view::Ptr{gsh_view} = C_NULL
    kind::Int32 = 0
    reserved::Int32 = 0
    number::gsh_number = blank(gsh_number)
end

Base.@kwdef struct gsh_formula_desc
    struct_size::Int64 = sizeof(gsh_formula_desc)
    label::Cstring = C_NULL
    site::Cstring = C_NULL
    axes::Int32 = 0
    reserved::Int32 = 0
end

Base.@kwdef struct gsh_compile_desc
    struct_size::Int64 = sizeof(gsh_compile_desc)
    file_name::Cstring = C_NULL
    options::Ptr{Cstring} = C_NULL
    option_count::Int64 = 0
    include_dirs::Ptr{Cstring} = C_NULL
    include_dir_count::Int64 = 0
    header_names::Ptr{Cstring} = C_NULL
    header_texts::Ptr{Cstring} = C_NULL
    header_count::Int64 = 0
    instances::Ptr{Cstring} = C_NULL
    instance_count::Int64 = 0
    flags::Int32 = 0
    reserved::Int32 = 0
end

Base.@kwdef struct gsh_module_info
    struct_size::Int64 = sizeof(gsh_module_info)
    device::gsh_device = blank(gsh_device)
    kernel_count::Int64 = 0
    compilations::Int64 = 0
end

Base.@kwdef struct gsh_kernel_info
    struct_size::Int64 = sizeof(gsh_kernel_info)
    device::gsh_device = blank(gsh_device)
    parameter_count::Int64 = 0
    registers::Int64 = 0
    local_bytes::Int64 = 0
    shared_bytes::Int64 = 0
    max_block_threads::Int64 = 0
    best_block_threads::Int64 = 0
end

Base.@kwdef struct gsh_argument
    kind::Int32 = 0
    dtype::Int32 = 0
    handle::UInt64 = 0
    integer::Int64 = 0
    real::Float64 = 0
    data::Ptr{Cvoid} = C_NULL
end

Base.@kwdef struct gsh_launch_desc
    struct_size::Int64 = sizeof(gsh_launch_desc)
    grid::NTuple{3,Int64} = ntuple(Returns(0), Val(3))
    block::NTuple{3,Int64} = ntuple(Returns(0), Val(3))
    threads::NTuple{3,Int64} = ntuple(Returns(0), Val(3))
    thread_ndim::Int64 = 0
    shared_bytes::Int64 = 0
end

Base.@kwdef struct gsh_csr_desc
    struct_size::Int64 = sizeof(gsh_csr_desc)
    base::Int32 = 0
    reserved::Int32 = 0
    label::Cstring = C_NULL
    site::Cstring = C_NULL
    communicator::gsh_communicator = blank(gsh_communicator)
end

Base.@kwdef struct gsh_csr_info
    struct_size::Int64 = sizeof(gsh_csr_info)
    device::gsh_device = blank(gsh_device)
    rows::Int64 = 0
    columns::Int64 = 0
    entries::Int64 = 0
    given_entries::Int64 = 0
    dtype::Int32 = 0
    reordered::Int32 = 0
    first_row::Int64 = 0
end

Base.@kwdef struct gsh_preconditioner_desc
    struct_size::Int64 = sizeof(gsh_preconditioner_desc)
    kind::Int32 = 0
    block_size::Int32 = 0
    near_null::Ptr{gsh_view} = C_NULL
    label::Cstring = C_NULL
    site::Cstring = C_NULL
end

Base.@kwdef struct gsh_operator_desc
    struct_size::Int64 = sizeof(gsh_operator_desc)
    function_::Ptr{Cvoid} = C_NULL
    deleter::Ptr{Cvoid} = C_NULL
    context::Ptr{Cvoid} = C_NULL
    rows::Int64 = 0
    dtype::Int32 = 0
    base::Int32 = 0
end

Base.@kwdef struct gsh_operator_info
    struct_size::Int64 = sizeof(gsh_operator_info)
    device::gsh_device = blank(gsh_device)
    rows::Int64 = 0
    dtype::Int32 = 0
    kind::Int32 = 0
end

Base.@kwdef struct gsh_python_api
    struct_size::Int64 = sizeof(gsh_python_api)
    is_initialized::Ptr{Cvoid} = C_NULL
    gil_ensure::Ptr{Cvoid} = C_NULL
    gil_release::Ptr{Cvoid} = C_NULL
    decref::Ptr{Cvoid} = C_NULL
    error_fetch::Ptr{Cvoid} = C_NULL
    error_restore::Ptr{Cvoid} = C_NULL
    capsule_is_valid::Ptr{Cvoid} = C_NULL
    capsule_get_pointer::Ptr{Cvoid} = C_NULL
    call::Ptr{Cvoid} = C_NULL
    long_as_pointer::Ptr{Cvoid} = C_NULL
    check_signals::Ptr{Cvoid} = C_NULL
    call_with::Ptr{Cvoid} = C_NULL
end

Base.@kwdef struct gsh_stopping_desc
    struct_size::Int64 = sizeof(gsh_stopping_desc)
    rtol::Float64 = 0
    atol::Float64 = 0
    max_iterations::Int64 = 0
    given::Int32 = 0
    reserved::Int32 = 0
end

Base.@kwdef struct gsh_solver_desc
    struct_size::Int64 = sizeof(gsh_solver_desc)
    stopping::Ptr{gsh_stopping_desc} = C_NULL
    options::Cstring = C_NULL
    method::Int32 = 0
    preconditioner::Int32 = 0
    restart::Int32 = 0
    monitor::Int32 = 0
    label::Cstring = C_NULL
    site::Cstring = C_NULL
    preconditioner_operator::gsh_operator = blank(gsh_operator)
    near_null::Ptr{gsh_view} = C_NULL
    block_size::Int32 = 0
    reserved::Int32 = 0
    communicator::gsh_communicator = blank(gsh_communicator)
end

Base.@kwdef struct gsh_solver_info
    struct_size::Int64 = sizeof(gsh_solver_info)
    device::gsh_device = blank(gsh_device)
    rows::Int64 = 0
    rtol::Float64 = 0
    atol::Float64 = 0
    max_iterations::Int64 = 0
    dtype::Int32 = 0
    method::Int32 = 0
    preconditioner::Int32 = 0
    restart::Int32 = 0
    monitor::Int32 = 0
    reserved::Int32 = 0
    total_rows::Int64 = 0
end

Base.@kwdef struct gsh_solve_report
    struct_size::Int64 = sizeof(gsh_solve_report)
    iterations::Int64 = 0
    residual::Float64 = 0
    finished::Int32 = 0
    converged::Int32 = 0
    outcome::Int32 = 0
    method::Int32 = 0
end

Base.@kwdef struct gsh_update_desc
    struct_size::Int64 = sizeof(gsh_update_desc)
    matrix::gsh_csr = blank(gsh_csr)
    values::Ptr{gsh_view} = C_NULL
    order::Int32 = 0
    reuse::Int32 = 0
end

Base.@kwdef struct gsh_stream_desc
    struct_size::Int64 = sizeof(gsh_stream_desc)
    flags::Int32 = 0
    reserved::Int32 = 0
end

Base.@kwdef struct gsh_texture_desc
    struct_size::Int64 = sizeof(gsh_texture_desc)
    filter::Int32 = 0
    coords::Int32 = 0
    read::Int32 = 0
    address::NTuple{3,Int32} = ntuple(Returns(0), Val(3))
    border::NTuple{4,Float64} = ntuple(Returns(0), Val(4))
end

Base.@kwdef struct gsh_texture_info
    struct_size::Int64 = sizeof(gsh_texture_info)
    device::gsh_device = blank(gsh_device)
    scale::Float64 = 0
    sample_dtype::Int32 = 0
    ndim::Int32 = 0
    filter::Int32 = 0
    coords::Int32 = 0
    read::Int32 = 0
    address::NTuple{3,Int32} = ntuple(Returns(0), Val(3))
    border::NTuple{4,Float64} = ntuple(Returns(0), Val(4))
    dtype::Int32 = 0
    kind::Int32 = 0
    channels::Int32 = 0
    data_ndim::Int32 = 0
    shape::NTuple{8,Int64} = ntuple(Returns(0), Val(8))
end

Base.@kwdef struct gsh_memory_stats
    struct_size::Int64 = sizeof(gsh_memory_stats)
    live_bytes::Int64 = 0
    live_count::Int64 = 0
    peak_bytes::Int64 = 0
    pooled_bytes::Int64 = 0
    limit_bytes::Int64 = 0
end

Base.@kwdef struct gsh_allocation_info
    struct_size::Int64 = sizeof(gsh_allocation_info)
    nbytes::Int64 = 0
    memory::Int32 = 0
    reserved::Int32 = 0
end

@declare gsh_library_get_version(major::Ptr{Int32}, minor::Ptr{Int32}, patch::Ptr{Int32})::Cvoid
@declare gsh_library_count_handles()::Int64
@declare gsh_status_get_name(status::Int32, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_status_get_meaning(status::Int32, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_error_get_message(text::Ptr{UInt8}, capacity::Int64)::Int64
@declare gsh_error_describe(axes::Int32, text::Ptr{UInt8}, capacity::Int64)::Int64
@declare gsh_dtype_get_name(dtype::Int32, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_dtype_get_size(dtype::Int32, nbytes::Ptr{Int64})::Int32
@declare gsh_view_copy(stream::gsh_stream, target::Ptr{gsh_view}, source::Ptr{gsh_view})::Int32
@declare gsh_view_convert(stream::gsh_stream, target::Ptr{gsh_view}, source::Ptr{gsh_view}, overflowed::Ptr{Int32})::Int32
@declare gsh_view_fill(stream::gsh_stream, target::Ptr{gsh_view}, element::Ptr{Cvoid})::Int32
@declare gsh_array_allocate(stream::gsh_stream, dtype::Int32, ndim::Int32, shape::Ptr{Int64}, desc::Ptr{gsh_array_desc}, out::Ptr{gsh_array})::Int32
@declare gsh_array_create(stream::gsh_stream, source::Ptr{gsh_view}, desc::Ptr{gsh_array_desc}, out::Ptr{gsh_array})::Int32
@declare gsh_array_write(stream::gsh_stream, array::gsh_array, origin::Ptr{Int64}, source::Ptr{gsh_view})::Int32
@declare gsh_array_convert(stream::gsh_stream, array::gsh_array, origin::Ptr{Int64}, source::Ptr{gsh_view}, overflowed::Ptr{Int32})::Int32
@declare gsh_array_read(stream::gsh_stream, array::gsh_array, origin::Ptr{Int64}, target::Ptr{gsh_view})::Int32
@declare gsh_array_get_info(array::gsh_array, info::Ptr{gsh_array_info})::Int32
@declare gsh_array_get_native(array::gsh_array, native::Ptr{Ptr{Cvoid}})::Int32
@declare gsh_array_release(array::gsh_array)::Int32
@declare gsh_memory_get_name(memory::Int32, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_buffer_allocate(stream::gsh_stream, nbytes::Int64, desc::Ptr{gsh_buffer_desc}, out::Ptr{gsh_buffer})::Int32
@declare gsh_buffer_slice(parent::gsh_buffer, offset::Int64, nbytes::Int64, out::Ptr{gsh_buffer})::Int32
@declare gsh_buffer_get_info(buffer::gsh_buffer, info::Ptr{gsh_buffer_info})::Int32
@declare gsh_buffer_get_pointer(buffer::gsh_buffer, pointer::Ptr{Ptr{Cvoid}})::Int32
@declare gsh_buffer_poll(buffer::gsh_buffer, timeout_seconds::Float64, done::Ptr{Int32})::Int32
@declare gsh_buffer_poll_with_stream(buffer::gsh_buffer, stream::gsh_stream, timeout_seconds::Float64, done::Ptr{Int32})::Int32
@declare gsh_buffer_release(buffer::gsh_buffer)::Int32
@declare gsh_buffer_add_sharer(buffer::gsh_buffer, getter::Ptr{Cvoid}, context::Ptr{Cvoid})::Int32
@declare gsh_buffer_copy_sharers(target::gsh_buffer, source::gsh_buffer)::Int32
@declare gsh_pointer_get_device(pointer::Ptr{Cvoid}, out::Ptr{gsh_device})::Int32
@declare gsh_view_import(stream::gsh_stream, foreign::Ptr{gsh_view}, desc::Ptr{gsh_import_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_view_register(stream::gsh_stream, host::Ptr{gsh_view}, desc::Ptr{gsh_import_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_dlpack_get_device(buffer::gsh_buffer, type::Ptr{Int32}, number::Ptr{Int32})::Int32
@declare gsh_dlpack_export(stream::gsh_stream, view::Ptr{gsh_view}, flags::Int32, tensor::Ptr{Ptr{Cvoid}})::Int32
@declare gsh_dlpack_find_device(tensor::Ptr{Cvoid}, flags::Int32, out::Ptr{gsh_device})::Int32
@declare gsh_dlpack_import(stream::gsh_stream, tensor::Ptr{Cvoid}, flags::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_communicator_create(desc::Ptr{gsh_communicator_desc}, out::Ptr{gsh_communicator})::Int32
@declare gsh_communicator_begin(communicator::gsh_communicator)::Int32
@declare gsh_communicator_end(communicator::gsh_communicator, status::Int32, message::Cstring)::Int32
@declare gsh_communicator_get_info(communicator::gsh_communicator, info::Ptr{gsh_communicator_info})::Int32
@declare gsh_communicator_release(communicator::gsh_communicator)::Int32
@declare gsh_device_get_count(count::Ptr{Int32})::Int32
@declare gsh_device_get(index::Int32, out::Ptr{gsh_device})::Int32
@declare gsh_device_find(name::Cstring, out::Ptr{gsh_device})::Int32
@declare gsh_device_check(device::gsh_device)::Int32
@declare gsh_device_synchronize(device::gsh_device)::Int32
@declare gsh_device_poll(device::gsh_device, timeout_seconds::Float64, done::Ptr{Int32})::Int32
@declare gsh_device_make_current(device::gsh_device)::Int32
@declare gsh_cuda_check()::Int32
@declare gsh_cuda_get_versions(toolkit::Ptr{Int32}, driver::Ptr{Int32})::Cvoid
@declare gsh_capability_parse(text::Cstring, major::Ptr{Int32}, minor::Ptr{Int32})::Int32
@declare gsh_device_has_capability(device::gsh_device, major::Int32, minor::Int32, answer::Ptr{Int32})::Int32
@declare gsh_property_get_count()::Int32
@declare gsh_property_get_info(index::Int32, info::Ptr{gsh_property_info})::Int32
@declare gsh_device_get_integer(device::gsh_device, key::Cstring, value::Ptr{Int64})::Int32
@declare gsh_device_get_text(device::gsh_device, key::Cstring, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_number_convert(value::Ptr{gsh_number}, dtype::Int32, element::Ptr{Cvoid})::Int32
@declare gsh_view_get_numbers(view::Ptr{gsh_view}, count::Int64, numbers::Ptr{gsh_number})::Int32
@declare gsh_resample_set_cval(desc::Ptr{gsh_resample_desc}, value::Ptr{gsh_number})::Int32
@declare gsh_view_affine_transform(stream::gsh_stream, input::Ptr{gsh_view}, matrix::Ptr{Float64}, offset::Ptr{Float64}, order::Int32, desc::Ptr{gsh_resample_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_view_transform(stream::gsh_stream, input::Ptr{gsh_view}, matrix::Ptr{gsh_view}, offset::Ptr{gsh_view}, axes::Int32, order::Int32, desc::Ptr{gsh_resample_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_view_map_coordinates(stream::gsh_stream, input::Ptr{gsh_view}, coordinates::Ptr{gsh_view}, order::Int32, desc::Ptr{gsh_resample_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_view_zoom(stream::gsh_stream, input::Ptr{gsh_view}, order::Int32, desc::Ptr{gsh_resample_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_resample_zoomed_shape(ndim::Int32, shape::Ptr{Int64}, factors::Ptr{Float64}, zoomed::Ptr{Int64})::Int32
@declare gsh_view_shift(stream::gsh_stream, input::Ptr{gsh_view}, shift::Ptr{Float64}, order::Int32, desc::Ptr{gsh_resample_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_view_rotate(stream::gsh_stream, input::Ptr{gsh_view}, degrees::Float64, axis::Int32, other_axis::Int32, order::Int32, desc::Ptr{gsh_resample_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_resample_rotated_shape(ndim::Int32, shape::Ptr{Int64}, degrees::Float64, axis::Int32, other_axis::Int32, rotated::Ptr{Int64})::Int32
@declare gsh_view_spline_filter(stream::gsh_stream, input::Ptr{gsh_view}, axes::UInt32, order::Int32, desc::Ptr{gsh_resample_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_affine_check_last_row(ndim::Int32, row::Ptr{Float64}, shape::Ptr{Int64})::Int32
@declare gsh_filter_set_cval(desc::Ptr{gsh_filter_desc}, value::Ptr{gsh_number})::Int32
@declare gsh_view_filter(stream::gsh_stream, input::Ptr{gsh_view}, weights::Ptr{gsh_view}, desc::Ptr{gsh_filter_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_formula_describe(text::Cstring, operands::Ptr{gsh_operand}, count::Int64, desc::Ptr{gsh_formula_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_formula_run(stream::gsh_stream, text::Cstring, operands::Ptr{gsh_operand}, count::Int64, desc::Ptr{gsh_formula_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_formula_evaluate(stream::gsh_stream, text::Cstring, operands::Ptr{gsh_operand}, count::Int64, desc::Ptr{gsh_formula_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_graph_add_formula(graph::gsh_graph, text::Cstring, operands::Ptr{gsh_operand}, count::Int64, desc::Ptr{gsh_formula_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_module_load(device::gsh_device, image::Ptr{Cvoid}, nbytes::Int64, out::Ptr{gsh_module})::Int32
@declare gsh_module_load_file(device::gsh_device, path::Cstring, out::Ptr{gsh_module})::Int32
@declare gsh_module_compile(device::gsh_device, source::Cstring, desc::Ptr{gsh_compile_desc}, out::Ptr{gsh_module})::Int32
@declare gsh_module_compile_file(device::gsh_device, path::Cstring, desc::Ptr{gsh_compile_desc}, out::Ptr{gsh_module})::Int32
@declare gsh_device_get_compiler(device::gsh_device, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_module_get_info(module_::gsh_module, info::Ptr{gsh_module_info})::Int32
@declare gsh_module_get_kernel_name(module_::gsh_module, index::Int64, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_module_get_log(module_::gsh_module, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_module_get_variable(module_::gsh_module, name::Cstring, out::Ptr{gsh_view})::Int32
@declare gsh_module_bind_texture(module_::gsh_module, name::Cstring, texture::gsh_texture)::Int32
@declare gsh_module_bind_view(module_::gsh_module, name::Cstring, view::Ptr{gsh_view})::Int32
@declare gsh_module_bind_surface(module_::gsh_module, name::Cstring, surface::gsh_surface)::Int32
@declare gsh_module_unbind(module_::gsh_module, name::Cstring)::Int32
@declare gsh_module_get_native(module_::gsh_module, native::Ptr{Ptr{Cvoid}})::Int32
@declare gsh_module_release(module_::gsh_module)::Int32
@declare gsh_kernel_find(module_::gsh_module, name::Cstring, types::Cstring, out::Ptr{gsh_kernel})::Int32
@declare gsh_kernel_get_info(kernel::gsh_kernel, info::Ptr{gsh_kernel_info})::Int32
@declare gsh_kernel_get_name(kernel::gsh_kernel, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_kernel_get_parameter(kernel::gsh_kernel, index::Int64, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_kernel_get_native(kernel::gsh_kernel, native::Ptr{Ptr{Cvoid}})::Int32
@declare gsh_kernel_release(kernel::gsh_kernel)::Int32
@declare gsh_kernel_launch(stream::gsh_stream, kernel::gsh_kernel, desc::Ptr{gsh_launch_desc}, arguments::Ptr{gsh_argument}, count::Int64)::Int32
@declare gsh_launch_create(kernel::gsh_kernel, desc::Ptr{gsh_launch_desc}, arguments::Ptr{gsh_argument}, count::Int64, out::Ptr{gsh_launch})::Int32
@declare gsh_launch_set_argument(launch::gsh_launch, index::Int64, argument::Ptr{gsh_argument})::Int32
@declare gsh_launch_run(stream::gsh_stream, launch::gsh_launch)::Int32
@declare gsh_launch_get_device(launch::gsh_launch, out::Ptr{gsh_device})::Int32
@declare gsh_launch_release(launch::gsh_launch)::Int32
@declare gsh_graph_create(device::gsh_device, out::Ptr{gsh_graph})::Int32
@declare gsh_graph_add_launch(graph::gsh_graph, launch::gsh_launch)::Int32
@declare gsh_graph_add_copy(graph::gsh_graph, target::Ptr{gsh_view}, source::Ptr{gsh_view})::Int32
@declare gsh_graph_add_fill(graph::gsh_graph, target::Ptr{gsh_view}, element::Ptr{Cvoid})::Int32
@declare gsh_graph_run(stream::gsh_stream, graph::gsh_graph)::Int32
@declare gsh_graph_get_device(graph::gsh_graph, out::Ptr{gsh_device})::Int32
@declare gsh_graph_release(graph::gsh_graph)::Int32
@declare gsh_mapping_create(stream::gsh_stream, view::Ptr{gsh_view}, access::Int32, ready::Ptr{gsh_event}, out::Ptr{gsh_mapping})::Int32
@declare gsh_mapping_get_view(mapping::gsh_mapping, host::Ptr{gsh_view})::Int32
@declare gsh_mapping_unmap(stream::gsh_stream, mapping::gsh_mapping, done::Ptr{gsh_event})::Int32
@declare gsh_mapping_get_device(mapping::gsh_mapping, out::Ptr{gsh_device})::Int32
@declare gsh_mapping_release(mapping::gsh_mapping)::Int32
@declare gsh_csr_create(stream::gsh_stream, rows::Int64, columns::Int64, offsets::Ptr{gsh_view}, indices::Ptr{gsh_view}, values::Ptr{gsh_view}, desc::Ptr{gsh_csr_desc}, out::Ptr{gsh_csr})::Int32
@declare gsh_csr_create_like_ordered(stream::gsh_stream, pattern::gsh_csr, values::Ptr{gsh_view}, order::Int32, out::Ptr{gsh_csr})::Int32
@declare gsh_csr_create_like(stream::gsh_stream, pattern::gsh_csr, values::Ptr{gsh_view}, out::Ptr{gsh_csr})::Int32
@declare gsh_csr_multiply(stream::gsh_stream, matrix::gsh_csr, alpha::Float64, x::Ptr{gsh_view}, beta::Float64, y::Ptr{gsh_view})::Int32
@declare gsh_csr_get_info(matrix::gsh_csr, info::Ptr{gsh_csr_info})::Int32
@declare gsh_csr_get_view(matrix::gsh_csr, which::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_csr_release(matrix::gsh_csr)::Int32
@declare gsh_preconditioner_create(stream::gsh_stream, matrix::gsh_csr, desc::Ptr{gsh_preconditioner_desc}, out::Ptr{gsh_operator})::Int32
@declare gsh_operator_create(device::gsh_device, desc::Ptr{gsh_operator_desc}, out::Ptr{gsh_operator})::Int32
@declare gsh_operator_apply(stream::gsh_stream, op::gsh_operator, x::Ptr{gsh_view}, y::Ptr{gsh_view})::Int32
@declare gsh_operator_get_info(op::gsh_operator, info::Ptr{gsh_operator_info})::Int32
@declare gsh_operator_release(op::gsh_operator)::Int32
@declare gsh_nodes_get_rigid_modes(stream::gsh_stream, coordinates::Ptr{gsh_view}, modes::Ptr{gsh_view})::Int32
@declare gsh_python_connect(api::Ptr{gsh_python_api}, object_deleter::Ptr{Ptr{Cvoid}}, capsule_destructor::Ptr{Ptr{Cvoid}})::Int32
@declare gsh_python_get_stream(callable::Ptr{Cvoid}, native::Ptr{Ptr{Cvoid}})::Int32
@declare gsh_python_check_signals(unused::Ptr{Cvoid}, done::Float64)::Int32
@declare gsh_python_apply(callable::Ptr{Cvoid}, x::Ptr{gsh_view}, y::Ptr{gsh_view})::Int32
@declare gsh_python_raise()::Cvoid
@declare gsh_python_release(id::UInt64)::Cvoid
@declare gsh_view_scan(stream::gsh_stream, values::Ptr{gsh_view}, kind::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_view_scan_axis(stream::gsh_stream, values::Ptr{gsh_view}, kind::Int32, axis::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_view_diff(stream::gsh_stream, values::Ptr{gsh_view}, order::Int64, out::Ptr{gsh_view})::Int32
@declare gsh_view_diff_axis(stream::gsh_stream, values::Ptr{gsh_view}, order::Int64, axis::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_view_diff_adjacent(stream::gsh_stream, values::Ptr{gsh_view}, out::Ptr{gsh_view})::Int32
@declare gsh_reduction_get_dtype(reduction::Int32, dtype::Int32, result::Ptr{Int32})::Int32
@declare gsh_view_reduce(stream::gsh_stream, values::Ptr{gsh_view}, reduction::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_view_dot(stream::gsh_stream, a::Ptr{gsh_view}, b::Ptr{gsh_view}, out::Ptr{gsh_view})::Int32
@declare gsh_view_take(stream::gsh_stream, values::Ptr{gsh_view}, indices::Ptr{gsh_view}, axis::Int32, axes::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_view_compress(stream::gsh_stream, values::Ptr{gsh_view}, mask::Ptr{gsh_view}, axis::Int32, desc::Ptr{gsh_buffer_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_view_find_nonzero(stream::gsh_stream, mask::Ptr{gsh_view}, base::Int32, desc::Ptr{gsh_buffer_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_view_histogram(stream::gsh_stream, values::Ptr{gsh_view}, range::Ptr{gsh_view}, edges::Ptr{gsh_view}, counts::Ptr{gsh_view})::Int32
@declare gsh_view_histogram_between(stream::gsh_stream, values::Ptr{gsh_view}, edges::Ptr{gsh_view}, counts::Ptr{gsh_view})::Int32
@declare gsh_view_arange(stream::gsh_stream, start::Ptr{gsh_number}, step::Ptr{gsh_number}, out::Ptr{gsh_view})::Int32
@declare gsh_view_linspace(stream::gsh_stream, ends::Ptr{gsh_view}, endpoint::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_solver_create(stream::gsh_stream, matrix::gsh_csr, desc::Ptr{gsh_solver_desc}, out::Ptr{gsh_solver})::Int32
@declare gsh_solver_create_matrix_free(stream::gsh_stream, op::gsh_operator, desc::Ptr{gsh_solver_desc}, out::Ptr{gsh_solver})::Int32
@declare gsh_solver_update(stream::gsh_stream, solver::gsh_solver, desc::Ptr{gsh_update_desc})::Int32
@declare gsh_solver_set_values(stream::gsh_stream, solver::gsh_solver, values::Ptr{gsh_view})::Int32
@declare gsh_solver_set_values_ordered(stream::gsh_stream, solver::gsh_solver, values::Ptr{gsh_view}, order::Int32)::Int32
@declare gsh_solver_set_matrix(stream::gsh_stream, solver::gsh_solver, matrix::gsh_csr)::Int32
@declare gsh_solver_solve(stream::gsh_stream, solver::gsh_solver, b::Ptr{gsh_view}, x0::Ptr{gsh_view}, stopping::Ptr{gsh_stopping_desc}, x::Ptr{gsh_view}, report::Ptr{gsh_solve_report})::Int32
@declare gsh_solver_begin(stream::gsh_stream, solver::gsh_solver, b::Ptr{gsh_view}, x0::Ptr{gsh_view}, stopping::Ptr{gsh_stopping_desc})::Int32
@declare gsh_solver_advance(stream::gsh_stream, solver::gsh_solver, seconds::Float64, report::Ptr{gsh_solve_report})::Int32
@declare gsh_solver_get_solution(stream::gsh_stream, solver::gsh_solver, x::Ptr{gsh_view})::Int32
@declare gsh_solver_get_history(solver::gsh_solver, first::Int64, count::Int64, residuals::Ptr{Float64})::Int32
@declare gsh_solver_get_info(solver::gsh_solver, info::Ptr{gsh_solver_info})::Int32
@declare gsh_solver_release(solver::gsh_solver)::Int32
@declare gsh_view_sort(stream::gsh_stream, keys::Ptr{gsh_view}, order::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_view_argsort(stream::gsh_stream, keys::Ptr{gsh_view}, order::Int32, base::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_view_sort_axis(stream::gsh_stream, keys::Ptr{gsh_view}, order::Int32, axis::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_view_argsort_axis(stream::gsh_stream, keys::Ptr{gsh_view}, order::Int32, base::Int32, axis::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_view_sort_by_key(stream::gsh_stream, keys::Ptr{gsh_view}, values::Ptr{gsh_view}, order::Int32, out_keys::Ptr{gsh_view}, out_values::Ptr{gsh_view})::Int32
@declare gsh_view_searchsorted(stream::gsh_stream, keys::Ptr{gsh_view}, queries::Ptr{gsh_view}, order::Int32, side::Int32, base::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_view_search_numbers(stream::gsh_stream, keys::Ptr{gsh_view}, queries::Ptr{gsh_number}, ndim::Int32, shape::Ptr{Int64}, order::Int32, side::Int32, base::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_device_get_stream(device::gsh_device, out::Ptr{gsh_stream})::Int32
@declare gsh_stream_choose(handles::Ptr{UInt64}, count::Int64, flags::Int32, device::Ptr{gsh_device}, stream::Ptr{gsh_stream})::Int32
@declare gsh_stream_create(device::gsh_device, desc::Ptr{gsh_stream_desc}, out::Ptr{gsh_stream})::Int32
@declare gsh_stream_adopt(device::gsh_device, native::Ptr{Cvoid}, out::Ptr{gsh_stream})::Int32
@declare gsh_stream_get_device(stream::gsh_stream, out::Ptr{gsh_device})::Int32
@declare gsh_stream_get_native(stream::gsh_stream, native::Ptr{Ptr{Cvoid}})::Int32
@declare gsh_stream_synchronize(stream::gsh_stream)::Int32
@declare gsh_stream_poll(stream::gsh_stream, timeout_seconds::Float64, done::Ptr{Int32})::Int32
@declare gsh_stream_wait_event(stream::gsh_stream, event::gsh_event)::Int32
@declare gsh_stream_wait_buffer(stream::gsh_stream, buffer::gsh_buffer)::Int32
@declare gsh_stream_release(stream::gsh_stream)::Int32
@declare gsh_event_record(stream::gsh_stream, out::Ptr{gsh_event})::Int32
@declare gsh_event_get_device(event::gsh_event, out::Ptr{gsh_device})::Int32
@declare gsh_event_get_native(event::gsh_event, native::Ptr{Ptr{Cvoid}})::Int32
@declare gsh_event_synchronize(event::gsh_event)::Int32
@declare gsh_event_poll(event::gsh_event, timeout_seconds::Float64, done::Ptr{Int32})::Int32
@declare gsh_event_measure(start::gsh_event, end_::gsh_event, seconds::Ptr{Float64})::Int32
@declare gsh_event_release(event::gsh_event)::Int32
@declare gsh_surface_create(array::gsh_array, out::Ptr{gsh_surface})::Int32
@declare gsh_surface_get_array(surface::gsh_surface, out::Ptr{gsh_array})::Int32
@declare gsh_surface_get_native(surface::gsh_surface, native::Ptr{UInt64})::Int32
@declare gsh_surface_get_device(surface::gsh_surface, out::Ptr{gsh_device})::Int32
@declare gsh_surface_release(surface::gsh_surface)::Int32
@declare gsh_texture_set_border(desc::Ptr{gsh_texture_desc}, dtype::Int32, channels::Int32, values::Ptr{gsh_number}, count::Int64)::Int32
@declare gsh_texture_create(array::gsh_array, desc::Ptr{gsh_texture_desc}, out::Ptr{gsh_texture})::Int32
@declare gsh_texture_wrap(view::Ptr{gsh_view}, channels::Int32, desc::Ptr{gsh_texture_desc}, out::Ptr{gsh_texture})::Int32
@declare gsh_view_allocate_pitched(stream::gsh_stream, dtype::Int32, ndim::Int32, shape::Ptr{Int64}, desc::Ptr{gsh_buffer_desc}, out::Ptr{gsh_view})::Int32
@declare gsh_texture_upload(stream::gsh_stream, source::Ptr{gsh_view}, array_desc::Ptr{gsh_array_desc}, desc::Ptr{gsh_texture_desc}, out::Ptr{gsh_texture})::Int32
@declare gsh_texture_get_array(texture::gsh_texture, out::Ptr{gsh_array})::Int32
@declare gsh_texture_get_info(texture::gsh_texture, info::Ptr{gsh_texture_info})::Int32
@declare gsh_texture_get_native(texture::gsh_texture, native::Ptr{UInt64})::Int32
@declare gsh_texture_sample(stream::gsh_stream, texture::gsh_texture, points::Ptr{gsh_view}, out::Ptr{gsh_view})::Int32
@declare gsh_texture_resample(stream::gsh_stream, texture::gsh_texture, matrix::Ptr{Float64}, offset::Ptr{Float64}, out::Ptr{gsh_view})::Int32
@declare gsh_texture_transform(stream::gsh_stream, texture::gsh_texture, matrix::Ptr{gsh_view}, offset::Ptr{gsh_view}, axes::Int32, out::Ptr{gsh_view})::Int32
@declare gsh_texture_release(texture::gsh_texture)::Int32
@declare gsh_device_get_memory_stats(device::gsh_device, stats::Ptr{gsh_memory_stats})::Int32
@declare gsh_device_trim(device::gsh_device)::Int32
@declare gsh_device_set_memory_limit(device::gsh_device, nbytes::Int64)::Int32
@declare gsh_device_report_memory(device::gsh_device, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_snapshot_create(device::gsh_device, count::Ptr{Int64}, out::Ptr{gsh_snapshot})::Int32
@declare gsh_snapshot_get_info(snapshot::gsh_snapshot, index::Int64, info::Ptr{gsh_allocation_info})::Int32
@declare gsh_snapshot_get_label(snapshot::gsh_snapshot, index::Int64, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_snapshot_get_site(snapshot::gsh_snapshot, index::Int64, text::Ptr{UInt8}, capacity::Int64, length::Ptr{Int64})::Int32
@declare gsh_snapshot_release(snapshot::gsh_snapshot)::Int32
