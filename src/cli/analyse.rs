//! The commands that analyse one study and print what they find.

use std::process::ExitCode;

use anyhow::Result;

use super::flags::{Analysing, StudyArguments};
use super::{print, status};
use crate::report::{comparison, estimate, sensitivity};
use crate::study;

pub(super) fn estimate(given: &StudyArguments) -> Result<ExitCode> {
    let (opened, mut found) = given.run(|opened, job| study::analyse(&opened.study, job))?;
    found.warnings.splice(0..0, opened.notes);
    let study = &opened.study;
    print(given.json, || estimate::json(study, &found), || estimate::text(study, &found))?;
    Ok(status(found.is_justified()))
}

pub(super) fn search(given: &StudyArguments<Analysing<true, false>>) -> Result<ExitCode> {
    let (mut opened, mut found) =
        given.run(|opened, job| study::search(&opened.study, &opened.study.options.search, job))?;
    // The search replaces the mechanism, and with it whatever a preset assumed.
    opened.notes.retain(|note| !note.is_about_the_preset());
    found.comparison.warnings.splice(0..0, opened.notes);
    print(given.json, || comparison::search_json(&found), || comparison::search_text(&found))?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn sensitivity(given: &StudyArguments<Analysing<false, true>>) -> Result<ExitCode> {
    let (opened, mut found) = given.run(|opened, job| study::sensitivity(&opened.study, job))?;
    found.warnings.splice(0..0, opened.notes);
    print(given.json, || sensitivity::json(&found), || sensitivity::text(&opened.study, &found))?;
    Ok(status(found.base.is_ok() || found.bounds.is_ok()))
}
