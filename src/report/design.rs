//! How the rows were sampled and laid out, in words and for scripts.

use serde_json::{Value, json};

use crate::fit::Units;
use crate::study::Study;
use crate::text::{count, counted, list};

fn units(study: &Study) -> Option<Units> {
    study.population.units(study.table().ok()?).ok()?
}

/// Such as "15 clusters of dnum and the sampling weights in pw"; nothing for a simple random sample.
pub(crate) fn phrase(study: &Study) -> Option<String> {
    let (population, units) = (&study.population, units(study));
    let clusters = population.cluster.as_ref().zip(units.as_ref());
    let strata = population.strata.as_ref().zip(units.as_ref());
    let parts = [
        clusters.map(|(name, units)| {
            format!("{} of {name}", counted(units.groups() as f64, "cluster"))
        }),
        strata.map(|(name, units)| match units.drawn().len() {
            1 => format!("1 stratum of {name}"),
            strata => format!("{} strata of {name}", count(strata as f64)),
        }),
        population.weights.as_ref().map(|name| format!("the sampling weights in {name}")),
    ];
    parts.iter().any(Option::is_some).then(|| list(parts.into_iter().flatten()))
}

/// For a paper's methods.
pub(crate) fn sentences(study: &Study) -> Vec<String> {
    let (population, reading) = (&study.population, study.reading());
    let long = reading.subject.zip(reading.visit).map(|(subject, visit)| {
        format!(
            "The data had a row for each {subject} at each {visit}, and a visit with no row was \
             treated as missing."
        )
    });
    let has_units = population.cluster.is_some() || population.strata.is_some();
    let design = phrase(study).map(|phrase| match has_units {
        true => format!(
            "The design had {phrase}. Variances were by linearisation, with {} taken as drawn with \
             replacement, and intervals used the design's degrees of freedom.",
            if population.cluster.is_some() { "clusters" } else { "people" }
        ),
        false => format!("Rows had {phrase}, with no strata or clusters."),
    });
    long.into_iter().chain(design).collect()
}

pub(crate) fn json(study: &Study) -> Value {
    let (population, units) = (&study.population, units(study));
    json!({
        "weights": population.weights,
        "cluster": population.cluster,
        "strata": population.strata,
        "cluster_count": units.as_ref().filter(|it| it.are_clusters()).map(Units::groups),
        "stratum_count": population.strata.as_ref().and(units).map(|it| it.drawn().len()),
    })
}
