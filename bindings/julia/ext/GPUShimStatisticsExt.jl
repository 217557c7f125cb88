module GPUShimStatisticsExt

using GPUShim: Buffer, reduce_with
import Statistics

Statistics.mean(values::Buffer; options...) = Statistics.mean(identity, values; options...)
Statistics.mean(f, values::Buffer; dims=:, stream=nothing) =
    reduce_with(:mean, f, values, dims, stream)

for name in (:var, :std)
    @eval Statistics.$name(values::Buffer; corrected::Bool=true, dims=:, stream=nothing) =
        reduce_with($(QuoteNode(name)), identity, values, dims, stream;
                    options=",ddof=$(Int(corrected))")
end

end
