"""The methods paragraph for each kind of analysis, and the works that it cites."""

from bayesbox import likelihoods as L
from bayesbox.analyses.ab import ABTest
from bayesbox.analyses.contingency import ContingencyTest
from bayesbox.analyses.effect import EffectTest
from bayesbox.analyses.linear.factorial import Anova
from bayesbox.analyses.linear.predictors import Regression
from bayesbox.analyses.linear.summaries import LinearTest
from bayesbox.analyses.meta_result import MetaAnalysis
from bayesbox.analyses.multinomial import MultinomialTest
from bayesbox.analyses.result import BayesTest
from bayesbox.display.result import Result
from bayesbox.inference.comparison import Comparison
from bayesbox.inference.posterior import Posterior
from bayesbox.likelihoods.two_groups import RateRatio
from bayesbox.reporting.sections import basis_of
from bayesbox.studies.course.trajectory import Trajectory
from bayesbox.studies.design.outcomes import Power, Stopping
from bayesbox.studies.discoveries import Discoveries
from bayesbox.studies.priors import Sensitivity

_REFERENCES = {
    "Gronau, Heck et al., 2021": "Gronau, Q. F., Heck, D. W., Berkhout, S. W., Haaf, J. M., &"
    " Wagenmakers, E.-J. (2021). A primer on Bayesian model-averaged meta-analysis. Advances in"
    " Methods and Practices in Psychological Science, 4(3), 1–19.",
    "Gronau, Ly & Wagenmakers, 2020": "Gronau, Q. F., Ly, A., & Wagenmakers, E.-J. (2020). Informed"
    " Bayesian t-tests. The American Statistician. doi:10.1080/00031305.2018.1562983",
    "Gronau, Raj & Wagenmakers, 2021": "Gronau, Q. F., Raj, A., & Wagenmakers, E.-J. (2021)."
    " Informed Bayesian inference for the A/B test. Journal of Statistical Software, 100, 1–39.",
    "Gunel & Dickey, 1974": "Gunel, E., & Dickey, J. (1974). Bayes factors for independence in"
    " contingency tables. Biometrika, 61, 545–557.",
    "Jeffreys, 1961": "Jeffreys, H. (1961). Theory of probability (3rd ed.). Oxford University"
    " Press.",
    "Kass & Vaidyanathan, 1992": "Kass, R. E., & Vaidyanathan, S. K. (1992). Approximate Bayes"
    " factors and orthogonal parameters, with application to testing equality of two binomial"
    " proportions. Journal of the Royal Statistical Society, Series B, 54, 129–144.",
    "Liang et al., 2008": "Liang, F., Paulo, R., Molina, G., Clyde, M. A., & Berger, J. O. (2008)."
    " Mixtures of g priors for Bayesian variable selection. Journal of the American Statistical"
    " Association, 103, 410–423.",
    "Ly et al., 2016": "Ly, A., Verhagen, J., & Wagenmakers, E.-J. (2016). Harold Jeffreys's"
    " default Bayes factor hypothesis tests: Explanation, extension, and application in"
    " psychology. Journal of Mathematical Psychology, 72, 19–32.",
    "Morey & Rouder, 2011": "Morey, R. D., & Rouder, J. N. (2011). Bayes factor approaches for"
    " testing interval null hypotheses. Psychological Methods, 16, 406–419.",
    "Rouder & Morey, 2012": "Rouder, J. N., & Morey, R. D. (2012). Default Bayes factors for model"
    " selection in regression. Multivariate Behavioral Research, 47, 877–903.",
    "Rouder et al., 2012": "Rouder, J. N., Morey, R. D., Speckman, P. L., & Province, J. M. (2012)."
    " Default Bayes factors for ANOVA designs. Journal of Mathematical Psychology, 56, 356–374.",
    "Rouder et al., 2009": "Rouder, J. N., Speckman, P. L., Sun, D., Morey, R. D., & Iverson, G."
    " (2009). Bayesian t tests for accepting and rejecting the null hypothesis. Psychonomic"
    " Bulletin & Review, 16, 225–237.",
    "Schönbrodt & Wagenmakers, 2018": "Schönbrodt, F. D., & Wagenmakers, E.-J. (2018). Bayes factor"
    " design analysis: Planning for compelling evidence. Psychonomic Bulletin & Review, 25,"
    " 128–142.",
    "van den Bergh et al., 2023": "van den Bergh, D., Wagenmakers, E.-J., & Aust, F. (2023)."
    " Bayesian repeated-measures analysis of variance: An updated methodology implemented in JASP."
    " Advances in Methods and Practices in Psychological Science.",
}

_BY_LIKELIHOOD = {
    L.TStatistic: "The observations are taken to be independent and normal with one standard"
    " deviation σ, which has the prior 1/σ; pairs enter as their differences. The effect δ is in"
    " units of σ, and its likelihood is the noncentral t density (Rouder et al., 2009; Gronau, Ly"
    " & Wagenmakers, 2020).",
    L.Correlation: "The pairs are taken to be independent and bivariate normal, with flat priors on"
    " the means and 1/σ on each standard deviation. The likelihood of the correlation ρ is exact"
    " (Ly et al., 2016).",
    L.Binomial: "The trials are taken to be independent, with one chance of success θ.",
    RateRatio: "The counts are taken to be Poisson. Given their total, the second is binomial with"
    " log odds ψ plus the log ratio of the exposures, so the common rate needs no prior.",
}
_BY_RESULT = {
    ABTest: "The successes are taken to be binomial, with log odds β − ψ/2 in A and β + ψ/2 in B."
    " β has the same prior under both hypotheses, and is integrated out (Kass & Vaidyanathan, 1992;"
    " Gronau, Raj & Wagenmakers, 2021).",
    ContingencyTest: "Under association the cell probabilities have a symmetric Dirichlet prior,"
    " and the likelihood follows the stated sampling plan (Gunel & Dickey, 1974).",
    MultinomialTest: "The counts are taken to be multinomial. Under H1 their probabilities have a"
    " Dirichlet prior.",
    MetaAnalysis: "Each estimate is taken to be normal about μ, with its squared standard error"
    " plus τ² as variance. The evidence for an effect is averaged over the fixed (τ = 0) and random"
    " models, and that for heterogeneity over H0 and H1 (Gronau, Heck et al., 2021).",
    Regression: "The errors are taken to be independent and normal, with flat priors on the"
    " intercept and on log σ. The slopes have the Zellner–Siow prior (Liang et al., 2008; Rouder &"
    " Morey, 2012).",
    Anova: "The errors are taken to be independent and normal, with flat priors on the grand mean"
    " and on log σ. Each term's standardised effects have a multivariate Cauchy prior (Rouder et"
    " al., 2012).",
    Power: "The test's own prior defines the Bayes factor, and the stated true effect generates the"
    " data (Schönbrodt & Wagenmakers, 2018). Each probability is that of the test statistic lying"
    " beyond its critical values; no studies are simulated.",
    Stopping: "The study stops at the first look where the Bayes factor reaches a threshold, and"
    " the stated true effect generates the data (Schönbrodt & Wagenmakers, 2018). The statistic's"
    " distribution is carried from look to look; no studies are simulated.",
    Sensitivity: "The Bayes factor is worked out again under each prior, with the data, the"
    " direction and the null kept as they were.",
    Trajectory: "The Bayes factor is worked out at each look, from all the data up to that look.",
    Discoveries: "Each H0 is taken to be true with one unknown probability, which has a uniform"
    " prior and is learnt from the batch. Tests are selected in order of their Bayes factors, for"
    " as long as the number of true nulls expected among them stays within the stated rate.",
    Posterior: "The posterior is the prior times the likelihood, divided by the sum or integral of"
    " that product, which is the marginal likelihood (Jeffreys, 1961). Intervals have equal tails.",
}

_BAYES_FACTOR = (
    "A Bayes factor is the ratio of two marginal likelihoods, each the likelihood averaged over a"
    " model's parameter prior. It turns prior odds into posterior odds (Jeffreys, 1961)."
)
_NUMERICS = (
    "Integrals are taken in closed form or by deterministic numerical integration, with an error"
    " estimate; the same input gives the same digits."
)


def methods_of(result: Result) -> str:
    sentences = _model(result)
    if isinstance(result, Discoveries):
        source = "the posterior" if result.trust_prior else "chance alone, were every H0 true"
        sentences += [f"That expectation comes from {source}."]
    if basis := basis_of(result):
        sentences, result = sentences + _model(basis), basis
    if isinstance(result, EffectTest | MetaAnalysis) and result.hypotheses.null_interval:
        sentences += [
            "H0 is the prior restricted to the null interval, and H1 the prior restricted to the"
            " stated range outside it (Morey & Rouder, 2011)."
        ]
    if isinstance(result, Anova) and result.options["subject"]:
        sentences += [
            "Every model has an intercept for each subject, and random slopes for the"
            " within-subject terms that can be told from noise (van den Bergh et al., 2023)."
        ]
    if not isinstance(result, Posterior):
        sentences += [_BAYES_FACTOR]
    if isinstance(result, Regression | Anova):
        sentences += [
            "A term's inclusion Bayes factor weighs all the models with it against all those"
            " without it. An interaction enters a model only with its lower terms."
        ]
    if isinstance(result, BayesTest | MetaAnalysis):
        sentences += [
            "The words for the strength of evidence change at 3, 10, 30 and 100, and are a reading"
            " aid, not a decision rule. Credible intervals have equal tails."
        ]
    if isinstance(result, Comparison | Posterior) and result.shape and not basis:
        sentences += [
            "Each problem of the batch is analysed alone, with no allowance for the rest."
        ]
    return " ".join([*sentences, _NUMERICS])


def _model(result: Result) -> list[str]:
    if isinstance(result, LinearTest):
        return [_BY_RESULT[Regression if result.summary.is_regression else Anova]]
    texts = [text for kind, text in _BY_RESULT.items() if isinstance(result, kind)]
    if isinstance(result, EffectTest):
        data = result.observed.likelihood
        texts += [text for kind, text in _BY_LIKELIHOOD.items() if isinstance(data, kind)]
    return texts


def references_in(text: str) -> list[str]:
    return [reference for citation, reference in _REFERENCES.items() if citation in text]
