#include "report/content/methods_text.hpp"

#include <array>

namespace foldspan::report {
namespace {

struct Reference {
    std::string_view citation;
    std::string_view entry;
};

constexpr auto references = std::to_array<Reference>({
    {"Agresti and Min, 2005",
     "Agresti A, Min Y (2005). Simple improved confidence intervals for comparing matched proportions. Statistics in "
     "Medicine 24, 729-740."},
    {"Barber et al., 2021",
     "Barber RF, Candès EJ, Ramdas A, Tibshirani RJ (2021). Predictive inference with the jackknife+. Annals of "
     "Statistics 49, 486-507."},
    {"Barker and Rayens, 2003",
     "Barker M, Rayens W (2003). Partial least squares for discrimination. Journal of Chemometrics 17, 166-173."},
    {"Barnes et al., 1989",
     "Barnes RJ, Dhanoa MS, Lister SJ (1989). Standard normal variate transformation and de-trending of near-infrared "
     "diffuse reflectance spectra. Applied Spectroscopy 43, 772-777."},
    {"Bates et al., 2024",
     "Bates S, Hastie T, Tibshirani R (2024). Cross-validation: what does it estimate and how well does it do it? "
     "Journal of the American Statistical Association 119, 1434-1445."},
    {"Benavoli et al., 2017",
     "Benavoli A, Corani G, Demšar J, Zaffalon M (2017). Time for a change: a tutorial for comparing multiple "
     "classifiers through Bayesian analysis. Journal of Machine Learning Research 18(77), 1-36."},
    {"Bouckaert and Frank, 2004",
     "Bouckaert RR, Frank E (2004). Evaluating the replicability of significance tests for comparing learning "
     "algorithms. Advances in Knowledge Discovery and Data Mining (PAKDD 2004), 3-12."},
    {"Breiman, 2001", "Breiman L (2001). Random forests. Machine Learning 45, 5-32."},
    {"Clopper and Pearson, 1934",
     "Clopper CJ, Pearson ES (1934). The use of confidence or fiducial limits illustrated in the case of the binomial. "
     "Biometrika 26, 404-413."},
    {"DeLong et al., 1988",
     "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more correlated receiver "
     "operating characteristic curves: a nonparametric approach. Biometrics 44, 837-845."},
    {"Demšar, 2006",
     "Demšar J (2006). Statistical comparisons of classifiers over multiple data sets. Journal of Machine Learning "
     "Research 7, 1-30."},
    {"Efron and Tibshirani, 1993",
     "Efron B, Tibshirani RJ (1993). An Introduction to the Bootstrap. Chapman and Hall."},
    {"Efron and Tibshirani, 1997",
     "Efron B, Tibshirani R (1997). Improvements on cross-validation: the .632+ bootstrap method. Journal of the "
     "American Statistical Association 92, 548-560."},
    {"Friedman, 2001",
     "Friedman JH (2001). Greedy function approximation: a gradient boosting machine. Annals of Statistics 29, "
     "1189-1232."},
    {"Friedman, 1937",
     "Friedman M (1937). The use of ranks to avoid the assumption of normality implicit in the analysis of variance. "
     "Journal of the American Statistical Association 32, 675-701."},
    {"Geladi et al., 1985",
     "Geladi P, MacDougall D, Martens H (1985). Linearization and scatter-correction for near-infrared reflectance "
     "spectra of meat. Applied Spectroscopy 39, 491-500."},
    {"Hoerl and Kennard, 1970",
     "Hoerl AE, Kennard RW (1970). Ridge regression: biased estimation for nonorthogonal problems. Technometrics 12, "
     "55-67."},
    {"Holm, 1979",
     "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6, "
     "65-70."},
    {"Lei et al., 2018",
     "Lei J, G'Sell M, Rinaldo A, Tibshirani RJ, Wasserman L (2018). Distribution-free predictive inference for "
     "regression. Journal of the American Statistical Association 113, 1094-1111."},
    {"McNemar, 1947",
     "McNemar Q (1947). Note on the sampling error of the difference between correlated proportions or percentages. "
     "Psychometrika 12, 153-157."},
    {"Nadeau and Bengio, 2003",
     "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52, 239-281."},
    {"Ojala and Garriga, 2010",
     "Ojala M, Garriga GC (2010). Permutation tests for studying classifier performance. Journal of Machine Learning "
     "Research 11, 1833-1863."},
    {"Romano et al., 2019",
     "Romano Y, Patterson E, Candès EJ (2019). Conformalized quantile regression. Advances in Neural Information "
     "Processing Systems 32."},
    {"Savitzky and Golay, 1964",
     "Savitzky A, Golay MJE (1964). Smoothing and differentiation of data by simplified least squares procedures. "
     "Analytical Chemistry 36, 1627-1639."},
    {"Tsamardinos et al., 2018",
     "Tsamardinos I, Greasidou E, Borboudakis G (2018). Bootstrapping the out-of-sample predictions for efficient and "
     "accurate cross-validation. Machine Learning 107, 1895-1922."},
    {"Wilcoxon, 1945", "Wilcoxon F (1945). Individual comparisons by ranking methods. Biometrics Bulletin 1, 80-83."},
    {"Wilson, 1927",
     "Wilson EB (1927). Probable inference, the law of succession, and statistical inference. Journal of the American "
     "Statistical Association 22, 209-212."},
    {"Wold et al., 2001",
     "Wold S, Sjöström M, Eriksson L (2001). PLS-regression: a basic tool of chemometrics. Chemometrics and "
     "Intelligent Laboratory Systems 58, 109-130."},
});

}  // namespace

std::vector<std::string> references_in(std::string_view text) {
    std::vector<std::string> entries;
    for (const auto& [citation, entry] : references) {
        if (text.find(citation) != std::string_view::npos) {
            entries.emplace_back(entry);
        }
    }
    return entries;
}

}  // namespace foldspan::report
