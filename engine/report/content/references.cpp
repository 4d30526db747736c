#include "report/content/texts.hpp"
#include "spec/built_in.hpp"

#include <array>

namespace foldspan::report {
namespace {

/// "Holm, 1979", "Agresti and Min, 2005" or "Bates et al., 2024".
std::string citation_of(std::string_view entry) {
    const std::size_t year = entry.find('(') + 1;
    const std::vector<std::string> names = mapped(to_list(entry.substr(0, year)), [](const std::string& author) {
        return to_list(author.substr(author.find_first_not_of(' ')), ' ').front();
    });
    const std::string authors = names.size() > 2 ? names.front() + " et al." : joined(names, " and ");
    return fmt::format("{}, {}", authors, entry.substr(year, 4));
}

constexpr auto references = std::to_array<std::string_view>({
    "Agresti A, Min Y (2005). Simple improved confidence intervals for comparing matched proportions. Statistics in "
    "Medicine 24, 729-740.",
    "Bates S, Hastie T, Tibshirani R (2024). Cross-validation: what does it estimate and how well does it do it? "
    "Journal of the American Statistical Association 119, 1434-1445.",
    "Benavoli A, Corani G, Demšar J, Zaffalon M (2017). Time for a change: a tutorial for comparing multiple "
    "classifiers through Bayesian analysis. Journal of Machine Learning Research 18(77), 1-36.",
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful approach to "
    "multiple testing. Journal of the Royal Statistical Society B 57, 289-300.",
    "Bouckaert RR, Frank E (2004). Evaluating the replicability of significance tests for comparing learning "
    "algorithms. Advances in Knowledge Discovery and Data Mining (PAKDD 2004), 3-12.",
    "Clopper CJ, Pearson ES (1934). The use of confidence or fiducial limits illustrated in the case of the binomial. "
    "Biometrika 26, 404-413.",
    "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more correlated receiver "
    "operating characteristic curves: a nonparametric approach. Biometrics 44, 837-845.",
    "Demšar J (2006). Statistical comparisons of classifiers over multiple data sets. Journal of Machine Learning "
    "Research 7, 1-30.",
    "Efron B, Tibshirani RJ (1993). An Introduction to the Bootstrap. Chapman and Hall.",
    "Efron B, Tibshirani R (1997). Improvements on cross-validation: the .632+ bootstrap method. Journal of the "
    "American Statistical Association 92, 548-560.",
    "Freedman D, Lane D (1983). A nonstochastic interpretation of reported significance levels. Journal of Business "
    "and Economic Statistics 1, 292-298.",
    "Friedman M (1937). The use of ranks to avoid the assumption of normality implicit in the analysis of variance. "
    "Journal of the American Statistical Association 32, 675-701.",
    "Harrell FE, Lee KL, Mark DB (1996). Multivariable prognostic models: issues in developing models, evaluating "
    "assumptions and adequacy, and measuring and reducing errors. Statistics in Medicine 15, 361-387.",
    "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6, "
    "65-70.",
    "Hsu JC (1984). Constrained simultaneous confidence intervals for multiple comparisons with the best. Annals of "
    "Statistics 12, 1136-1144.",
    "Martens H, Martens M (2000). Modified jack-knife estimation of parameter uncertainty in bilinear modelling by "
    "partial least squares regression (PLSR). Food Quality and Preference 11, 5-16.",
    "McNemar Q (1947). Note on the sampling error of the difference between correlated proportions or percentages. "
    "Psychometrika 12, 153-157.",
    "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52, 239-281.",
    "Ojala M, Garriga GC (2010). Permutation tests for studying classifier performance. Journal of Machine Learning "
    "Research 11, 1833-1863.",
    "Tsamardinos I, Greasidou E, Borboudakis G (2018). Bootstrapping the out-of-sample predictions for efficient and "
    "accurate cross-validation. Machine Learning 107, 1895-1922.",
    "Westfall PH, Young SS (1993). Resampling-Based Multiple Testing. Wiley.",
    "Wilcoxon F (1945). Individual comparisons by ranking methods. Biometrics Bulletin 1, 80-83.",
    "Wilson EB (1927). Probable inference, the law of succession, and statistical inference. Journal of the American "
    "Statistical Association 22, 209-212.",
});

}  // namespace

std::vector<std::string> references_in(std::string_view text) {
    std::vector<std::string> entries;
    for (const models::Descriptor& part : spec::built_ins()) {
        if (!part.citation.empty() && text.find(part.citation) != std::string_view::npos) {
            add_once(entries, part.reference);
        }
    }
    for (const std::string_view entry : references) {
        if (text.find(citation_of(entry)) != std::string_view::npos) {
            entries.emplace_back(entry);
        }
    }
    std::ranges::stable_sort(entries, {}, [](std::string_view entry) { return entry.substr(0, entry.find(' ')); });
    return entries;
}

}  // namespace foldspan::report
