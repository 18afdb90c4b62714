//! From a preset, whose arrows are not causal, to a drawing that gives an effect its confounders.

use anyhow::{Context, Result, ensure};

use crate::graph::NodeSet;
use crate::identify::Adjustment;
use crate::question::{Effect, Estimand, Predictors};
use crate::study::Study;
use crate::text;
use crate::tui::State;
use crate::tui::overlay::{Menu, picker, running};

pub(crate) fn offer(state: &mut State) -> Result<()> {
    let asked = state.estimand().and_then(Estimand::effect);
    let effect =
        asked.context("ask for an effect first, with :ask or as in :effect y ~ treated")?;
    let (treatments, outcome) = (text::list(&effect.treatments), effect.outcome.clone());
    let text = "The edges at the indicators stay as they are. Each arrow that is then left out is an assumption.";
    let mut menu = Menu::new("Start a causal drawing", text);
    let named = effect.adjust.as_ref().map(Predictors::columns).unwrap_or_default();
    let mut others = state.graph().variable_names();
    others.retain(|name| *name != outcome && !effect.treatments.contains(name));
    let causes = |names: &[String]| {
        format!("Draws {} as causes of {treatments} and of {outcome}.", text::brief_list(names))
    };
    if !named.is_empty() {
        menu.entry("From the confounders that you named", causes(&named), |state| {
            draw(state, named)
        });
    } else if state.table().is_some() {
        let detail = format!("Tick what causes both {treatments} and {outcome}.");
        menu.entry("From confounders that you pick…", detail, |state| {
            picker::confounders(state, |state| {
                let named = state.estimand().and_then(|it| it.effect()?.adjust.as_ref());
                draw(state, named.map(Predictors::columns).unwrap_or_default())
            })
        });
    }
    if !others.is_empty() {
        let detail = format!("{} None may be an effect of {treatments}.", causes(&others));
        menu.entry("With every other variable as a confounder", detail, |state| {
            draw(state, others)
        });
    }
    let detail = "Then draw the common causes yourself.";
    menu.entry(format!("From {treatments} -> {outcome} alone"), detail, |state| {
        draw(state, Vec::new())
    });
    if !state.graph().is_causal() {
        let detail =
            "Only if you have checked each: a preset draws them in the order of the columns.";
        menu.entry("Keep the arrows, and call them causal", detail, |state| {
            state.edit(|study| {
                study.graph.set_causal(true);
                mark(study)?;
                Ok("took the arrows as causal".to_owned())
            })
        });
    }
    state.show(menu);
    Ok(())
}

fn effect(study: &mut Study) -> Result<&mut Effect> {
    match &mut study.estimand {
        Some(Estimand::Effect(effect)) => Ok(effect),
        _ => anyhow::bail!("the question is no longer an effect"),
    }
}

fn mark(study: &mut Study) -> Result<()> {
    let effect = effect(study)?.clone();
    study.graph.set_causal_marks(study.marks_of(&effect, &[]));
    Ok(())
}

/// From now on the graph gives the confounders, unless the user has typed terms that it cannot.
fn draw(state: &mut State, confounders: Vec<String>) -> Result<()> {
    state.edit(|study| {
        let plain = Predictors::plain(&confounders);
        let typed = effect(study)?.adjust.replace(plain.clone());
        // As named confounders, they are shared among the treatments by their times.
        study.graph.set_causal(false);
        let Adjustment { query, confounders: sets, fault, .. } =
            study.adjustment().context("the graph lacks a variable of the question")?;
        ensure!(
            fault.is_none(),
            "some of these are measured after the treatment; pick the confounders"
        );
        let graph = &mut study.graph;
        let nodes =
            |names: &[String]| names.iter().filter_map(|it| graph.find(it)).collect::<NodeSet>();
        let treatments = query.treatments.iter().zip(&sets);
        let treatments =
            Vec::from_iter(treatments.filter_map(|(it, set)| Some((graph.find(it)?, nodes(set)))));
        graph.redraw_as_causal(&treatments, graph.require(&query.outcome)?)?;
        effect(study)?.adjust = typed.map(|it| it.over(&confounders)).filter(|it| *it != plain);
        mark(study)?;
        Ok("started a causal drawing; now add the arrows that it lacks".to_owned())
    })
}

/// What ends an effect's confounding, for the menu of ways out.
pub(super) fn ways_out(state: &State, menu: &mut Menu) {
    let Some(found) = state.verdicts.estimand.as_ref().and_then(|it| it.adjustment.as_ref()) else {
        return;
    };
    if found.fault.is_some() && found.query.named.is_none() && !state.graph().is_causal() {
        if state.table().is_some() {
            let detail = "Your word that they are all, and that the treatment affects none.";
            menu.entry("Pick the confounders…", detail, |state| {
                picker::confounders(state, |_| Ok(()))
            });
        }
        menu.entry(
            "Say that the treatment was randomised",
            "Adjusts for no confounder.",
            running("adjust 1"),
        );
    }
    if !state.graph().is_causal() {
        menu.entry("Start a causal drawing…", "The graph then gives the confounders.", offer);
    } else if found.fault.as_ref().is_some_and(|fault| fault.is_of_named()) {
        menu.entry(
            "Let the graph give the confounders",
            "Drops those that you named.",
            running("adjust"),
        );
    }
}
