# Modules: users' own kernels and variables.

"Kernels and variables, from `compile` or `load_module`."
struct KernelModule <: Resource
    handle::Handle
    device::Device
end

new_module(f, dev::Device, arguments...) =
    KernelModule(create(gsh_module, gsh_module_release, f, dev, arguments...), dev)

as_texts(given::Union{AbstractString,Symbol}, what) = [as_text(given, what)]
as_texts(given, what) = String[as_text(text, what) for text in given]

"""
    compile(source; options=(), include_dirs=(), headers=(), instances=(), file_name, check=false, device)

Compiles CUDA C++ for the device, through the disk cache. `options` are as nvcc's, `headers` are
pairs of a name and its text, and `instances` are template kernels to compile at once. `check` does
for this module what `GPUSHIM_CHECK=1` does for all.
"""
function compile(source::AbstractString; options=(), include_dirs=(), headers=(), instances=(),
                 file_name=nothing, check::Bool=false, device=nothing)
    name, pairs = as_text(file_name, "file_name"), headers isa Pair ? [headers] : collect(headers)
    texts = [as_texts(options, "an option"), as_texts(include_dirs, "an include folder"),
             as_texts(map(first, pairs), "a header's name"), as_texts(map(last, pairs), "a header"),
             as_texts(instances, "an instance")]
    lists = [Cstring[address_of(text) for text in list] for list in texts]
    desc = gsh_compile_desc(file_name=address_of(name),
                            options=pointer(lists[1]), option_count=length(lists[1]),
                            include_dirs=pointer(lists[2]), include_dir_count=length(lists[2]),
                            header_names=pointer(lists[3]), header_texts=pointer(lists[4]),
                            header_count=length(pairs),
                            instances=pointer(lists[5]), instance_count=length(lists[5]),
                            flags=check ? GSH_COMPILE_CHECK : 0)
    return new_module(gsh_module_compile, find_device(device), as_text(source, "the source"),
                      Kept(desc, (name, texts, lists)))
end

"""
    load_module(path_or_bytes; device)

Loads a fatbin, a cubin or PTX on a GPU, or a shared object built over `kernel.cuh` on the CPU.
"""
load_module(path::AbstractString; device=nothing) =
    new_module(gsh_module_load_file, find_device(device), as_text(path, "the path"))
load_module(image::AbstractVector{UInt8}; device=nothing) =
    new_module(gsh_module_load, find_device(device), convert(Vector{UInt8}, image), length(image))

"Lists the names of a module's kernels."
function kernels(mod::KernelModule)
    count = read_out(gsh_module_info, gsh_module_get_info, mod).kernel_count
    return String[read_text(gsh_module_get_kernel_name, mod, index - 1) for index in 1:count]
end

"Gives a `__device__` or `__constant__` variable as a Buffer. C's `float m[2][3]` has size (3, 2)."
variable(mod::KernelModule, name::Union{AbstractString,Symbol}) =
    adopt(read_out(gsh_view, gsh_module_get_variable, mod, as_text(name, "the name")), mod.device)

"""
    bind_texture!(mod, name, texture_or_buffer)

Binds a `texture<>` reference for the launches that follow, and keeps the texture alive. A Buffer is
read in place, as by `tex1Dfetch`.
"""
bind_texture!(mod::KernelModule, name::Union{AbstractString,Symbol}, texture::Texture) =
    call(gsh_module_bind_texture, mod, as_text(name, "the name"), texture)
bind_texture!(mod::KernelModule, name::Union{AbstractString,Symbol}, data::Buffer) =
    call(gsh_module_bind_view, mod, as_text(name, "the name"), input(data))

"Binds a `surface<>` reference for the launches that follow, and keeps the surface alive."
bind_surface!(mod::KernelModule, name::Union{AbstractString,Symbol}, surface::Surface) =
    call(gsh_module_bind_surface, mod, as_text(name, "the name"), surface)

"Lets go of the texture or surface that is bound to a reference, if any."
unbind!(mod::KernelModule, name::Union{AbstractString,Symbol}) =
    call(gsh_module_unbind, mod, as_text(name, "the name"))

native(mod::KernelModule) = read_out(Ptr{Cvoid}, gsh_module_get_native, mod)

"Gives the compiler's warnings."
compile_log(mod::KernelModule) = read_text(gsh_module_get_log, mod)

"Names the compiler that the device would use."
compiler(dev::Device=device()) = read_text(gsh_device_get_compiler, dev)
