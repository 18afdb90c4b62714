//! The methods paragraph. Every sentence comes from what was fitted, not from what was asked for.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Report, effect, further};
use crate::estimate::{Diagnostics, Guarantee, ModelRole, ModelSummary};
use crate::fit::Form;
use crate::fit::thresholds::FEW_PEOPLE;
use crate::identify::{Class, Contradiction, Route, Verdict};
use crate::notice::{Notice, StudyNotice};
use crate::question::{Method, Scale, Term};
use crate::report::grouped;
use crate::study::{Analysis, LikelihoodReport, Parameter, Sensitivity};
use crate::text;

pub(super) const PROGRAM: &str = concat!("lacuna ", env!("CARGO_PKG_VERSION"));
/// Past this many models of one basis, the paragraph counts them and the table names them.
const MOST_MODELS_NAMED: usize = 4;
const MOST_VARIABLES_NAMED: usize = 20;

pub(super) fn name(method: Method) -> &'static str {
    match method {
        Method::CompleteCase => "complete-case analysis",
        Method::Regression => "outcome regression",
        Method::Ipw => "inverse probability weighting",
        Method::Aipw => "augmented inverse probability weighting",
        Method::Dr => "the doubly robust method",
        Method::Mr => "the multiply robust method",
        Method::Em => "maximum likelihood",
        Method::Bayes => "Bayesian data augmentation",
        Method::Mi => "multiple imputation",
        Method::JumpToReference => "conditional-mean imputation under jump to reference",
        Method::CopyReference => "conditional-mean imputation under copy reference",
        Method::CopyIncrements => "conditional-mean imputation under copy increments",
    }
}

/// The same, unless nothing is weighted, so that the method comes down to imputing.
pub(super) fn as_used(analysis: &Analysis, method: Method) -> &'static str {
    name(if analysis.only_imputes(method) { Method::Mi } else { method })
}

pub(super) fn paragraph(report: &Report) -> String {
    let analysis = &report.analysis;
    let used = analysis.estimates.iter().map(|estimate| estimate.method).dedup().collect_vec();
    let mut sentences = setting(report);
    sentences.extend(super::follow_up::sentences(report));
    sentences.extend(estimators(report, &used));
    sentences.extend(effect::sentences(report, &used, name));
    sentences.extend(crate::report::assumed::methods(analysis));

    let is_weighted = used.iter().any(|&it| analysis.takes_the_route(it));
    if let Some(diagnostics) = analysis.diagnostics.as_ref().filter(|_| is_weighted) {
        sentences.extend(weighting(report, diagnostics, &used));
    }
    sentences.extend(analysis.diagnostics.iter().flat_map(Diagnostics::own_weights_sentences));
    sentences.extend(uncertainty(report, &used));
    sentences.extend(crate::report::trial::methods(analysis));
    sentences.extend(likelihood(&analysis.likelihood));
    let caveats = analysis.warnings.iter().filter(|warning| warning.is_caveat());
    sentences.extend(caveats.map(|warning| warning.to_string()));
    if let Some(Ok(comparison)) = &report.comparison {
        let others = text::counted(comparison.models.len() as f64 - 1.0, "other graph");
        sentences.push(format!("The analysis was repeated under {others}."));
    }
    sentences.extend(report.sensitivity.iter().filter_map(sensitivity));
    let is_random = analysis.bootstrap.is_some()
        || is_on_copies(report)
        || used.iter().any(|&method| method.models_all_variables() || method == Method::Mr);
    let seed = is_random.then(|| format!(", with seed {}", report.study.options.seed));
    sentences.push(format!("The analysis used {PROGRAM}{}.", seed.unwrap_or_default()));
    sentences.join(" ")
}

/// What a formula leaves unsaid: the kind of regression, and which level it is about.
pub(super) fn link(report: &Report) -> String {
    let names = report.score.terms.first().and_then(|term| term.scale.ratio());
    let event = report
        .score
        .event()
        .zip(names)
        .map(|(event, it)| format!(", for the log {} of {event}", it.quantity));
    let family = report.score.traits().family;
    family.map(|family| format!(" ({family}{})", event.unwrap_or_default())).unwrap_or_default()
}

fn is_on_copies(report: &Report) -> bool {
    matches!(report.analysis.route, Some(Route::Imputation(_)))
}

fn setting(report: &Report) -> Vec<String> {
    let (study, found) = (&report.study, &report.analysis.identification);
    let complete = report.frame.masses().count_of(&report.score.seen);
    let mut sentences = vec![format!(
        "The target was the {}{}. Of {}, {} ({:.1}%) had {} observed.",
        report.question(),
        link(report),
        text::counted(report.analysis.rows, "row"),
        text::count(complete),
        100.0 * complete / report.analysis.rows,
        named(&report.score.variables, "variable")
    )];
    let variables = report.analysis.estimand.iter().flat_map(|it| it.variables());
    sentences.extend(variables.unique_by(|it| it.label()).filter_map(|variable| {
        let knots = variable.knots(&report.frame)?.into_iter().map(text::unpadded);
        Some(format!(
            "The knots of {} were at {}, boundaries included.",
            variable.label(),
            text::list(knots)
        ))
    }));
    let mut others = study.graph.variable_names();
    others
        .retain(|name| !report.score.variables.contains(name) && report.frame.input(name).is_ok());
    if !others.is_empty() {
        sentences.push(format!("The graph also held {}.", named(&others, "other variable")));
    }
    let blanks =
        |it: &Notice| matches!(it, Notice::Study(StudyNotice::Returns { is_blanked: true, .. }));
    if report.analysis.warnings.iter().any(blanks) {
        sentences.push("Values recorded after a missed visit were treated as missing.".to_owned());
    }
    sentences.extend(crate::report::design::sentences(study, &report.analysis));
    let assumed = match found.class.class {
        _ if study.graph.is_icin() => {
            "whether a value is missing may depend on everything but that value itself"
        }
        Class::Mcar => "values are missing completely at random",
        Class::Mar if study.graph.is_recorded() => {
            "values are missing at random given what is recorded in each row (Rubin, 1976)"
        }
        Class::Mar => "values are missing at random",
        Class::Mnar => "values may be missing not at random",
    };
    let verdict = match found.estimand.as_ref().map(|answer| answer.verdict) {
        Some(Verdict::Identified) => "is identified",
        Some(Verdict::NotIdentified) => "is not identified",
        _ => "could not be shown to be identified",
    };
    sentences.push(format!(
        "Assumptions were stated as a missing-data graph (Nabi, Bhattacharya and Shpitser, 2020), under which {assumed} and the target {verdict}."
    ));
    sentences.extend(study.adjustment().and_then(|it| it.reported()));
    sentences.extend(report.analysis.contradiction().map(Contradiction::sentence));
    sentences.extend(study.graph.was_searched().then(|| {
        "The graph came from a search by BIC on the same data, and the intervals do not allow for that choice.".to_owned()
    }));
    sentences
}

fn named(variables: &[String], noun: &str) -> String {
    if variables.len() > MOST_VARIABLES_NAMED {
        return text::counted(variables.len() as f64, noun);
    }
    text::list(variables)
}

fn estimators(report: &Report, used: &[Method]) -> Vec<String> {
    let analysis = &report.analysis;
    let is_justified =
        |method: Method| analysis.estimates.iter().any(|e| e.method == method && e.justified);
    let (valid, invalid): (Vec<_>, Vec<_>) = used.iter().partition(|&&method| is_justified(method));
    let names = |all: Vec<Method>| {
        (!all.is_empty()).then(|| text::list(all.iter().map(|&it| as_used(analysis, it)).unique()))
    };
    let mut sentences = Vec::from_iter(names(valid).map(|it| format!("It was estimated by {it}.")));
    sentences.extend(names(invalid).map(|all| format!("Results of {all} are shown for comparison only, since the assumptions do not justify them.")));
    let withheld = analysis.withheld.iter().map(|it| (&it.reason, name(it.method)));
    for (reason, methods) in grouped(withheld) {
        sentences.push(format!("No estimate is given by {}. {reason}", text::list(methods)));
    }
    sentences
}

fn weighting(report: &Report, diagnostics: &Diagnostics, used: &[Method]) -> Vec<String> {
    if diagnostics.guarantee == Guarantee::NothingMissing {
        return vec![diagnostics.guarantee_sentence()];
    }
    let options = &report.study.options;
    let imputed = diagnostics.imputation.iter().map(|imputation| {
        let how = if imputation.is_exact {
            ""
        } else {
            " Imputation was by chained equations, from donors with similar predicted means."
        };
        format!("{}{how}", imputation.sentence())
    });
    let mut sentences: Vec<String> = imputed.collect();
    if diagnostics.guarantee == Guarantee::ImputationModels {
        sentences.push(diagnostics.guarantee_sentence());
        return sentences;
    }
    sentences.push(match (&options.response_probability, &report.analysis.route) {
        (None, Some(Route::Imputation(_))) => "In each copy one variable of the question was left missing, and the odds of that were modelled by logistic regression.".to_owned(),
        (Some(name), _) => format!("The chances of being observed were known by design, and taken from {name}."),
        (None, Some(Route::Dropout(dropout))) if dropout.is_staged => format!(
            "The odds of being missing were modelled by logistic regression in stages ({}), each among the rows \
             that had the earlier ones and were not known to be outside the subgroup.",
            dropout.visits.iter().map(|visit| visit.variable.as_str()).collect::<Vec<_>>().join(", then ")
        ),
        (None, Some(Route::Dropout(_))) => {
            "Dropout was monotone, and its hazard at each visit was modelled by logistic regression.".to_owned()
        }
        (None, Some(Route::Propensities(plan))) => further::plan(plan),
        (None, Some(Route::Peeling(peeling))) => further::peeling(peeling),
        (None, Some(Route::OddsRatios(mechanism))) if mechanism.partial.len() > 1 => {
            "The chance of a complete row was built from the odds-ratio factorisation of the missingness, with a \
             logistic model for each indicator and calibration equations for any odds ratios between indicators.".to_owned()
        }
        (None, _) => "The odds of being missing were modelled by logistic regression.".to_owned(),
    });
    sentences.extend(further::covariates(report));
    sentences.extend(bases(diagnostics, ModelRole::Response));
    sentences.extend(further::augmentation(diagnostics));
    sentences.extend(bases(diagnostics, ModelRole::Augmentation));
    sentences.extend(bases(diagnostics, ModelRole::Outcome));
    sentences.extend(super::follow_up::residuals(report));
    let score = &report.score;
    let may_have_products = |model: &ModelSummary| {
        model.role != ModelRole::Response
            && matches!(model.basis, Form::Linear | Form::Spline)
            && (score.traits().has_slopes
                || model.inputs.iter().any(|input| score.variables.contains(input)))
    };
    if diagnostics.models.iter().any(may_have_products) {
        sentences.push(
            "Where the rows allowed, these also had the products of inputs that the target calls for.".to_owned(),
        );
    }
    let roles = [ModelRole::Response, ModelRole::Augmentation, ModelRole::Outcome];
    sentences.extend(roles.into_iter().filter_map(|role| added_terms(diagnostics, role)));
    let is_chain = diagnostics.guarantee == Guarantee::EveryModel;
    if used.iter().any(|method| matches!(method, Method::Ipw | Method::Aipw | Method::Dr))
        || is_chain && diagnostics.has_response_models()
    {
        sentences.push(format!(
            "The inverse probability weights were not trimmed; the largest was {}, and they gave the {} that they apply to an effective size of {}.",
            text::significant(diagnostics.largest_weight, 3),
            text::counted(diagnostics.complete_rows, "row"),
            text::count(diagnostics.effective_rows.round())
        ));
    }
    // A guarantee is claimed only for an estimate that the report has.
    if used.contains(&Method::Dr) || is_chain || diagnostics.guarantee == Guarantee::ResponseModels
    {
        sentences.push(diagnostics.guarantee_sentence());
    }
    if options.extrapolate {
        sentences.push(
            "Extrapolation to incomplete rows that no complete row resembles was allowed."
                .to_owned(),
        );
    }
    sentences
}

fn bases(diagnostics: &Diagnostics, role: ModelRole) -> Option<String> {
    let forms = [
        (Form::Saturated, "a coefficient for each combination of levels"),
        (Form::Spline, "natural cubic splines"),
        (Form::Linear, "linear terms"),
        (Form::Penalised, "linear terms with Firth's penalty"),
        (Form::Intercept, "an intercept only"),
    ];
    let parts = forms.into_iter().filter_map(|(form, words)| {
        let models = diagnostics.models.iter().filter(|it| it.role == role && it.basis == form);
        let subjects = models.map(|model| model.subject.to_string()).unique().collect_vec();
        match subjects.len() {
            0 => None,
            1..=MOST_MODELS_NAMED => Some(format!("{words} ({})", subjects.join("; "))),
            count => Some(format!("{words} ({count} models)")),
        }
    });
    let parts = text::list(parts);
    (!parts.is_empty()).then(|| format!("{} models had {parts}.", role.title()))
}

fn added_terms(diagnostics: &Diagnostics, role: ModelRole) -> Option<String> {
    let title = role.title().to_lowercase();
    let models = diagnostics.models.iter().filter(|model| model.role == role);
    let added: BTreeSet<String> =
        models.flat_map(|model| &model.added).map(ToString::to_string).collect();
    (!added.is_empty()).then(|| {
        format!("Score tests on the same data added {} to the {title} models.", text::list(added))
    })
}

fn uncertainty(report: &Report, used: &[Method]) -> Vec<String> {
    let analysis = &report.analysis;
    let mut sentences = Vec::new();
    let is_sandwiched = |it: &Method| it.follows_a_route() || *it == Method::CompleteCase;
    if used.iter().any(is_sandwiched) && analysis.witnessed.is_none() {
        let others = used.iter().filter(|it| it.models_all_variables()).map(|&it| name(it));
        let subject = match text::list(others) {
            others if others.is_empty() => "Standard errors".to_owned(),
            others => format!("Outside {others}, standard errors"),
        };
        let pooled = match (is_on_copies(report), analysis.weighs_patterns(Method::Ipw)) {
            (true, true) => ", pooled over the copies where those are used",
            (true, false) => ", pooled over the copies",
            (false, _) => "",
        };
        let kinds: BTreeSet<&str> = match report.score.is_of_quantiles() {
            true => ["Woodruff's, which invert that of the share below a quantile"].into(),
            false => analysis.terms.iter().map(interval).collect(),
        };
        sentences.push(format!("{subject} are sandwich estimates that allow for every fitted model{pooled}. The 95% intervals are {}.", kinds.iter().join("; and ")));
    }
    sentences.extend(analysis.bootstrap.iter().map(|bootstrap| {
        let failed = bootstrap.intervals.iter().map(|interval| interval.failed).max().unwrap_or(0);
        let failed = if failed == 0 { "none".to_owned() } else { format!("up to {failed}") };
        let samples = text::counted(bootstrap.samples as f64, "bootstrap sample");
        format!("They were checked against {samples}, of which {failed} failed.")
    }));
    sentences
}

fn interval(term: &Term) -> &'static str {
    match term.scale {
        Scale::Proportion => "Wilson's for a proportion",
        Scale::ProportionDifference => "Newcombe's for a difference of proportions",
        _ if term.id.is_called_a_ratio(&term.label) => "found on the log scale for a ratio",
        _ if term.people < FEW_PEOPLE => "Student's for a term that rests on a small group",
        Scale::Number => {
            "Student's, allowing for the leverage, skewness and kurtosis of the rows' influences"
        }
        _ => "Student's, allowing for the leverage and the kurtosis of the rows' influences",
    }
}

fn likelihood(report: &LikelihoodReport) -> Vec<String> {
    let em = report.methods.em.iter().map(|em| {
        let starts =
            if em.starts > 1 { format!(" from {} starts", em.starts) } else { String::new() };
        let how = if em.exact { "an exact E step" } else { "numerical integration in the E step" };
        format!("The likelihood was maximised by EM{starts}, with {how}.")
    });
    let bayes = report.methods.bayes.iter().map(|bayes| {
        let [iterations, warm_up] = [bayes.iterations, bayes.warm_up].map(|n| text::count(n as f64));
        format!(
            "Data augmentation ran {} chains of {iterations} iterations, of which {warm_up} were discarded. {}",
            bayes.chains, bayes.priors
        )
    });
    let mi = report.mi.iter().map(|mi| {
        let (copies, how) = (text::counted(mi.drawn.imputations as f64, "data set"), mi.drawn.sentence());
        format!("Multiple imputation by chained equations made {copies}, which were pooled by Rubin's rules. {how}")
    });
    let mut sentences: Vec<String> = em.chain(bayes).chain(mi).collect();
    let caveat = "Such estimates need their model, as well as the graph, to be right.";
    sentences.extend((!sentences.is_empty()).then(|| caveat.to_owned()));
    sentences
}

fn sensitivity(found: &Sensitivity) -> Option<String> {
    let has =
        |parameter| found.curves.iter().any(|c| c.parameter == parameter && !c.points.is_empty());
    let zero = match &found.base {
        Ok(base) if !found.curves.is_empty() => {
            let zero = crate::report::sensitivity::zero::<super::writer::Document>(found);
            format!(
                " The curves come from {}. {zero}{}",
                name(base.method),
                further::trial_methods(found)
            )
        }
        _ => String::new(),
    };
    let parts = [
        (found.bounds.is_ok(), "worst-case bounds"),
        (has(Parameter::Delta), "shifting them (delta)"),
        (has(Parameter::Gamma), "letting each value bear on its own odds of being missing (gamma)"),
    ];
    let done = parts.into_iter().filter(|(is_done, _)| *is_done);
    let parts = text::list(done.map(|(_, words)| format!("by {words}")));
    let subject = format!("Sensitivity to the missing values of {}", found.variable);
    (!parts.is_empty()).then(|| format!("{subject} was assessed {parts}.{zero}"))
}
