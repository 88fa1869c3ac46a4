#include "analysis/significance.h"

/* Times vary by factors. A batch may have no pause at all, though, so far below the whole the scale is cut off. */
static double log_ratio(double part, double whole) { return isnan(part) ? NAN : log(fmax(part / whole, 0.05)); }

esc_estimate esc_estimate_from_batches(double value, const double *batches, size_t count) {
    if (count < 2 || !(value > 0)) return (esc_estimate){value, count >= 2 && value == 0 ? 0 : NAN, 1};
    double n = (double)count, squares = 0;
    for (size_t i = 0; i < count; i++) squares += pow(log_ratio(batches[i], value), 2);
    return (esc_estimate){value, squares / (n - 1) / n, n - 1};
}

/* The zero-crossing estimator, also called the cosine formula for a clipped series.
 *
 * Each sample is reduced to its side of the median, so that a few very long pauses cannot decide the result, as they
 * would decide Pearson's coefficient. A Gaussian series that changes sides in a share s of its steps has the
 * correlation cos(pi s). Independent samples change sides in half their steps, but less often when many tie with the
 * median, as in a log with a coarse clock. So s is scaled by what chance would give for sides of the sizes found.
 *
 *     1 2 3 7 8 9      1 crossing where chance gives 3      s = 1/6      +0.87
 *     1 7 2 8 3 9      5 crossings                          s = 5/6      -0.87
 */
double esc_lag_one_correlation(const int64_t *samples, size_t count, int64_t median) {
    size_t above = 0, crossings = 0;
    for (size_t i = 1; i < count; i++) {
        bool was_above = samples[i - 1] > median, is_above = samples[i] > median;
        above += is_above;
        crossings += is_above != was_above;
    }
    if (!above) return 0;

    double share_below = 1 - (double)above / (double)count;
    double crossings_by_chance = 2 * (double)above * share_below;
    double crossing_share = fmin(1, (double)crossings / crossings_by_chance / 2);
    return cos(M_PI * crossing_share);
}

/* Exact for a first-order autoregression, in which samples k apart have the correlation r^k. */
double esc_batches_shortfall(double correlation, double samples_per_batch) {
    double r = fmin(fmax(correlation, 0), 0.999);
    return 1 / (1 - 2 * r * (1 - pow(r, samples_per_batch)) / (samples_per_batch * (1 - r * r)));
}

/* A rule of thumb: chance alone scatters batches by up to 15%, and half of any further scatter never averages out. */
double esc_drift_variance(double batch_variance) { return fmax(0, batch_variance - 0.15 * 0.15) / 4; }

int esc_by_leading_double(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

esc_estimate esc_estimate_from_runs(esc_estimate *runs, size_t count) {
    if (count == 1) return runs[0];
    double n = (double)count, within = 0, between = 0, degrees = 0;
    for (size_t i = 0; i < count; i++)
        if (isnan(runs[i].value)) return runs[i];
    qsort(runs, count, sizeof *runs, esc_by_leading_double);
    double median = (runs[(count - 1) / 2].value + runs[count / 2].value) / 2;
    for (size_t i = 0; i < count; i++) {
        within += runs[i].variance / n / n;
        between += runs[i].value == median ? 0 : pow(log_ratio(runs[i].value, median), 2) / (n - 1) / n;
        degrees += runs[i].degrees_of_freedom;
    }
    /* Two runs may agree by luck, so their difference counts only if it is more than their own batches suggest. */
    if (count < ESC_RUNS_NEEDED && !(between > within)) return (esc_estimate){median, within, degrees};
    return (esc_estimate){median, between, n - 1};
}

/* P(|T| < t) for Student's t, where t = sqrt(degrees) tan(angle): the integral of cos^(degrees - 1), by midpoints. */
static double central_probability(double angle, double degrees) {
    enum { STEPS = 200 };
    double sum = 0;
    for (int i = 0; i < STEPS; i++) sum += pow(cos(angle * (i + 0.5) / STEPS), degrees - 1);
    return sum * angle / STEPS * M_2_SQRTPI * exp(lgamma((degrees + 1) / 2) - lgamma(degrees / 2));
}

/* By bisection on the angle, which unlike t has a finite range. */
static double critical_t(double confidence, double degrees) {
    double low = 0, high = M_PI_2;
    for (int i = 0; i < 24; i++) {
        double middle = (low + high) / 2;
        *(central_probability(middle, degrees) < confidence ? &low : &high) = middle;
    }
    return sqrt(degrees) * tan(high);
}

esc_interval esc_estimate_change(esc_estimate before, esc_estimate after, double confidence) {
    double variance = before.variance + after.variance, margin = variance;
    if (variance > 0) { /* the Welch-Satterthwaite degrees of freedom */
        double degrees = pow(variance, 2) / (pow(before.variance, 2) / before.degrees_of_freedom +
                                             pow(after.variance, 2) / after.degrees_of_freedom);
        margin = critical_t(confidence, fmax(1, degrees)) * sqrt(variance);
    }
    double ratio = after.value == before.value ? 1 : after.value / before.value;
    return (esc_interval){100 * (ratio * exp(-margin) - 1), 100 * (ratio * exp(margin) - 1)};
}

double esc_chance_of_so_few(double count, double total, double share) {
    enum { MAX_TERMS = 100000 }; /* the largest come first, and later ones add nothing that a double would keep */
    double chance = 0;
    for (int term = 0; term <= count && term < MAX_TERMS; term++) {
        double k = count - term;
        chance += exp(lgamma(total + 1) - lgamma(k + 1) - lgamma(total - k + 1) + k * log(share) +
                      (total - k) * log1p(-share));
    }
    return chance;
}
