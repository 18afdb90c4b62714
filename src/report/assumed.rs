//! An answer that rests on a shadow variable or an instrument.

use serde_json::{Value, json};

use super::blocks::{Block, Medium, ResultTable, TableOf, Tone};
use super::wording::Worded;
use super::wording::assumed::span;
use crate::identify::{Answer, Opening};
use crate::notice::{WitnessKind, Witnesses};
use crate::question::{Method, Term};
use crate::study::{Analysis, Bounds, Reason, Witnessed};
use crate::text;

/// Of each kind, in a list that is read and not chosen from.
const MOST_OPENINGS: usize = 3;

pub(super) fn witnesses_json(witnesses: &Witnesses) -> Value {
    let Witnesses { variable, shadows, instruments, .. } = witnesses;
    json!({
        "route": witnesses.kind(),
        "variables": witnesses.of_kind(witnesses.kind()),
        "assumes": witnesses.assumption(),
        "censors_itself": variable,
        "shadows": shadows,
        "instruments": instruments,
    })
}

pub(super) fn openings_json(openings: &[Opening]) -> Value {
    let one = |it: &Opening| json!({"route": it.kind, "variable": it.witness, "remove": it.remove, "add": it.add, "needs_true_values": it.needs_true_values});
    openings.iter().map(one).collect()
}

/// An end that is open is null.
pub(super) fn json(analysis: &Analysis) -> Option<Value> {
    let (found, bounds) = (analysis.witnessed.as_ref(), analysis.instrument_bounds.as_ref());
    let more = json!({
        "is_weak": found.map(|it| it.gamma.estimate.is_none()),
        "gamma": found.map(|it| &it.gamma),
        "intervals": found.map_or(&[][..], |it| &it.intervals),
        "bounds": bounds.and_then(|it| it.as_ref().ok()),
        "bounds_withheld": bounds.and_then(|it| it.as_ref().err()),
    });
    Some(super::merged([witnesses_json(analysis.witnesses()?), more]))
}

pub(super) fn assumption(witnesses: &Witnesses, out: &mut impl Medium) {
    let label = format!("With an added assumption: answered by {}", witnesses.named());
    out.add(Block::Labelled(Tone::Caution, label, witnesses.assumption()));
}

/// What follows a verdict: the witnesses that answer the question after all, or the edits that would make one.
pub(super) fn ways(answer: &Answer, out: &mut impl Medium) {
    answer.with_assumption.iter().for_each(|route| assumption(&route.witnesses, out));
    if answer.openings.is_empty() {
        return;
    }
    out.paragraph(
        "Edits that keep the self-censoring and give an answer, each an added assumption:",
    );
    let first = |kind| answer.openings.iter().filter(move |it| it.kind == kind).take(MOST_OPENINGS);
    let shown = Vec::from_iter(WitnessKind::ALL.into_iter().flat_map(first));
    let more = Some(answer.openings.len() - shown.len()).filter(|&more| more > 0);
    let items = shown.iter().map(|it| format!("{}, to make {}", it.edit(), it.outcome()));
    out.list("", Tone::Plain, items.chain(more.map(|more| format!("{more} more like these"))));
}

/// A term's interval by `dr`, as it is reported: that of a logarithm is for its ratio.
pub(crate) fn interval(found: &Witnessed, term: &Term) -> Option<String> {
    let own = found.interval(term.id)?;
    let size = term.increment.size();
    Some(match term.scale {
        scale if scale.ratio().is_some() => {
            span(own.low, own.high, |it| text::significant((size * it).exp(), 3))
        }
        _ if (own.high - own.low).is_finite() => {
            span(own.low, own.high, |it| text::to_precision(it, (own.high - own.low) / 4.0))
        }
        _ => span(own.low, own.high, text::number),
    })
}

/// The intervals that stand where the witnesses are too weak for an estimate.
pub(crate) fn weak(analysis: &Analysis) -> Option<&Witnessed> {
    analysis.witnessed.as_ref().filter(|found| found.gamma.estimate.is_none())
}

pub(crate) fn intervals(analysis: &Analysis, found: &Witnessed) -> ResultTable {
    let ratio = analysis.terms.iter().find_map(|term| term.scale.ratio());
    let label =
        |term: &Term| super::ratio::Ratio::new(&term.increment, [0.0; 3]).label(&term.label);
    TableOf::new("intervals", "", &analysis.terms)
        .column("Term", |term| if ratio.is_some() { label(term) } else { term.label.clone() })
        .column(ratio.map_or("95% interval", |it| it.interval), |term| interval(found, term))
        .short("95% CI")
        .into()
}

/// With no estimate, the headline is an interval.
pub(super) fn weak_headline(analysis: &Analysis) -> Option<String> {
    let term = analysis.terms.get(analysis.headline)?;
    let what = match (analysis.terms.len(), term.scale.ratio()) {
        (1, _) => String::new(),
        (_, Some(names)) => format!(" for the {} of {}", names.noun(), term.label),
        _ => format!(" for {}", term.label),
    };
    let interval = interval(weak(analysis)?, term)?;
    Some(format!("If the added assumption holds, the 95% interval{what} is {interval}."))
}

/// The strength of the self-censoring, and an instrument's bounds.
pub(crate) fn findings<M: Medium>(analysis: &Analysis, out: &mut M) {
    let Some(witnesses) = analysis.witnesses() else { return };
    analysis.witnessed.iter().for_each(|it| out.paragraph(it.gamma.sentence(&witnesses.variable)));
    let term = analysis.terms.get(analysis.headline).filter(|_| analysis.terms.len() > 1);
    if let Some(found) = &analysis.instrument_bounds {
        bounds(found, witnesses, term, out);
    }
}

pub(super) fn bounds<M: Medium>(
    found: &Result<Bounds, Reason>,
    witnesses: &Witnesses,
    term: Option<&Term>,
    out: &mut M,
) {
    let subject = term.map(|term| format!("For {}: ", term.label)).unwrap_or_default();
    match found {
        Ok(bounds) => out.paragraph(subject + &bounds.by_instrument(&witnesses.instruments)),
        Err(reason @ Reason::Assumed(_)) => out.problem(reason.words(M::VOICE)),
        Err(reason) => out.aside(reason.words(M::VOICE)),
    }
}

/// For the methods paragraph of a report.
pub(super) fn methods(analysis: &Analysis) -> Vec<String> {
    let Some((witnesses, found)) = analysis.witnesses().zip(analysis.witnessed.as_ref()) else {
        return Vec::new();
    };
    let (variable, assumption) = (&witnesses.variable, witnesses.assumption());
    let source = match (witnesses.shadows.is_empty(), witnesses.instruments.is_empty()) {
        (false, true) => "Miao and Tchetgen Tchetgen, 2016",
        (true, false) => "Sun and others, 2018",
        _ => "Miao and Tchetgen Tchetgen, 2016; Sun and others, 2018",
    };
    let mut sentences = vec![
        format!("The effect of {variable} on its own odds of being missing was estimated from {} ({source}).", witnesses.named()),
        assumption.replacen("Assumes", "This assumes", 1),
        found.gamma.sentence(variable),
        "The 95% intervals invert the joint test of that effect and of the target, so they hold however weak the evidence on it is.".to_owned(),
    ];
    let is_robust = analysis.estimates.iter().any(|it| it.method == Method::Dr);
    sentences.extend(is_robust.then(|| "Standard errors are by the delta method, from sandwich estimates that allow for every fitted model.".to_owned()));
    sentences
}
