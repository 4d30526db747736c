// The C library picks its own code for these functions by the CPU that it finds, so their last bits differ between
// nodes. The linker sends every call, those of Boost.Math too, to SLEEF's forms that give the same bits everywhere.
// engine/CMakeLists.txt lists the same names.

#include <sleef.h>

#define FOLDSPAN_PORTABLE(name, form)                      \
    double portable_##name(double x) asm("__wrap_" #name); \
    double portable_##name(double x) { return Sleef_cinz_##name##d1_##form##purec(x); }

namespace foldspan::inline base {

FOLDSPAN_PORTABLE(acos, u10)
FOLDSPAN_PORTABLE(asin, u10)
FOLDSPAN_PORTABLE(cbrt, u10)
FOLDSPAN_PORTABLE(cos, u10)
FOLDSPAN_PORTABLE(erfc, u15)
FOLDSPAN_PORTABLE(exp, u10)
FOLDSPAN_PORTABLE(expm1, u10)
FOLDSPAN_PORTABLE(log, u10)
FOLDSPAN_PORTABLE(log10, u10)
FOLDSPAN_PORTABLE(log1p, u10)
FOLDSPAN_PORTABLE(sin, u10)
FOLDSPAN_PORTABLE(tgamma, u10)

double portable_pow(double x, double y) asm("__wrap_pow");
double portable_pow(double x, double y) { return Sleef_cinz_powd1_u10purec(x, y); }

void portable_sincos(double x, double* sine, double* cosine) asm("__wrap_sincos");
void portable_sincos(double x, double* sine, double* cosine) {
    *sine = portable_sin(x);
    *cosine = portable_cos(x);
}

}  // namespace foldspan::inline base
