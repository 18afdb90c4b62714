//! How the rows were sampled and laid out, in words.

use crate::study::{Analysis, Study};
use crate::text::{count, counted, list};

/// Such as "15 clusters of dnum and the sampling weights in pw"; nothing for a simple random sample.
pub(crate) fn phrase(Analysis { design, .. }: &Analysis) -> Option<String> {
    let clusters = design.cluster.as_ref().zip(design.cluster_count);
    let parts = [
        clusters
            .map(|(name, clusters)| format!("{} of {name}", counted(clusters as f64, "cluster"))),
        design.strata.as_ref().zip(design.stratum_count).map(|(name, strata)| match strata {
            1 => format!("1 stratum of {name}"),
            _ => format!("{} strata of {name}", count(strata as f64)),
        }),
        design.weights.as_ref().map(|name| format!("the sampling weights in {name}")),
    ];
    parts.iter().any(Option::is_some).then(|| list(parts.into_iter().flatten()))
}

/// For a paper's methods.
pub(crate) fn sentences(study: &Study, analysis: &Analysis) -> Vec<String> {
    let reading = study.reading();
    let long = reading.subject.zip(reading.visit).map(|(subject, visit)| {
        format!(
            "The data had a row for each {subject} at each {visit}, and a visit with no row was \
             treated as missing."
        )
    });
    let derived = reading.derive.iter().map(|definition| format!("We computed {definition}."));
    let design = phrase(analysis).map(|phrase| match analysis.design.has_units() {
        true => format!(
            "The design had {phrase}. Variances were by linearisation, with {} taken as drawn with \
             replacement, and intervals used the design's degrees of freedom.",
            if analysis.design.cluster.is_some() { "clusters" } else { "people" }
        ),
        false => format!("Rows had {phrase}, with no strata or clusters."),
    });
    long.into_iter().chain(derived).chain(design).collect()
}
