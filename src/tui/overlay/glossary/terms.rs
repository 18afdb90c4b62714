//! The terms of art, in words for a reader who knows epidemiology and has not read the papers.

pub(super) struct Term {
    pub name: &'static str,
    /// How else the screen writes it, separated by `|`. Plurals in s need no entry.
    also: &'static str,
    pub meaning: &'static str,
}

impl Term {
    /// In lower case.
    pub(super) fn spellings(&self) -> impl Iterator<Item = String> {
        let others = self.also.split('|').filter(|spelling| !spelling.is_empty());
        [self.name].into_iter().chain(others).map(str::to_lowercase)
    }
}

const fn term(name: &'static str, also: &'static str, meaning: &'static str) -> Term {
    Term { name, also, meaning }
}

#[rustfmt::skip]
pub(super) static TERMS: &[Term] = &[
    // Why values go missing
    term("MCAR", "missing completely at random|pure chance", "Missing completely at random: whether a value is missing is unrelated to any variable, seen or unseen. The complete cases are then a fair, if smaller, sample."),
    term("MAR", "missing at random", "Missing at random: whether a value is missing may depend on what is recorded for that person, but given that, not on anything unrecorded. The data alone cannot confirm it."),
    term("MNAR", "missing not at random|not at random", "Missing not at random: even given what is recorded, being missing depends on values that may be unseen. Some such graphs still identify the answer, and others do not."),
    term("mechanism", "missingness", "The process that decides which values go missing. The edges at the indicators are your assumptions about it."),
    term("pattern", "", "The set of variables that a row is missing. Complete rows are one pattern."),
    term("dropout", "monotone", "People leave and never return, so whoever misses one visit misses all later ones. Such a pattern of missing values is called monotone."),
    term("hazard", "at risk", "Under dropout, the chance of leaving at a visit among those who were still present, and so at risk, at the one before. In a Cox model, the rate of events among those still free of one."),
    term("self-censoring", "censors itself|hides itself", "A value affects its own chance of being missing, as when high earners skip the income question. The data cannot tell how strongly, so it calls for a sensitivity analysis, a shadow variable or an instrument."),
    term("shadow variable", "shadow", "A variable that tells of a self-censoring one, but has no effect of its own on whether that is missing, as rent may for income. How it differs among those who stay silent shows how strong the self-censoring is."),
    term("instrument", "", "A variable that affects whether another is missing, but is unrelated to its value, as a random incentive is. If the answers change when more people respond, the silent were different."),
    term("added assumption", "", "Something that the answer needs beyond the graph as you drew it, and that the data cannot confirm. It is stated beside the answer."),
    term("truncated", "", "The file leaves out the people who had nothing recorded, so their number is unknown."),

    // The graph
    term("indicator", "R_", "The node R_x, which is 1 where x was recorded and 0 where it is missing. Arrows into it say what being missing depends on."),
    term("arrow", "absent edge", "a -> b allows a to affect b directly. Drawing one claims nothing about its strength: the assumptions are the edges that you leave out."),
    term("bidirected edge", "bidirected|<->|hidden cause|hidden common cause", "a <-> b allows an unmeasured common cause of a and b, without naming it."),
    term("latent", "", "A variable that was measured for nobody. As a common cause of two nodes, it acts as a bidirected edge between them."),
    term("reading", "two readings", "What an arrow from a partly missing x into another variable's indicator means: that x acts only where it was recorded, or through its true value everywhere. The two can give different answers, and w switches between them."),
    term("recorded reading", "as recorded|recorded values|w: recorded", "x -> R_y says that x affects whether y is missing only in rows where x was recorded, as when a doctor acts on the chart. This is MAR in Rubin's sense."),
    term("true values", "true-values|true value", "The reading in which x -> R_y says that x affects whether y is missing even where x itself went unrecorded. If x has gaps, that is MNAR."),
    term("colluder", "", "x -> R_y <- R_x: both x and whether x was recorded affect whether y is. The effect of x cannot be seen where x is missing, so the full law is lost, though your question may survive."),
    term("colluding path", "", "A path from a variable to its own indicator on which two arrowheads meet at every node in between. Under true values, the full law is identified exactly when there is none."),
    term("criss-cross", "", "Two linked variables each affect whether the other is recorded, and an arrow joins their indicators too. The target law is then not identified."),
    term("preset", "", "A standard graph drawn for you: mcar, mar, dropout, block-parallel or icin. It is an assumption like any other graph."),
    term("block-parallel", "", "A preset in which each variable's being missing may depend on the true values of all the others, but not on its own value or on whether they are missing. It is MNAR, yet identified."),
    term("icin", "no self-censoring", "Itemwise conditionally independent nonresponse: being missing may depend on everything except the value itself, other indicators included. Under true values, every graph with no colluding path is a special case of it."),
    term("pinned", "pin", "A graph kept under a name, so that you can return to it or compare it with others."),

    // Verdicts
    term("estimand", "", "The quantity that your question asks for, such as a mean or a coefficient, as it would be with nothing missing."),
    term("target law", "", "The joint distribution of the variables, had nothing been missing. If it is identified, so is every question about them."),
    term("full law", "", "The target law together with the chance of each pattern of missing values. It is more than most questions need."),
    term("identified", "identification|identify|identifies", "If the graph is right, unlimited data with these gaps would pin the quantity down. It does not say that the graph is right, or that this sample is large enough."),
    term("not identified", "", "Different true answers would produce exactly the same recorded data, so no sample size can choose between them. Only a further assumption can."),
    term("undetermined", "", "lacuna has found neither a way to recover the quantity nor a proof that there is none. It gives no adjusted estimate."),
    term("withheld", "", "The graph allows an estimate, but these data cannot support it or it failed a check, so no number is given. The reason is given in its place."),
    term("contradicted", "contradict|contradicts|contradiction", "A test found an association that the graph rules out. Some path is missing or a model's form is wrong, though the edge marked ? need not be the one to blame."),
    term("justified", "justifies", "The method is valid for this question if the graph, and the models that the method needs, are right."),
    term("can be biased", "biased", "The graph does not justify this method, so it may be off however large the sample. It is shown for comparison only."),
    term("headline", "", "The estimate to quote: the doubly robust one, or failing that the most trusted method that the graph justifies."),
    term("route", "", "The way from the graph to a number: by odds ratios, imputation, dropout hazards, a propensity plan, peeling or complete cases."),
    term("repair", "", "Edges whose removal would make the answer identified. Each removal is an added assumption, which you must be able to defend."),

    // Methods
    term("complete case", "complete-case|complete row", "A row with all of the variables that are needed. Analysing only those is simple, but can be biased when they differ from the rest."),
    term("IPW", "inverse probability weighting|weighting", "Inverse probability weighting: each complete row counts for one over its fitted chance of being complete, and so stands in for similar incomplete rows. It needs the response model to be right."),
    term("regression", "", "As a method, it predicts the missing values from an outcome model and averages, so that model must be right. As a question, it relates an outcome to predictors."),
    term("AIPW", "", "Augmented IPW: the outcome model's predictions, corrected by their weighted errors in the complete rows. Where a graph is answered by weighting alone, or each pattern of gaps has its own chance, it is weighting that also balances what predicts the outcome, and still needs its response models to be right."),
    term("doubly robust", "dr|double robustness", "Uses both a response model and an outcome model, and is right in large samples if either is. Under MNAR the dependence on unseen values must be right too, and nothing guards against a wrong graph."),
    term("multiply robust", "mr", "Weights the complete rows so that they match everybody in what several candidate models predict. It is right in large samples if any one candidate is."),
    term("response model", "propensity|propensities|response curve", "A model of the chance that a value is recorded, its propensity, given what the graph says that this depends on. The weights come from it."),
    term("outcome model", "", "A model that predicts what an incomplete row is missing from what it has."),
    term("basis", "", "The shapes that a model may take: linear, spline or saturated. With auto, lacuna chooses by how many rows there are."),
    term("spline", "", "A smooth curve that lets a number's effect bend, where a linear model would force a straight line."),
    term("saturated", "", "A model with its own parameter for every combination of categories, which so assumes nothing about shape."),
    term("imputation", "mi|imputed|impute|imputing", "Filling each gap with a plausible random draw. Multiple imputation does so many times and pools the results, so that the interval reflects that the values are guesses."),
    term("single imputation", "", "Filling each gap once and analysing the result as if it had been measured. Its intervals are usually too narrow."),
    term("Rubin's rules", "pooled|pooling", "The estimates from the imputed copies are averaged, and the variance between the copies is added to that within them."),
    term("matching", "pmm|donor", "Imputing the recorded value of a donor: another person whose predicted value is close."),
    term("EM", "maximum likelihood", "Expectation-maximisation finds the parameters under which the recorded data are most probable, averaging over the missing values. It needs a model for all of the variables to be right."),
    term("Bayes", "bayesian|posterior|prior", "Combines a model for all of the variables with weak priors, drawing missing values and parameters in turn. Its interval holds 95% of the posterior probability, given that model."),
    term("bootstrap", "", "Repeats the whole analysis on samples drawn from your rows with replacement. The spread of the results is a check on the intervals."),

    // Reading the numbers
    term("95% CI", "interval|confidence interval", "A range made so that, if the graph and the models are right, it holds the true value in 95% of samples. It allows for chance, and not for wrong assumptions."),
    term("standard error", "SE", "How much an estimate would vary from sample to sample, as a standard deviation."),
    term("odds ratio", "log odds", "The odds of an event in one group, or after one step up in a number, over those in the other; 1 means no association. Among the odds of being missing, above 1 means more often missing."),
    term("coefficient", "slope|linear regression", "How much the mean outcome differs for one unit of a predictor, or against its reference level, with the other predictors held fixed. It is an association, and need not be a causal effect."),
    term("logistic", "", "A regression for an outcome with two levels. Its coefficients are log odds ratios."),
    term("intercept", "", "A regression's prediction when every number is 0 and every category is at its reference level."),
    term("reference level", "", "The category that the others are compared with."),
    term("interaction", "", "A term that lets one predictor's association with the outcome differ by the value of another."),
    term("aliased", "", "A predictor that is an exact combination of others, so that it can have no coefficient of its own."),
    term("separation", "separated|penalised|Firth", "Some predictor tells perfectly who has the event, so that the ordinary logistic estimate is infinite. A penalty, such as Firth's, keeps it finite."),

    term("risk ratio", "relative risk", "The chance of the event in one group, or after one step up in a number, over that in the other. Unlike an odds ratio, it can be read as so many times as likely."),
    term("rate ratio", "Poisson|person-time|offset", "Events for each unit of time at risk in one group, over those in the other. It comes from a Poisson regression, with the logarithm of each person's time as an offset."),
    term("quantile", "median|quartile", "The value below which a given share of people lie. The median has half below it, and the quartiles a quarter and three quarters."),

    // Time to an event
    term("survival", "survival curve|Kaplan-Meier", "The share of people who have not yet had the event by a given time. The curve counts each person for as long as they were followed."),
    term("censored", "follow-up", "Follow-up ended before the event, so its time is only known to be later. That is no missing value: it needs no indicator, and is taken to be unrelated to the risk."),
    term("Cox model", "Cox|hazard ratio|proportional hazards", "A regression for the time to an event. A hazard ratio compares how fast events come among those still free of one, and is taken to be the same at all times."),

    // Causal effects
    term("causal effect", "effect of|causal|average causal effect", "The mean outcome if everyone had one treatment, against that if everyone had the other. It needs assumptions about confounding, on top of those about what is missing."),
    term("confounder", "confounding|confounded|confounds|confound|adjusted for|adjustment set", "A variable to adjust for, so that the treated and the untreated are alike in all else that bears on the outcome. A drawn graph gives a set, or you can name one."),
    term("back-door path", "back door|back-door", "A path from the treatment to the outcome that starts against an arrow, as through a common cause. While one is open, it mixes other associations into the effect. Adjusting for a variable on it closes it, unless two arrowheads meet there."),
    term("mediator", "", "A variable through which the treatment acts. To adjust for it, or for a consequence of it, would take away a part of the effect. It may still help to explain who is missing."),
    term("front door", "", "A way to an effect through its mediators when a common cause is unmeasured. lacuna says when such an argument exists, and does not estimate by it."),
    term("randomised", "", "Chance alone decided the treatment, so it has no confounders. Missing outcomes can still bias the comparison."),
    term("marginal structural model", "", "A model of the mean outcome under each history of treatment. It is fitted with weights, since a confounder of a later treatment can be a mediator of an earlier one."),

    // Trials
    term("MMRM", "mixed model", "Mixed model for repeated measures: a normal model of all visits with free means and covariances, fitted to every recorded value. It assumes MAR."),
    term("reference-based", "after dropout|after-dropout", "Takes those who leave the treated arm to fare from then on like the reference arm, where MAR takes them to fare like those of their own arm who stayed."),
    term("jump to reference", "", "After leaving, a treated person's mean is at once that of the reference arm: all benefit is lost."),
    term("copy reference", "", "A treated person who leaves is predicted as if they had been in the reference arm all along, so the benefit fades."),
    term("copy increments", "", "After leaving, a treated person's mean changes as the reference arm's does: the benefit so far is kept, and no more is gained."),

    // Checks
    term("positivity", "overlap|unsupported", "Every kind of person must have some chance of being complete. Where incomplete rows have no complete rows like them, overlap fails and an answer rests on extrapolation. An effect likewise needs some of every kind under each treatment."),
    term("extrapolate", "extrapolation|extrapolating", "To trust a model for kinds of people among whom no complete row can check it."),
    term("cluster", "", "Rows that were sampled together, such as a school's pupils or one person's visits. They are alike, so they tell less than as many independent rows."),
    term("strata", "stratum", "Parts of a population that were each sampled by themselves. Only the differences within them add to a standard error."),
    term("weight", "", "How many people a complete row stands for. A few very large weights make an estimate fragile."),
    term("effective size", "effective|worth", "For weights, roughly how many equally weighted rows would be as precise. For Bayes, how many independent draws the correlated ones are worth."),
    term("balance", "", "How closely the weighted complete rows resemble all rows on what is always recorded. A gap that remains after weighting points to a poor response model."),
    term("adjusted p", "Holm", "A p-value raised, by Holm's method, to allow for the number of edges that were tested."),
    term("Little's test", "", "Tests MCAR by comparing the recorded means between patterns. It can speak against MCAR, but cannot tell MAR from MNAR."),
    term("R-hat", "", "Compares the Bayesian chains with each other. Near 1 they agree; above about 1.05 they have not settled, and the result cannot be trusted."),
    term("chain", "warm-up|thinned", "One run of the Bayesian sampler, whose early, warm-up draws are thrown away. Runs from different starts should end up mixed together."),
    term("Monte Carlo error", "", "The part of an estimate's error that comes from making only so many random draws or imputations. More of them shrink it."),
    term("missing information", "", "The share of an estimate's variance that is due to the missing values."),
    term("integration error", "", "How far the numerical averaging over missing values may be from exact. It should be small beside the standard error."),
    term("log-likelihood", "log-lik|likelihood", "How probable the recorded data are under a fitted model, on a log scale. Higher is better, but more parameters never lower it."),
    term("BIC", "", "Bayesian information criterion: misfit plus a penalty for each parameter. Lower is better and a gap over 10 is large, but a good fit does not make a graph true."),
    term("deviance", "", "Twice the gap in log-likelihood between a graph and a model that reproduces the recorded table exactly. One far above its degrees of freedom means a poor fit."),
    term("likelihood-ratio test", "nested", "Compares a graph with a larger one that contains it. A small p speaks against the smaller graph."),
    term("degrees of freedom", "df|chi-squared", "In a chi-squared test, the number of restrictions being tested. If they hold, the statistic is about that large on average."),

    // Sensitivity and simulation
    term("sensitivity analysis", "sensitivity", "Shows how the answer would move if the missing values departed from what the graph assumes. The data cannot say which departure is the real one."),
    term("delta", "", "A shift: the missing values are taken to be this much higher, on average, than the graph implies. For a category, it shifts the chance."),
    term("gamma", "tilt", "The strength of self-censoring: each unit of a value multiplies its own odds of being missing by exp(gamma). At 0 there is none."),
    term("tipping point", "", "The delta or gamma nearest to zero at which an end of the 95% interval meets the null value, so that the conclusion changes. Ask whether a departure that large is plausible."),
    term("null value", "null", "The value that a conclusion is tested against, such as 0 for a difference."),
    term("bounds", "worst-case", "The lowest and highest that the answer could be, whatever the missing values are within their possible range. They assume nothing about why values are missing."),
    term("coverage", "", "The share of simulated samples whose 95% interval holds the truth. A sound method comes close to 95%."),
    term("bias", "", "The average estimate over many samples, less the truth."),
    term("spread", "mean SE", "The standard deviation of the estimates over simulated samples. An honest method's mean standard error matches it."),
    term("full data", "", "A simulated sample before any value went missing: the benchmark for the other methods."),
];
