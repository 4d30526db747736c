#pragma once

// A NaN or an argument outside its range gives NaN.

namespace foldspan::inference {

double normal_cdf(double z);
double normal_quantile(double p);

double student_cdf(double t, double freedom);
double student_quantile(double p, double freedom);

double beta_cdf(double x, double a, double b);
double beta_quantile(double p, double a, double b);

/// The chance of `x` or more.
double chi_square_tail(double x, double freedom);

/// The p at which a quantile bounds a two-sided interval of this level: 0.975 for 0.95.
constexpr double upper_end(double level) { return 0.5 + level / 2; }

}  // namespace foldspan::inference
