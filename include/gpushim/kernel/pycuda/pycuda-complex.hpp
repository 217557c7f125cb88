/* pycuda::complex, as kernels written for PyCUDA use it. */
#ifndef GPUSHIM_KERNEL_PYCUDA_COMPLEX_HPP
#define GPUSHIM_KERNEL_PYCUDA_COMPLEX_HPP

#include <gpushim/kernel.cuh>

extern "C++" {
namespace pycuda {

template <class Real>
struct complex {
    typedef Real value_type;
    Real _M_re, _M_im; /* programs reach for PyCUDA's names */

    __device__ constexpr complex(Real re = 0, Real im = 0) : _M_re(re), _M_im(im) {}
    template <class Other>
    __device__ constexpr complex(const complex<Other> &z)
        : _M_re(Real(z._M_re)), _M_im(Real(z._M_im)) {}

    __device__ constexpr Real real() const {
        return _M_re;
    }
    __device__ constexpr Real imag() const {
        return _M_im;
    }
    __device__ void real(Real re) {
        _M_re = re;
    }
    __device__ void imag(Real im) {
        _M_im = im;
    }

#define GSH_ASSIGN(op)                                                                             \
    __device__ complex &operator op##=(const complex &z) {                                         \
        return *this = *this op z;                                                                 \
    }                                                                                              \
    __device__ complex &operator op##=(Real x) {                                                   \
        return *this = *this op x;                                                                 \
    }
    GSH_ASSIGN(+)
    GSH_ASSIGN(-)
    GSH_ASSIGN(*)
    GSH_ASSIGN(/)
#undef GSH_ASSIGN
};

#define GSH_Z complex<Real>
#define GSH_X typename complex<Real>::value_type
#define GSH_GIVES(Result)                                                                          \
    template <class Real>                                                                          \
    __device__ inline Result

// clang-format off
GSH_GIVES(Real) real(GSH_Z z) { return z._M_re; }
GSH_GIVES(Real) imag(GSH_Z z) { return z._M_im; }
GSH_GIVES(Real) abs(GSH_Z z) { return ::hypot(z._M_re, z._M_im); }
GSH_GIVES(Real) arg(GSH_Z z) { return ::atan2(z._M_im, z._M_re); }
GSH_GIVES(Real) norm(GSH_Z z) { return z._M_re * z._M_re + z._M_im * z._M_im; }
GSH_GIVES(GSH_Z) conj(GSH_Z z) { return {z._M_re, -z._M_im}; }
GSH_GIVES(GSH_Z) polar(Real size, Real angle = 0) { return GSH_Z(size * ::cos(angle), size * ::sin(angle)); }

GSH_GIVES(GSH_Z) operator+(GSH_Z z) { return z; }
GSH_GIVES(GSH_Z) operator-(GSH_Z z) { return {-z._M_re, -z._M_im}; }
GSH_GIVES(GSH_Z) operator+(GSH_Z a, GSH_Z b) { return {a._M_re + b._M_re, a._M_im + b._M_im}; }
GSH_GIVES(GSH_Z) operator+(GSH_Z a, GSH_X b) { return {a._M_re + b, a._M_im}; }
GSH_GIVES(GSH_Z) operator+(GSH_X a, GSH_Z b) { return b + a; }
GSH_GIVES(GSH_Z) operator-(GSH_Z a, GSH_Z b) { return a + -b; }
GSH_GIVES(GSH_Z) operator-(GSH_Z a, GSH_X b) { return a + -b; }
GSH_GIVES(GSH_Z) operator-(GSH_X a, GSH_Z b) { return a + -b; }
GSH_GIVES(GSH_Z) operator*(GSH_Z a, GSH_X b) { return {a._M_re * b, a._M_im * b}; }
GSH_GIVES(GSH_Z) operator*(GSH_X a, GSH_Z b) { return b * a; }
GSH_GIVES(GSH_Z) operator*(GSH_Z a, GSH_Z b) { return a * b._M_re + GSH_Z(-a._M_im, a._M_re) * b._M_im; }
GSH_GIVES(GSH_Z) operator/(GSH_Z a, GSH_X b) { return {a._M_re / b, a._M_im / b}; }
/* Scaled, since the divisor's square may overflow. */
GSH_GIVES(GSH_Z) operator/(GSH_Z a, GSH_Z b) {
    const Real scale = ::fmax(::fabs(b._M_re), ::fabs(b._M_im));
    return a * conj(b / scale) / norm(b / scale) / scale;
}
GSH_GIVES(GSH_Z) operator/(GSH_X a, GSH_Z b) { return GSH_Z(a) / b; }
GSH_GIVES(bool) operator==(GSH_Z a, GSH_Z b) { return a._M_re == b._M_re && a._M_im == b._M_im; }
GSH_GIVES(bool) operator==(GSH_Z a, GSH_X b) { return a == GSH_Z(b); }
GSH_GIVES(bool) operator==(GSH_X a, GSH_Z b) { return b == GSH_Z(a); }
GSH_GIVES(bool) operator!=(GSH_Z a, GSH_Z b) { return !(a == b); }
GSH_GIVES(bool) operator!=(GSH_Z a, GSH_X b) { return !(a == GSH_Z(b)); }
GSH_GIVES(bool) operator!=(GSH_X a, GSH_Z b) { return !(b == GSH_Z(a)); }

GSH_GIVES(GSH_Z) exp(GSH_Z z) { return polar<Real>(::exp(z._M_re), z._M_im); }
GSH_GIVES(GSH_Z) log(GSH_Z z) { return GSH_Z(::log(abs(z)), arg(z)); }
GSH_GIVES(GSH_Z) log10(GSH_Z z) { return log(z) / Real(2.302585092994045684); }
GSH_GIVES(GSH_Z) sqrt(GSH_Z z) {
    const Real large = ::sqrt(abs(z) / 2 + ::fabs(z._M_re) / 2);
    const Real small = large == 0 ? 0 : ::fabs(z._M_im) / (2 * large);
    return GSH_Z(z._M_re < 0 ? small : large, ::copysign(z._M_re < 0 ? large : small, z._M_im));
}
GSH_GIVES(GSH_Z) pow(GSH_Z a, GSH_Z b) { return a != 0 ? exp(b * log(a)) : GSH_Z(b == 0); }
GSH_GIVES(GSH_Z) pow(GSH_X a, GSH_Z b) { return pow(GSH_Z(a), b); }
/* A small whole power by squaring, which is exact where the products are. */
GSH_GIVES(GSH_Z) pow(GSH_Z a, GSH_X b) {
    if (b != ::floor(b) || ::fabs(b) > 1024)
        return pow(a, GSH_Z(b));
    GSH_Z product(1);
    for (int bits = int(::fabs(b)); bits; bits >>= 1, a *= a)
        product = bits & 1 ? product * a : product;
    return b < 0 ? 1 / product : product;
}
GSH_GIVES(GSH_Z) sinh(GSH_Z z) { return GSH_Z(::sinh(z._M_re) * ::cos(z._M_im), ::cosh(z._M_re) * ::sin(z._M_im)); }
GSH_GIVES(GSH_Z) cosh(GSH_Z z) { return GSH_Z(::cosh(z._M_re) * ::cos(z._M_im), ::sinh(z._M_re) * ::sin(z._M_im)); }
/* By the sum of angles, whose parts stay finite where sinh and cosh do not. */
GSH_GIVES(GSH_Z) tanh(GSH_Z z) {
    const Real a = ::tanh(z._M_re), b = ::tan(z._M_im);
    return GSH_Z(a, b) / GSH_Z(1, a * b);
}
/* Swapping the parts turns each hyperbolic function into its circular one. */
GSH_GIVES(GSH_Z) gsh_swap(GSH_Z z) { return {z._M_im, z._M_re}; }
GSH_GIVES(GSH_Z) sin(GSH_Z z) { return gsh_swap(sinh(gsh_swap(z))); }
GSH_GIVES(GSH_Z) cos(GSH_Z z) { return conj(cosh(gsh_swap(z))); }
GSH_GIVES(GSH_Z) tan(GSH_Z z) { return gsh_swap(tanh(gsh_swap(z))); }
// clang-format on

#undef GSH_GIVES
#undef GSH_X
#undef GSH_Z

} // namespace pycuda
} // extern "C++"

#endif
