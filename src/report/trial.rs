//! MMRM beside the headline, and what a reference-based headline assumes.

use serde_json::{Value, json};

use super::blocks::{Cell, Digits, Medium, Priority, ResultTable, TableOf, Tone};
use super::headline;
use super::wording::Worded;
use crate::choice::AfterDropout;
use crate::notice::Reason;
use crate::question::{Estimate, Method};
use crate::study::{Analysis, Fates, ReferenceBased, Trial};
use crate::text;

pub(crate) const DOUBT: &str =
    "MMRM is further from the doubly robust estimate than chance explains, so doubt its model.";

/// MMRM's estimate of the headline's term.
pub(crate) fn beside(analysis: &Analysis) -> Option<(&Trial, &Estimate)> {
    let (trial, term) = (analysis.trial()?, analysis.terms.get(analysis.headline)?);
    Some((trial, trial.estimates.iter().find(|it| it.term_id == term.id)?))
}

pub(super) fn json(analysis: &Analysis) -> Value {
    let mmrm = beside(analysis).map(|(trial, estimate)| {
        let model = json!({
            "visits": trial.visits,
            "predictors": trial.predictors,
            "left_out": trial.left_out,
            "error": if trial.is_jackknifed { "jackknife" } else { "model" },
            "justified": !trial.is_doubted,
            "estimates": trial.estimates,
        });
        super::merged([json!(estimate), model])
    });
    let after_dropout = analysis
        .reference_based()
        .map(|found| super::merged([json!(found), json!({"assumes": assumption(found)})]));
    let withheld = analysis.trial.as_ref().and_then(|it| it.as_ref().err());
    json!({"mmrm": mmrm, "mmrm_withheld": withheld, "after_dropout": after_dropout})
}

pub(super) fn assumption(ReferenceBased { assumption, arm, .. }: &ReferenceBased) -> String {
    format!("{} {}", arm.assumption(*assumption), arm.what_stays_at_random())
}

/// What follows the headline: what it assumes of those who left, and MMRM's answer.
pub(super) fn sentences<M: Medium>(analysis: &Analysis) -> Vec<String> {
    let Some((trial, estimate)) = beside(analysis) else { return Vec::new() };
    let mut sentences = Vec::from_iter(trial.reference_based.as_ref().map(assumption));
    let se = M::spell(&Cell::Number(estimate.se, Digits::By(text::number)));
    let freedom = estimate.df.map(|df| format!(" on {} df", text::count(df.round())));
    let error = format!("standard error {se}{}", freedom.unwrap_or_default());
    let found = headline::stated::<M>(estimate);
    sentences.push(match (&trial.reference_based, analysis.best()) {
        (Some(_), _) => format!("If they were missing at random, by MMRM: {found}, {error}."),
        (None, Some(best)) if best == estimate => format!("That is MMRM, with {error}."),
        (None, Some(_)) => format!("By MMRM: {found}, {error}."),
        (None, None) => format!("By MMRM, for {}: {found}, {error}.", estimate.term),
    });
    sentences.extend(trial.is_doubted.then(|| DOUBT.to_owned()));
    sentences
}

/// Every term, and what the model assumes; or why there is none.
pub(crate) fn details<M: Medium>(analysis: &Analysis, out: &mut M) {
    match &analysis.trial {
        Some(Ok(trial)) => {
            out.table(table(trial));
            out.list("", Tone::Plain, trial.added_assumption());
        }
        Some(Err(reason)) if analysis.best().is_some() => {
            out.point(format!("There is no MMRM. {}", reason.words(M::VOICE)));
        }
        _ => {}
    }
}

fn table(trial: &Trial) -> ResultTable {
    let title = format!("MMRM of {}, missing at random", text::brief_list(&trial.visits));
    TableOf::new("mmrm", title, &trial.estimates)
        .legend("Each visit has its own coefficients, and these are those of the question's visit.")
        .column("Term", |it| it.term.as_str())
        .estimates(headline::figures)
        .column("df", |it| it.df.map(|df| Cell::decimals(df, 1)))
        .priority(Priority::WideScreen)
        .into()
}

/// One term under each assumption about the people who left, or why that cannot be given.
pub(crate) fn fates<M: Medium>(found: Option<&Result<Fates, Reason>>, out: &mut M) {
    let Fates { arm, estimates } = match found {
        Some(Ok(fates)) => fates,
        Some(Err(reason)) => {
            return out.point(format!(
                "There are no reference-based estimates. {}",
                reason.words(M::VOICE)
            ));
        }
        None => return,
    };
    let name =
        |method| if method == Method::Em { "At random (MMRM)" } else { Method::title(method) };
    let title = format!("If people who leave become like those with {}", arm.reference());
    let table = TableOf::new("after-dropout", title, estimates)
        .legend("The reference-based estimates have the jackknife's errors.")
        .column("Assumption", |it| name(it.method))
        .estimates(headline::figures);
    out.table(table);
    let meaning = |it: AfterDropout| format!("{}: {}.", it.method().title(), arm.fate(it));
    out.list("", Tone::Plain, AfterDropout::ALL.map(meaning));
}

/// For the methods paragraph.
pub(super) fn methods(analysis: &Analysis) -> Vec<String> {
    let Some(trial) = analysis.trial() else { return Vec::new() };
    let errors = match trial.is_jackknifed {
        true => "Its standard errors are the jackknife's",
        false => "Its standard errors are the model's, with Satterthwaite's degrees of freedom",
    };
    let role = match (&trial.reference_based, analysis.lists_mmrm()) {
        (None, true) => "The maximum likelihood estimate is from a",
        (None, false) => "Beside that, a",
        (Some(_), _) => "A",
    };
    let fitted = if analysis.lists_mmrm() { "" } else { " was" };
    let mut sentences = vec![format!(
        "{role} mixed model for repeated measures (MMRM) of {}{fitted} fitted by restricted maximum likelihood, \
         with separate coefficients for {} at each visit and one unstructured covariance. {errors}.",
        text::list(&trial.visits),
        text::list(&trial.predictors)
    )];
    sentences.extend(trial.added_assumption());
    sentences.extend(trial.is_doubted.then(|| DOUBT.to_owned()));
    sentences.extend(trial.reference_based.iter().map(|ReferenceBased { assumption, arm, replicates }| {
        format!(
            "In the main analysis, values after dropout were not taken to be missing at random: {}. {} Each missing \
             value was replaced by its conditional mean under that model and assumption, and the completed data \
             were analysed by least squares. Standard errors are from a jackknife of the whole procedure, with {}, \
             and the 95% intervals are Student's.",
            arm.fate(*assumption),
            arm.what_stays_at_random(),
            text::counted(*replicates as f64, "replicate")
        )
    }));
    sentences
}
