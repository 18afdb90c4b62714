//! Numbers in a lesson's text, such as `{dr}`. They are read from the results on screen, so the
//! text cannot disagree with them.

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::question::Method;
use crate::study::simulation::Estimator;
use crate::tui::paint::Figures;
use crate::tui::{State, practice, views};

enum Piece<'a> {
    Words(&'a str),
    Estimate(Method),
    Truth,
    Coverage(Estimator),
}

fn pieces(text: &str) -> Result<Vec<Piece<'_>>> {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some((words, after)) = rest.split_once('{') {
        let (name, after) = after.split_once('}').context("a { in the text has no }")?;
        let number = number(name).with_context(|| {
            format!("{{{name}}} is no number; write {{truth}}, {{METHOD}} or {{coverage METHOD}}")
        })?;
        pieces.extend([Piece::Words(words), number]);
        rest = after;
    }
    pieces.push(Piece::Words(rest));
    Ok(pieces)
}

fn number(name: &str) -> Option<Piece<'static>> {
    match name.strip_prefix("coverage ") {
        None if name == "truth" => Some(Piece::Truth),
        None => name.parse().ok().map(Piece::Estimate),
        Some(name) => serde_json::from_value(name.into()).ok().map(Piece::Coverage),
    }
}

pub(crate) fn check(text: &str) -> Result<()> {
    pieces(text).map(drop)
}

/// As one paragraph, with an ellipsis for a number that the screen does not have.
pub(crate) fn filled(text: &str, state: &State) -> String {
    paragraph(text, |piece| written(piece, state).unwrap_or_else(|| "…".to_owned()))
}

/// With a stand-in of ample length for each number, to tell how much room the text needs.
pub(crate) fn sketched(text: &str) -> String {
    paragraph(text, |piece| {
        if let Piece::Words(words) = piece { words } else { "0.0000" }.to_owned()
    })
}

fn paragraph(text: &str, write: impl Fn(&Piece) -> String) -> String {
    let text: String = pieces(text).unwrap_or_default().iter().map(write).collect();
    text.split_whitespace().join(" ")
}

fn written(piece: &Piece, state: &State) -> Option<String> {
    let headline = || {
        let analysis = state.estimates.fresh()?;
        let term = analysis.terms.get(analysis.headline)?;
        Some((analysis, term.id, Figures::of_term(analysis, term)?))
    };
    match *piece {
        Piece::Words(words) => Some(words.to_owned()),
        Piece::Estimate(method) => {
            let (analysis, term, figures) = headline()?;
            Some(figures.of(analysis.estimate_of(method, term)?.estimate))
        }
        Piece::Truth => {
            let (_, term, figures) = headline()?;
            Some(figures.of(practice::truth(state, term)?))
        }
        Piece::Coverage(estimator) => {
            let repeated = views::repeated(state)?;
            let found = repeated.of(estimator, repeated.truth.get(repeated.headline)?.term_id)?;
            Some(views::percent(found.coverage))
        }
    }
}
